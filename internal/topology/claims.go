package topology

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// Claim is a claim, or a workload's template for some, followed to its class and its volume.
type Claim struct {
	cluster.Claim
	// Classes lists those that it may get. There are several where the input defines a name twice, or has two defaults.
	// It is empty for a claim whose volume is in the input.
	Classes []cluster.Class
	// Bound is its EBS volume, if that is in the input.
	Bound *cluster.Volume
	// IsEBS tells whether its volume is an EBS volume.
	IsEBS verdict.Verdict

	// fulfilled is set for a template of which every replica has its claim already.
	fulfilled bool
	// hasVolume is set when the input holds its volume, on any kind of storage.
	hasVolume bool
}

// Wants tells whether the claim asks for this class.
func (c Claim) Wants(class cluster.Class) bool {
	if c.hasVolume && c.Bound == nil {
		return false // the name only leads it to a volume on other storage
	}
	if c.Class == nil {
		return class.Default
	}
	return *c.Class == class.Name
}

// NeedsVolume tells whether a volume has yet to be made or found for the claim.
func (c Claim) NeedsVolume() bool { return c.Volume == "" && !c.hasVolume && !c.fulfilled }

// Asks tells whether the claim lists an access mode.
func (c Claim) Asks(mode corev1.PersistentVolumeAccessMode) bool {
	return slices.Contains(c.AccessModes, mode)
}

type namespacedName struct{ namespace, name string }

// numberedClaim may be that of one replica of a StatefulSet.
type numberedClaim struct {
	Claim
	ordinal int
}

func (t *Topology) resolveStorage() {
	classes := t.Cluster.Classes
	if !t.Driver.Sensitive {
		classes = slices.Concat(classes, t.Driver.Deployed.Classes)
	}
	t.Classes = SortedByObject(classes)
	t.resolveBuiltIn()
	t.indexVolumes()
	t.claimsByName = map[namespacedName][]Claim{}
	t.numbered = map[namespacedName][]numberedClaim{}
	for _, declared := range SortedByObject(t.Cluster.Claims) {
		claim := t.follow(declared)
		t.Claims = append(t.Claims, claim)
		t.indexClaim(claim)
	}
	// A volume that is reserved for a claim goes to the one that a StatefulSet makes under that name.
	for _, volume := range slices.Concat(t.Volumes, SortedByObject(t.Cluster.OtherVolumes)) {
		name := namespacedName{volume.ClaimNamespace, volume.ClaimName}
		if t.volumesByClaim[name] != nil && t.claimsByName[name] == nil {
			t.indexClaim(t.follow(cluster.Claim{Namespace: name.namespace, Name: name.name, Place: volume.Place}))
		}
	}
}

func (t *Topology) indexVolumes() {
	t.Volumes = SortedByObject(t.Cluster.Volumes)
	t.volumesByName = map[string]*cluster.Volume{}
	t.volumesByClaim = map[namespacedName]*cluster.Volume{}
	t.free = freeVolumes{byClass: map[string][]*cluster.Volume{}, takers: map[*cluster.Volume]namespacedName{}}
	isNamed := map[string]bool{}
	for _, claim := range t.Cluster.Claims {
		isNamed[claim.Volume] = true
	}
	// Of two definitions, the one on EBS is the one that can go wrong, so it comes last.
	for _, volumes := range [][]cluster.Volume{SortedByObject(t.Cluster.OtherVolumes), t.Volumes} {
		for i := range volumes {
			volume := &volumes[i]
			t.volumesByName[volume.Name] = volume
			switch {
			case volume.Released:
			case volume.ClaimName != "" && !cluster.IsUnknown(volume.ClaimName):
				t.volumesByClaim[namespacedName{volume.ClaimNamespace, volume.ClaimName}] = volume
			case !isNamed[volume.Name] || cluster.IsUnknown(volume.Name):
				t.free.byClass[volume.Class] = append(t.free.byClass[volume.Class], volume)
			}
		}
	}
}

func (t *Topology) indexClaim(claim Claim) {
	if cluster.IsUnknown(claim.Namespace + claim.Name) {
		return
	}
	name := namespacedName{claim.Namespace, claim.Name}
	t.claimsByName[name] = append(t.claimsByName[name], claim)
	cut := strings.LastIndexByte(claim.Name, '-')
	if ordinal, err := strconv.Atoi(claim.Name[cut+1:]); err == nil && cut > 0 && len(t.claimsByName[name]) == 1 {
		stem := namespacedName{claim.Namespace, claim.Name[:cut]}
		t.numbered[stem] = append(t.numbered[stem], numberedClaim{claim, ordinal})
	}
}

func (t *Topology) follow(declared cluster.Claim) Claim {
	claim := Claim{Claim: declared, IsEBS: verdict.Maybe}
	var volume *cluster.Volume
	if claim.Volume == "" {
		volume = t.volumesByClaim[namespacedName{claim.Namespace, claim.Name}]
	} else if !cluster.IsUnknown(claim.Volume) {
		volume = t.volumesByName[claim.Volume]
	}
	if volume == nil {
		claim.Classes = t.ClassesFor(claim)
		volume = t.takeFreeVolume(claim)
	}
	if volume != nil {
		claim.Classes, claim.IsEBS, claim.hasVolume = nil, verdict.Of(volume.IsEBS()), true
		if volume.IsEBS() {
			claim.Bound = volume
		}
		return claim
	}
	onEBS := len(list.Where(claim.Classes, cluster.Class.IsEBS))
	switch {
	case len(claim.Classes) == 0 && claim.Class != nil && t.isClassOfOtherStorage(*claim.Class):
		claim.IsEBS = verdict.No
	case len(claim.Classes) > 0 && (onEBS == 0 || onEBS == len(claim.Classes)):
		claim.IsEBS = verdict.Of(onEBS > 0)
	}
	return claim
}

// isClassOfOtherStorage is for a name that no StorageClass has.
func (t *Topology) isClassOfOtherStorage(name string) bool {
	isOfClass := func(volume cluster.Volume) bool { return volume.Class == name }
	return slices.Contains(t.Cluster.LocalClasses, name) || slices.ContainsFunc(t.Cluster.OtherVolumes, isOfClass)
}

// ClassesFor lists the classes that a claim may get.
func (t *Topology) ClassesFor(claim Claim) []cluster.Class {
	isWanted := func(class cluster.Class) bool { return claim.Wants(class) && !cluster.IsUnknown(class.Name) }
	return append(list.Where(t.Classes, isWanted), list.Where(t.BuiltIn, isWanted)...)
}

// canBeMadeFor tells whether one of the claim's classes may make a volume for this node.
func (c Claim) canBeMadeFor(node cluster.Node) bool {
	return len(c.Classes) == 0 || slices.ContainsFunc(c.Classes, func(class cluster.Class) bool {
		volume := schedule.Volume{Zones: class.Zones()}
		suitsManager := class.NeedsDriver() != (node.Group.Manager == cluster.AutoMode)
		return suitsManager && volume.IsInZoneOf(node) != verdict.No
	})
}

// LacksAccessModes is nil where the claim's modes are known.
func (c Claim) LacksAccessModes() Missing {
	if c.Asks(cluster.UnknownText) {
		return MissingFor(c.Object(), "its access modes or its volume mode are not known. Check again once they are.")
	}
	return nil
}

// IsForOneNode tells whether the claim asks for no more than one node at a time.
func (c Claim) IsForOneNode() Answer {
	return Certain(!c.Asks(corev1.ReadWriteMany) && !c.Asks(corev1.ReadOnlyMany)).Unless(c.LacksAccessModes())
}
