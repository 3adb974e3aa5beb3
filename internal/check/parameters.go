package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/ebs"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
)

var storageClassParameters = Rule{
	ID: "storage-class-parameters", Level: cluster.Error, check: checkClassParameters,
	Title: "The driver or EC2 rejects a storage class's parameters",
	Symptom: "Volume provisioning failed with infeasible error\n" +
		"rpc error: code = InvalidArgument desc = Invalid parameter key volumeType for CreateVolume",
	Why: "The API server stores any parameters, and the driver reads them only when a claim arrives. " +
		"It rejects keys that its release does not know and numbers that are not whole, and EC2 rejects io1 " +
		"and io2 without IOPS, unless every claim takes those from a VolumeAttributesClass. These are errors. " +
		"The rest are warnings: an empty number, too few IOPS (the driver lowers too many), " +
		"throughput outside the type's range, a file system or an " +
		"option for it that the driver lacks, a reserved or malformed tag, and any fault in a VolumeAttributesClass.",
	Fix: advise(recreatesClass.to("Correct the parameter")),
}

func checkClassParameters(t *topology.Topology, out *output) {
	for _, class := range t.ClassesInPlay() {
		refusals := refusalsOfClass(t, class)
		f := finding.Finding{Message: "would fail to make volumes", Detail: "Its claims would stay Pending."}
		if !slices.ContainsFunc(refusals.Faults, func(fault ebs.Fault) bool { return fault.Level == cluster.Error }) {
			f.Severity = cluster.Warning
		}
		culprit := refusals.culprit(class.Parameters, func(rest map[string]string) []ebs.Fault {
			class.Parameters = rest
			return t.RequestFor(class, nil).Faults()
		})
		reportRefusals(out.At(culprit...), class.Object(), refusals, f)
	}
	for _, attributes := range attributesClassesOnEBS(t) {
		refusals := refusalsOfAttributes(t, attributes)
		culprit := refusals.culprit(attributes.Parameters, func(rest map[string]string) []ebs.Fault {
			attributes.Parameters = rest
			return refusalsOfAttributes(t, attributes).Faults
		})
		reportRefusals(out.At(culprit...), attributes.Object(), refusals, finding.Finding{
			Severity: cluster.Warning,
			Message:  "would fail to make or change volumes",
			Detail:   "A new claim that names it would stay Pending.",
			Fix: advise(restartsNothing.to("Make another with corrected parameters, and name that in the claims").
				but("EC2 then modifies their volumes")),
		})
	}
}

var claimDoesNotSuitClass = Rule{
	ID: "claim-does-not-suit-class", Level: cluster.Warning, check: checkClaimsSuitClasses,
	Title: "A claim asks for a volume that its storage class cannot make",
	Symptom: "Volume provisioning failed with infeasible error\n" +
		"could not create volume in EC2: InvalidParameterValue",
	Why: "Each volume type has a range of sizes: st1 and sc1 begin at 125 GiB, and io1 and io2 at 4 GiB. " +
		"With iopsPerGB, the size also decides the IOPS, and so the throughput that is allowed. " +
		"EC2 takes volumeInitializationRate only for a volume from a snapshot, and the driver takes no file system's " +
		"options for a raw block device. The rule is silent where the driver raises or lowers the IOPS by itself.",
	Fix: advise(needsClaim.to("Ask for a size that suits the class, or name another class")),
}

func checkClaimsSuitClasses(t *topology.Topology, out *output) {
	for _, claim := range t.Claims {
		refusals := refusalsOfClaim(t, claim)
		f := finding.Finding{Detail: "It would stay Pending."}
		if len(refusals.Faults) > 0 {
			class := claim.Classes[0]
			f.Message = fmt.Sprintf("would get no volume from the class %q", class.Name)
			culprit := refusals.culprit(class.Parameters, func(rest map[string]string) []ebs.Fault {
				class.Parameters = rest
				claim.Classes = []cluster.Class{class}
				return refusalsOfClaim(t, claim).Faults
			})
			f.SetAt = lineOf(placeOf(class.Place, class.Origins, culprit...))
		}
		reportRefusals(out.At(cluster.OfSize), claim.Object(), refusals, f)
	}
}

// reportRefusals puts the reasons before the finding's own detail.
func reportRefusals(out *output, object cluster.Object, refusals refusals, f finding.Finding) {
	out.NotChecked(refusals.Missing)
	if len(refusals.Faults) == 0 {
		return
	}
	var sentences []string
	grounds := Grounds{}
	for _, fault := range refusals.Faults {
		sentences = append(sentences, fault.Sentence)
		grounds.Add(only(fault.Ground))
	}
	f.Detail = strings.Join(append(sentences, f.Detail), " ")
	out.Report(object, f, grounds)
}

// refusals lists why the driver or EC2 refuses a request for a volume, and what keeps that list from being whole.
type refusals struct {
	Faults  []ebs.Fault
	Missing topology.Missing
}

// culprit finds the parameters without which the first fault is gone. The type comes last, as most faults need it.
func (r refusals) culprit(
	parameters map[string]string, faultsOf func(map[string]string) []ebs.Fault,
) []cluster.Setting {
	if len(r.Faults) == 0 {
		return nil
	}
	var settings []cluster.Setting
	for _, key := range slices.Sorted(maps.Keys(parameters)) {
		rest := maps.Clone(parameters)
		delete(rest, key)
		isSame := func(fault ebs.Fault) bool { return fault.Ground == r.Faults[0].Ground }
		if !strings.EqualFold(key, "type") && !slices.ContainsFunc(faultsOf(rest), isSame) {
			settings = append(settings, cluster.OfParameter(key))
		}
	}
	return append(settings, cluster.OfParameter("type"))
}

func refusalsFrom(t *topology.Topology, object cluster.Object, faults []ebs.Fault) refusals {
	var r refusals
	for _, fault := range faults {
		switch {
		case fault.Doubt == ebs.UnknownDriver:
			r.Missing = r.Missing.With(t.Driver.MissingRelease())
		case fault.Doubt == ebs.NewerDriver:
			r.Missing = r.Missing.With(topology.MissingFor(object, fault.Sentence+" Upgrade ebsk8s."))
		case !slices.Contains(r.Faults, fault):
			r.Faults = append(r.Faults, fault)
		}
	}
	return r
}

func missingAttributes(claim topology.Claim) topology.Missing {
	return topology.MissingFor(claim.Object(), "its VolumeAttributesClass is not in the input. Add it.")
}

// refusalsOfClass leaves out a fault that the VolumeAttributesClass of every claim on the class cures.
func refusalsOfClass(t *topology.Topology, class cluster.Class) refusals {
	faults := t.RequestFor(class, nil).Faults()
	claims := slices.DeleteFunc(slices.Clone(t.Claims), func(claim topology.Claim) bool {
		return !claim.Wants(class) || !claim.NeedsVolume()
	})
	if len(faults) == 0 || len(claims) == 0 {
		return refusalsFrom(t, class.Object(), faults)
	}
	var met []ebs.Fault
	var unread topology.Missing
	for _, claim := range claims {
		attributes, isKnown := t.AttributesOf(claim)
		met = append(met, t.RequestFor(class, attributes).Faults()...)
		if !isKnown {
			unread = missingAttributes(claim)
		}
	}
	isCured := func(fault ebs.Fault) bool { return !slices.Contains(met, fault) }
	uncured := slices.DeleteFunc(slices.Clone(faults), isCured)
	r := refusalsFrom(t, class.Object(), uncured)
	if len(uncured) < len(faults) {
		r.Missing = r.Missing.With(unread)
	}
	return r
}

// attributesClassesOnEBS lists those that are meant for EBS volumes.
func attributesClassesOnEBS(t *topology.Topology) []cluster.AttributesClass {
	isForeign := func(class cluster.AttributesClass) bool { return !cluster.Class{Provisioner: class.Driver}.IsEBS() }
	return slices.DeleteFunc(topology.SortedByObject(t.Cluster.AttributesClasses), isForeign)
}

// refusalsOfAttributes lists what a VolumeAttributesClass spoils: in the classes of its claims, or else in any class.
func refusalsOfAttributes(t *topology.Topology, attributes cluster.AttributesClass) refusals {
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
		own := t.RequestFor(class, nil).Faults()
		for _, fault := range t.RequestFor(class, attributes.Parameters).Faults() {
			if !slices.Contains(own, fault) {
				faults = append(faults, fault)
			}
		}
	}
	return refusalsFrom(t, attributes.Object(), faults)
}

// refusalsOfClaim lists what is refused for a claim that still needs a volume, and would not be for some other claim.
func refusalsOfClaim(t *topology.Topology, claim topology.Claim) refusals {
	if !claim.NeedsVolume() || !slices.ContainsFunc(claim.Classes, cluster.Class.IsEBS) {
		return refusals{}
	}
	attributes, isKnown := t.AttributesOf(claim)
	if !isKnown {
		return refusals{Missing: missingAttributes(claim)}
	}
	volume := ebs.Volume{Bytes: claim.Size, IsBlock: claim.Block, MayHaveSource: claim.FromSnapshot}
	var refused refusals
	suited := 0
	for _, class := range claim.Classes {
		faults := t.RequestFor(class, attributes).FaultsFor(volume)
		if len(faults) == 0 || !class.IsEBS() {
			suited++
		} else {
			refused = refusalsFrom(t, claim.Object(), faults)
		}
	}
	if suited > 0 && suited < len(claim.Classes) {
		return refusals{Missing: topology.MissingFor(claim.Object(), fmt.Sprintf(
			"it suits only %d of the %d classes that it may get. "+
				"Check one cluster at a time.", suited, len(claim.Classes)))}
	}
	return refused
}
