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
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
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
		faults := certainAmong(t, uncuredFaults(t, class, out), class.Object(), out)
		f := finding.Finding{Message: "would fail to make volumes", Detail: "Its claims would stay Pending."}
		if !slices.ContainsFunc(faults, func(fault ebs.Fault) bool { return fault.Level == cluster.Error }) {
			f.Severity = cluster.Warning
		}
		at := culprits(faults, &class.Parameters, func() []ebs.Fault { return t.RequestFor(class, nil).Faults() })
		reportFaults(out.At(at...), class.Object(), faults, f)
	}
	for _, attributes := range topology.SortedByObject(t.Cluster.AttributesClasses) {
		if !(cluster.Class{Provisioner: attributes.Driver}).IsEBS() {
			continue
		}
		faults := certainAmong(t, faultsOfAttributes(t, attributes), attributes.Object(), out)
		at := culprits(faults, &attributes.Parameters, func() []ebs.Fault { return faultsOfAttributes(t, attributes) })
		reportFaults(out.At(at...), attributes.Object(), faults, finding.Finding{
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
		"could not create volume in EC2: InvalidParameterValue\n" +
		"failed to provision volume with StorageClass \"gp3\": claim Selector is not supported",
	Why: "Each volume type has a range of sizes: st1 and sc1 begin at 125 GiB, and io1 and io2 at 4 GiB. " +
		"With iopsPerGB, the size also decides the IOPS, and so the throughput that is allowed. " +
		"EC2 takes volumeInitializationRate only for a volume from a snapshot, and the driver takes no file system's " +
		"options for a raw block device. The rule is silent where the driver raises or lowers the IOPS by itself. " +
		"No volume is made for a claim with a selector, and no clone before driver 1.51 or under encrypted: \"false\".",
	Fix: advise(needsClaim.to("Ask for a size that suits the class, or name another class")),
}

// checkClaimsSuitClasses finds what is refused for a claim that still needs a volume, and would not be for some other.
func checkClaimsSuitClasses(t *topology.Topology, out *output) {
	for _, claim := range t.Claims {
		if !claim.NeedsVolume() || !slices.ContainsFunc(claim.Classes, cluster.Class.IsEBS) {
			continue
		}
		checkSelector(t, claim, out)
		checkClone(t, claim, out)
		attributes, isKnown := t.AttributesOf(claim)
		volume := ebs.Volume{Bytes: claim.Size, IsBlock: claim.Block, MayHaveSource: claim.FromSnapshot}
		faultsOf := func(class cluster.Class) []ebs.Fault { return t.RequestFor(class, attributes).FaultsFor(volume) }
		suits := func(class cluster.Class) bool { return !class.IsEBS() || len(faultsOf(class)) == 0 }
		switch suited, class := len(list.Where(claim.Classes, suits)), claim.Classes[0]; {
		case !isKnown:
			out.NotChecked(missingAttributes(claim))
		case suited == 0:
			faults := certainAmong(t, faultsOf(class), claim.Object(), out)
			at := culprits(faults, &class.Parameters, func() []ebs.Fault { return faultsOf(class) })
			reportFaults(out.At(cluster.OfSize), claim.Object(), faults, finding.Finding{
				Message: fmt.Sprintf("would get no volume from the class %q", class.Name),
				Detail:  "It would stay Pending.", SetAt: lineOf(placeOf(class.Place, class.Origins, at...)),
			})
		case suited < len(claim.Classes):
			out.NotChecked(topology.MissingFor(claim.Object(), fmt.Sprintf(
				"it suits only %d of the %d classes that it may get. Check one cluster at a time.", suited, len(claim.Classes))))
		}
	}
}

// certainAmong returns each certain fault once, and records the others as not checked.
func certainAmong(t *topology.Topology, faults []ebs.Fault, object cluster.Object, out *output) (certain []ebs.Fault) {
	for _, fault := range faults {
		switch {
		case fault.Doubt == ebs.UnknownDriver:
			out.NotChecked(t.Driver.MissingRelease())
		case fault.Doubt == ebs.NewerDriver:
			out.NotChecked(topology.MissingFor(object, fault.Sentence+" Upgrade ebsk8s."))
		case !slices.Contains(certain, fault):
			certain = append(certain, fault)
		}
	}
	return certain
}

// reportFaults puts the reasons before the finding's own detail.
func reportFaults(out *output, object cluster.Object, faults []ebs.Fault, f finding.Finding) {
	if len(faults) > 0 {
		f.Detail = strings.Join(list.Map(faults, func(fault ebs.Fault) string { return fault.Sentence }), " ") + " " + f.Detail
		out.Report(object, f, list.Map(faults, func(fault ebs.Fault) Grounds { return only(fault.Ground) })...)
	}
}

// culprits finds the parameters without which the first fault is gone, by asking again with each left out.
// The type comes last, as most faults need it.
func culprits(faults []ebs.Fault, parameters *map[string]string, askAgain func() []ebs.Fault) []cluster.Setting {
	all := *parameters
	keys := list.Where(slices.Sorted(maps.Keys(all)), func(key string) bool {
		if len(faults) == 0 || strings.EqualFold(key, "type") {
			return false
		}
		*parameters = maps.Clone(all)
		delete(*parameters, key)
		return !slices.ContainsFunc(askAgain(), func(fault ebs.Fault) bool { return fault.Ground == faults[0].Ground })
	})
	*parameters = all
	return list.Map(append(keys, "type"), cluster.OfParameter)
}

func missingAttributes(claim topology.Claim) topology.Missing {
	return topology.MissingFor(claim.Object(), "its VolumeAttributesClass is not in the input. Add it.")
}

// uncuredFaults leaves out a fault that the VolumeAttributesClass of every claim on the class cures.
func uncuredFaults(t *topology.Topology, class cluster.Class, out *output) []ebs.Fault {
	faults := t.RequestFor(class, nil).Faults()
	claims := list.Where(t.Claims, func(claim topology.Claim) bool { return claim.Wants(class) && claim.NeedsVolume() })
	if len(faults) == 0 || len(claims) == 0 {
		return faults
	}
	var met []ebs.Fault
	var unread topology.Missing
	for _, claim := range claims {
		attributes, isKnown := t.AttributesOf(claim)
		if met = append(met, t.RequestFor(class, attributes).Faults()...); !isKnown {
			unread = missingAttributes(claim)
		}
	}
	uncured := list.Where(faults, func(fault ebs.Fault) bool { return slices.Contains(met, fault) })
	if len(uncured) < len(faults) {
		out.NotChecked(unread)
	}
	return uncured
}

// faultsOfAttributes lists what a VolumeAttributesClass spoils: in the classes of its claims, or else in any class.
func faultsOfAttributes(t *topology.Topology, attributes cluster.AttributesClass) []ebs.Fault {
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
	return slices.Concat(list.Map(classes, func(class cluster.Class) []ebs.Fault {
		own := t.RequestFor(class, nil).Faults()
		isNew := func(fault ebs.Fault) bool { return !slices.Contains(own, fault) }
		return list.Where(t.RequestFor(class, attributes.Parameters).Faults(), isNew)
	})...)
}
