package topology

import (
	"fmt"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/ebs"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// Refusals lists why the driver or EC2 refuses a request for a volume, and what keeps that list from being whole.
type Refusals struct {
	Faults  []ebs.Fault
	Missing Missing
}

func (t *Topology) request(class cluster.Class, attributes map[string]string) ebs.Request {
	request := ebs.Request{Class: class, Driver: t.Driver.Deployed.Version, Attributes: attributes}
	if t.Driver.runsNewest() {
		request.Driver = release.NewestCounted
	}
	controller := t.Driver.Deployed.Controller
	request.SkipsInvalidTags = t.Driver.lacksController() != nil || controller != nil && controller.SkipsInvalidTags
	return request
}

// runsNewest tells whether nothing names a release, so that the newest is taken to run.
func (d *Driver) runsNewest() bool {
	return d.Installer != cluster.ByKops && !d.Version.Known() && !d.Sets("image", "tag")
}

func (t *Topology) refusals(object cluster.Object, faults []ebs.Fault) Refusals {
	var r Refusals
	for _, fault := range faults {
		switch {
		case fault.Doubt == ebs.UnknownDriver:
			r.Missing = r.Missing.With(t.Driver.missingRelease())
		case fault.Doubt == ebs.NewerDriver:
			r.Missing = r.Missing.With(MissingFor(object, fault.Sentence+" Upgrade ebsk8s."))
		case !slices.Contains(r.Faults, fault):
			r.Faults = append(r.Faults, fault)
		}
	}
	return r
}

// attributesOf returns the parameters of a claim's VolumeAttributesClass, and false if the input lacks that.
func (t *Topology) attributesOf(claim Claim) (map[string]string, bool) {
	if claim.AttributesClass == "" {
		return nil, true
	}
	for _, attributes := range sortedByObject(t.Cluster.AttributesClasses) {
		if attributes.Name == claim.AttributesClass {
			return attributes.Parameters, true
		}
	}
	return map[string]string{cluster.UnknownText: cluster.UnknownText}, false
}

func missingAttributes(claim Claim) Missing {
	return MissingFor(claim.Object(), "its VolumeAttributesClass is not in the input. Add it.")
}

// RefusalsOfClass leaves out a fault that the VolumeAttributesClass of every claim on the class cures.
func (t *Topology) RefusalsOfClass(class cluster.Class) Refusals {
	faults := t.request(class, nil).Faults()
	claims := slices.DeleteFunc(slices.Clone(t.Claims), func(claim Claim) bool {
		return !claim.wants(class) || !claim.needsVolume()
	})
	if len(faults) == 0 || len(claims) == 0 {
		return t.refusals(class.Object(), faults)
	}
	var met []ebs.Fault
	var unread Missing
	for _, claim := range claims {
		attributes, isKnown := t.attributesOf(claim)
		met = append(met, t.request(class, attributes).Faults()...)
		if !isKnown {
			unread = missingAttributes(claim)
		}
	}
	isCured := func(fault ebs.Fault) bool { return !slices.Contains(met, fault) }
	uncured := slices.DeleteFunc(slices.Clone(faults), isCured)
	r := t.refusals(class.Object(), uncured)
	if len(uncured) < len(faults) {
		r.Missing = r.Missing.With(unread)
	}
	return r
}

// AttributesClasses lists those that are meant for EBS volumes.
func (t *Topology) AttributesClasses() []cluster.AttributesClass {
	isForeign := func(class cluster.AttributesClass) bool { return !cluster.Class{Provisioner: class.Driver}.IsEBS() }
	return slices.DeleteFunc(sortedByObject(t.Cluster.AttributesClasses), isForeign)
}

// RefusalsOfAttributes lists what a VolumeAttributesClass spoils: in the classes of its claims, or else in any class.
func (t *Topology) RefusalsOfAttributes(attributes cluster.AttributesClass) Refusals {
	var classes []cluster.Class
	for _, claim := range t.Claims {
		if claim.AttributesClass == attributes.Name && len(claim.Classes) == 1 && claim.Classes[0].IsEBS() {
			classes = append(classes, claim.Classes[0])
		}
	}
	if len(classes) == 0 {
		anyValue := map[string]string{"type": cluster.UnknownText, "iops": cluster.UnknownText}
		classes = append(classes, cluster.Class{Provisioner: attributes.Driver, Parameters: anyValue})
	}
	var faults []ebs.Fault
	for _, class := range classes {
		own := t.request(class, nil).Faults()
		for _, fault := range t.request(class, attributes.Parameters).Faults() {
			if !slices.Contains(own, fault) {
				faults = append(faults, fault)
			}
		}
	}
	return t.refusals(attributes.Object(), faults)
}

// RefusalsOfClaim lists what is refused for a claim that still needs a volume, and would not be for some other claim.
func (t *Topology) RefusalsOfClaim(claim Claim) Refusals {
	if !claim.needsVolume() || !slices.ContainsFunc(claim.Classes, cluster.Class.IsEBS) {
		return Refusals{}
	}
	attributes, isKnown := t.attributesOf(claim)
	if !isKnown {
		return Refusals{Missing: missingAttributes(claim)}
	}
	volume := ebs.Volume{Bytes: claim.Size, IsBlock: claim.Block, MayHaveSource: claim.FromSnapshot}
	var refused Refusals
	suited := 0
	for _, class := range claim.Classes {
		faults := t.request(class, attributes).FaultsFor(volume)
		if len(faults) == 0 || !class.IsEBS() {
			suited++
		} else {
			refused = t.refusals(claim.Object(), faults)
		}
	}
	if suited > 0 && suited < len(claim.Classes) {
		return Refusals{Missing: MissingFor(claim.Object(), fmt.Sprintf(
			"it suits only %d of the %d classes that it may get. "+
				"Check one cluster at a time.", suited, len(claim.Classes)))}
	}
	return refused
}
