package cluster

import (
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// UnknownText stands for a string that Terraform will know only at apply. It survives
// concatenation, so whatever is built from it is unknown too. No valid input holds its first byte.
const UnknownText = value.UnknownText

// IsUnknown tells whether text is, or was built from, UnknownText.
func IsUnknown(text string) bool { return strings.Contains(text, UnknownText) }

// Aspects is a set of things about a group. Group.Unknown holds those that the input does not
// settle; the group's fields then hold the part that is known.
type Aspects uint

// The aspects of a group.
const (
	Types Aspects = 1 << iota
	Zones
	Labels
	Taints
	MinSize
	MaxSize
	StartSize
	Disks
	Image
	MaxPods
	Metadata
	Tags
	NodeRole
)

var aspectNames = []string{
	"instance types", "zones", "labels", "taints", "minimum size", "maximum size", "desired size",
	"disks", "AMI type", "max pods", "IMDS hop limit", "Auto Scaling group tags", "node role's policies",
}

// Has tells whether the sets share an aspect.
func (a Aspects) Has(other Aspects) bool { return a&other != 0 }

// Names lists the aspects in words.
func (a Aspects) Names() []string {
	var names []string
	for bit, name := range aspectNames {
		if a.Has(1 << bit) {
			names = append(names, name)
		}
	}
	return names
}
