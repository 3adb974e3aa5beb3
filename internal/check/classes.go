package check

import (
	"fmt"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/change"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

var defaultStorageClass = Rule{
	ID: "default-storage-class", Level: cluster.Warning, check: checkDefaultClass,
	Title: "There are two default storage classes, or none while a claim needs one",
	Symptom: "no persistent volumes available for this claim and no storage class is set\n" +
		"pod has unbound immediate PersistentVolumeClaims",
	Why: "From EKS 1.30 new clusters have no default class, so a claim that names none stays Pending. " +
		"With two defaults, Kubernetes takes the newer or, before 1.26, rejects the claim. " +
		"The rule needs the cluster's nodes or its driver in the input, since a class alone may be a sample.",
	Fix: advise(markDefault, nameClass),
}

var (
	markDefault = restartsNothing.to(
		`Give exactly one class the annotation storageclass.kubernetes.io/is-default-class: "true"`).but(takesUnnamed)
	nameClass = needsClaim.to("Set storageClassName")
)

const takesUnnamed = "every new claim that names no class gets it"

func checkDefaultClass(t *topology.Topology, out *output) {
	if defaults := defaultClasses(t); len(defaults) > 1 {
		for _, class := range defaults {
			out.At(cluster.OfDefault).CuredBy(keepOneDefault(defaults)).Judge(class.Object(), topology.Yes.Unless(lacksCluster(t)), finding.Finding{
				Message: "would each be the default",
				Detail:  "A claim that names no class gets whichever is newest or, before Kubernetes 1.26, is rejected.",
				Fix: advise(restartsNothing.to("Keep the annotation storageclass.kubernetes.io/is-default-class " +
					"only on the class that new claims should get")),
			}, measured("further defaults", len(defaults)-1))
		}
	}
	lacksDefault := hasDefaultClass(t).Not()
	f := finding.Finding{
		Message: "would have no storage class",
		Detail:  "No class is named, and none is the default, so no volume would be made.",
	}
	if len(t.Classes) == 0 {
		f.Detail += " EKS makes no default class from 1.30 on, though a cluster first created before 1.30 has kept one."
		f.Fix = advise(restartsNothing.to("Set defaultStorageClass.enabled in the driver's values, "+
			"or make a class and mark it as the default").but(takesUnnamed)) +
			" If the cluster has one, add it to the input."
	}
	for _, claim := range t.Claims {
		if claim.Class == nil && claim.NeedsVolume() {
			out.CuredBy(makeDefault(t)).Judge(claim.Object(), lacksDefault, f, only("no default"))
		}
	}
}

// usualClass returns the class that anyone would take for the default: the only one of the driver that keeps pods and
// volumes together or, of several, gp3.
func usualClass(classes []cluster.Class) (cluster.Class, bool) {
	fit := list.Where(classes, func(c cluster.Class) bool {
		return c.IsEBS() && c.Provisioner != cluster.InTreeProvisioner && c.WaitsForPod
	})
	if len(fit) > 1 {
		fit = list.Where(fit, func(c cluster.Class) bool { return c.Name == "gp3" })
	}
	if len(fit) != 1 {
		return cluster.Class{}, false
	}
	return fit[0], true
}

func makeDefault(t *topology.Topology) cure {
	switch class, isFound := usualClass(t.Classes); {
	case isFound:
		tree := treeOf("true", "metadata", "annotations", cluster.DefaultClassAnnotations[0])
		return markDefault.by(change.SetFields{Of: class.Object(), Tree: tree, Behind: []string{"name"}})
	case len(t.Classes) == 0 && t.Driver.Observed == nil:
		return markDefault.by(inValues(t, true, "defaultStorageClass", "enabled")).
			andThen("See that kubectl get storageclass shows no other default, as a cluster from before 1.30 has one.")
	}
	return cure{}
}

func keepOneDefault(defaults []cluster.Class) cure {
	kept, isFound := usualClass(defaults)
	c := restartsNothing.to("Keep one").but("every new claim that names no class gets " + kept.Name)
	for _, class := range defaults {
		if isFound && class.Name != kept.Name {
			name := "the annotation that makes " + class.Name + " the default"
			c = c.by(change.Replace{At: class.Origins.Of(cluster.OfDefault), Name: name, Old: "true", New: treeOf("false")})
		}
	}
	return c
}

var storageClassMissing = Rule{
	ID: "storage-class-missing", Level: cluster.Warning, check: checkClassesExist,
	Title:   "A claim names a storage class that the cluster does not have",
	Symptom: `storageclass.storage.k8s.io "gp3" not found` + "\npod has unbound immediate PersistentVolumeClaims",
	Why: "EKS comes with one class, gp2, and the driver adds none unless its values say so. " +
		"A claim for any other name waits until someone makes that class, and so does one for gp2 once that has been " +
		"deleted from a running cluster. The rule fires only where the input holds " +
		"the whole cluster, and not for a name that suggests other storage, such as efs. " +
		"It also fires where the values of a chart outside the input name a near miss of a class.",
	Fix: advise(restartsNothing.to("Make the class"), needsClaim.to("Name one that exists")) +
		" If it is made elsewhere, add it to the input.",
}

func checkClassesExist(t *topology.Topology, out *output) {
	names := topology.ClassNames(slices.Concat(t.Classes, t.BuiltIn))
	for _, claim := range t.Claims {
		if out.Holds(lacksItsClass(t, claim)) {
			out.At(cluster.OfClass).Report(claim.Object(), finding.Finding{
				Message: fmt.Sprintf("names the storage class %q, which nothing makes", *claim.Class),
				Detail: fmt.Sprintf("The cluster has only %s, so no volume would be made "+
					"and the pod would stay Pending.", phrase.And(phrase.Quoted(names))),
			}, because("class", *claim.Class))
		}
	}
	checkClassesOfCharts(t, out, names)
}

// defaultClasses lists the classes that are sure to be marked as the default. Of several with one name, it lists one.
func defaultClasses(t *topology.Topology) []cluster.Class {
	all := slices.Concat(t.Classes, t.BuiltIn)
	defaults := slices.DeleteFunc(all, func(class cluster.Class) bool { return !class.Default })
	return slices.CompactFunc(defaults, func(a, b cluster.Class) bool { return a.Name == b.Name })
}

// hasDefaultClass tells whether a claim that names no class gets one.
func hasDefaultClass(t *topology.Topology) topology.Answer {
	if len(defaultClasses(t)) > 0 {
		return topology.Yes
	}
	showsClasses := len(t.Classes) > 0 && !t.MayHideClasses()
	madeWithout := t.Cluster.Versions.Kubernetes.Known() && t.LacksClasses() == nil
	mayBeBuiltIn := (t.Cluster.ByKops || t.MayKeepOldDefault()) && !t.ListsRunningClasses()
	if mayBeBuiltIn || !showsClasses && !madeWithout {
		return topology.Unsure("A claim names no class, " +
			"and the cluster may have a default one that is not in the input. Add all of its StorageClasses.")
	}
	return topology.No.Unless(lacksCluster(t))
}

// lacksCluster is nil where the input holds nodes or the driver. Classes without either may be samples.
func lacksCluster(t *topology.Topology) topology.Missing {
	if c := t.Cluster; len(c.Groups) > 0 || !t.Driver.Assumed || c.ByTerraform || c.ByEksctl || t.ListsRunningClasses() {
		return nil
	}
	return topology.Lacking("The input holds storage classes and no cluster, so which is the default is not known. " +
		"Check them together with what makes the cluster or installs the driver.")
}

// lacksItsClass tells whether a claim waits for a volume of a class that the cluster does not have.
func lacksItsClass(t *topology.Topology, claim topology.Claim) topology.Answer {
	if claim.Class == nil || *claim.Class == "" || !claim.NeedsVolume() || len(claim.Classes) > 0 {
		return topology.No
	}
	name := *claim.Class
	isOfClass := func(volume cluster.Volume) bool { return volume.Class == name && volume.ClaimName == "" }
	isOfUnknownClass := func(volume cluster.Volume) bool { return cluster.IsUnknown(volume.Class) }
	switch {
	case claim.IsEBS == verdict.No, slices.ContainsFunc(t.Volumes, isOfClass):
		return topology.No // a volume that was made by hand needs no StorageClass
	case cluster.IsUnknown(name), slices.ContainsFunc(t.Cluster.OtherVolumes, isOfUnknownClass):
		return topology.UnsureOf(claim.Object(), "the name of a storage class is not known. Check again once it is.")
	case topology.SuggestsOtherStorage(name):
		return topology.UnsureOf(claim.Object(),
			"its class is not in the input, and is named like one of another kind of storage. Add the StorageClass.")
	case t.Cluster.ByKops && t.Cluster.KopsClassesAt == nil && topology.IsKopsClass(name):
		return topology.Unsure("Whether kOps makes its own storage classes is not in the input. " +
			"Add the Cluster or the class.")
	}
	return topology.Yes.Unless(t.LacksClasses())
}
