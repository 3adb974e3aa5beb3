package attach

import (
	"fmt"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
)

// Sum gives the arithmetic in one line, such as "25 slots - 1 system volume - 7 further network interfaces = 17".
func (b Breakdown) Sum() string {
	terms := []string{phrase.Count(b.Slots, "slot"), phrase.Count(b.SystemVolumes, "system volume")}
	if b.InterfaceSlots > 0 {
		terms = append(terms, phrase.Count(b.InterfaceSlots, "further network interface"))
	}
	if b.AboveCeiling > 0 {
		terms = append(terms, fmt.Sprintf("%d above the measured ceiling", b.AboveCeiling))
	}
	if b.Headroom > 0 {
		terms = append(terms, fmt.Sprintf("%d of headroom", b.Headroom))
	}
	if b.Limit == 0 {
		return strings.Join(terms, " - ") + " leaves no safe slot"
	}
	return fmt.Sprintf("%s = %d", strings.Join(terms, " - "), b.Limit)
}

// Explain gives the sum in words, its assumptions, and what would raise the limit.
func (n Node) Explain() string {
	b := n.Safe()
	sentences := []string{fmt.Sprintf("%s: %s.", n.Type.Name, b.Sum())}
	if n.Type.Kind == catalog.Shared {
		_, assumption := n.mostInterfaces()
		sentences = append(sentences, "This assumes that "+assumption+".")
	} else {
		sentences = append(sentences, "Network interfaces take no slot on this type.")
	}
	if b.Slots < n.Type.Slots {
		sentences = append(sentences, "Windows has fewer slots on Xen, and instance disks take some: "+
			"count those in extra_volumes.")
	}
	if ceiling, _ := n.Type.Ceiling(); b.AboveCeiling > 0 {
		measured := fmt.Sprintf("Real hardware stopped at %d volumes (%s).", ceiling.Volumes, ceiling.Source)
		sentences = append(sentences, measured)
	}
	return strings.Join(append(sentences, "To raise the limit, "+phrase.Or(n.remedies(b))+"."), " ")
}

func (n Node) remedies(b Breakdown) []string {
	var remedies []string
	if b.InterfaceSlots > 0 && b.AboveCeiling == 0 && n.Network.UsesVPCCNI() {
		remedies = append(remedies, "cap network interfaces with max_enis (prefix delegation keeps the addresses)")
	}
	if b.SystemVolumes > 1 {
		remedies = append(remedies, "use fewer system volumes")
	}
	if b.Headroom > 0 {
		remedies = append(remedies, "lower headroom")
	}
	if n.Type.Kind == catalog.Shared {
		return append(remedies, "choose a type with dedicated slots, such as m7i")
	}
	return append(remedies, "choose a type with more slots")
}
