package check

import (
	"fmt"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/ebs"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

var defaultStorageClass = Rule{
	ID: "default-storage-class", Level: cluster.Warning, check: checkDefaultClass,
	Title: "There are two default storage classes, or none while a claim needs one",
	Symptom: "no persistent volumes available for this claim and no storage class is set\n" +
		"pod has unbound immediate PersistentVolumeClaims",
	Why: "From EKS 1.30 new clusters have no default class, so a claim that names none stays Pending. " +
		"With two defaults, Kubernetes takes the newer or, before 1.26, refuses the claim.",
	Fix: advise(markDefault, nameClass),
}

var (
	markDefault = restartsNothing.to(
		`Give exactly one class the annotation storageclass.kubernetes.io/is-default-class: "true"`).but(takesUnnamed)
	nameClass = needsClaim.to("Set storageClassName")
)

const takesUnnamed = "every new claim that names no class gets it"

func checkDefaultClass(t *topology.Topology, out *output) {
	if defaults := t.DefaultClasses(); len(defaults) > 1 {
		for _, class := range defaults {
			out.Report(class.Object(), finding.Finding{
				Message: "would each be the default",
				Detail:  "A claim that names no class gets whichever is newest or, before Kubernetes 1.26, is refused.",
				Fix: advise(restartsNothing.to("Keep the annotation storageclass.kubernetes.io/is-default-class " +
					"only on the class that new claims should get")),
			}, measured("further defaults", len(defaults)-1))
		}
	}
	lacksDefault := t.HasDefaultClass().Not()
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
		if claim.NeedsDefault() {
			out.Judge(claim.Object(), lacksDefault, f, only("no default"))
		}
	}
}

var storageClassMissing = Rule{
	ID: "storage-class-missing", Level: cluster.Warning, check: checkClassesExist,
	Title:   "A claim names a storage class that the cluster does not have",
	Symptom: `storageclass.storage.k8s.io "gp3" not found` + "\npod has unbound immediate PersistentVolumeClaims",
	Why: "EKS comes with one class, gp2, and the driver adds none unless its values say so. " +
		"A claim for any other name waits until someone makes that class. The rule fires only where the input holds " +
		"the whole cluster, and not for a name that suggests other storage, such as efs.",
	Fix: advise(restartsNothing.to("Make the class"), needsClaim.to("Name one that exists")) +
		" If it is made elsewhere, add it to the input.",
}

func checkClassesExist(t *topology.Topology, out *output) {
	names := t.ClassNames()
	for _, claim := range t.Claims {
		if claim.Class == nil {
			continue
		}
		lacks := t.LacksItsClass(claim)
		if lacks.Verdict != verdict.No {
			out.Judge(claim.Object(), lacks, finding.Finding{
				Message: fmt.Sprintf("names the storage class %q, which nothing makes", *claim.Class),
				Detail: fmt.Sprintf("The cluster has only %s, so no volume would be made "+
					"and the pod would stay Pending.", phrase.And(phrase.Quoted(names))),
			}, because("class", *claim.Class))
		}
	}
}

var xfsOldKernel = Rule{
	ID: "xfs-old-kernel", Level: cluster.Warning, check: checkXFS, quotesValues: true,
	Title: "The driver formats XFS in a way that Amazon Linux 2 cannot mount",
	Symptom: "could not format\n" +
		"mount: wrong fs type, bad option, bad superblock on /dev/nvme1n1, " +
		"missing codepage or helper program, or other error",
	Why: "From 1.49 the driver's image has a newer xfsprogs, " +
		"whose default features the kernel of Amazon Linux 2 does not support.",
	Fix: advise(
		restartsPlugin.to("Set node.legacyXFS to true").
			but("new volumes lack some XFS features, and those already formatted still do not mount"),
		needsGroup.to("Move to AL2023"),
	),
}

func checkXFS(t *topology.Topology, out *output) {
	var classes []string
	for _, class := range t.ClassesInPlay() {
		if class.NeedsDriver() && ebs.FileSystem(class) == "xfs" {
			classes = append(classes, class.Name)
		}
	}
	if len(classes) == 0 {
		return
	}
	for _, g := range t.PluginGroups() {
		out.Judge(g.Object(), t.CannotMountNewXFS(g), finding.Finding{
			Message: "would fail to mount new XFS volumes",
			Detail: fmt.Sprintf("StorageClass %s asks for XFS, "+
				"and driver %s formats it with features that the kernel of Amazon Linux 2 lacks.",
				phrase.And(phrase.Quoted(slices.Compact(classes))), t.Driver.Deployed.Version),
		}, because("class", classes...))
	}
}
