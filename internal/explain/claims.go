package explain

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

var noStorageClass = &Cause{
	ID: "no-storage-class", Title: "The claim has no storage class", stages: unscheduled, find: findNoClass,
	restsOn: []snapshot.Kind{snapshot.Volumes},
}

func findNoClass(q *inquiry) *Finding {
	for _, m := range list.Where(q.mounts, func(m mount) bool { return m.isUnbound() && m.Class == nil }) {
		said := newest(q.claimEvents(m.Claim, "FailedBinding", "ProvisioningFailed"))
		if !q.Shows(snapshot.Classes) && !said.has("no storage class is set", "storageclass.storage.k8s.io") {
			continue
		}
		f := &Finding{Evidence: []string{m.String() + " is Pending.", q.classList(), said.quote()}}
		switch class := m.Claim.Class; {
		case class == nil:
			f.Summary = "The claim names no storage class, and the cluster has no default one."
			f.Fix = do("Set CLASS to an EBS class, and give it to the claim. Nothing restarts:",
				q.kubectlOn("patch", "pvc", m.Claim.Name, "-p", `{"spec":{"storageClassName":"`+theClass+`"}}`),
			).withVariables(true).then(
				"Or make it the default, which every claim without a class then takes, in all namespaces:",
				q.kubectl("annotate", "--overwrite", "storageclass/"+theClass, cluster.DefaultClassAnnotations[0]+"=true"),
			).withVariables(true)
		case *class == "":
			f.Summary = `The claim has storageClassName "", ` +
				"so it waits for a PersistentVolume made by hand, and none matches."
			f.Fix = append(do("Make that PersistentVolume, if the pod needs data that exists. "+
				"Or, for an empty volume, name a class in the workload."), q.recreateEmptyClaim(m)...)
		default:
			f.Summary = fmt.Sprintf("The claim names the storage class %q, which does not exist.%s",
				*class, phrase.DidYouMean(*class, slices.Collect(maps.Keys(q.Classes))))
			f.Fix = append(do("Create that class, which restarts nothing. Or name another in the workload."),
				q.recreateEmptyClaim(m)...)
		}
		if q.hasNoDriver() {
			f.Fix = append(do("No EBS class works yet, as the cluster has no driver. "+installDriver), f.Fix...)
		}
		return f
	}
	return nil
}

func (v *view) classList() string {
	if len(v.Classes) == 0 {
		return ""
	}
	return "The cluster has " + phrase.And(phrase.Quoted(slices.Sorted(maps.Keys(v.Classes)))) + "."
}

var accessModeUnsupported = &Cause{
	ID: "access-mode-unsupported", Title: "EBS cannot give the claim's access mode",
	stages: unscheduled | starting, find: findAccessMode,
}

func findAccessMode(q *inquiry) *Finding {
	f, found := q.failureWith("Volume capability not supported", "CSI does not support ReadOnlyMany")
	if found && !f.isUnbound() && f.Claim != nil {
		return &Finding{
			Summary:  "The PersistentVolume has an access mode for several nodes, so the driver does not attach it.",
			Evidence: []string{f.quote()},
			Fix: do("Keep the claim, which stays bound. Give the PersistentVolume ReadWriteOnce alone, here and where it is "+
				"declared. Its pods must then be on one node, and may write unless they mount it readOnly. Nothing restarts:",
				q.kubectl("patch", "pv/"+f.Claim.Volume, "-p", `{"spec":{"accessModes":["ReadWriteOnce"]}}`)),
		}
	}
	for _, m := range list.Where(q.mounts, func(m mount) bool { return m.isUnbound() && m.isEBS() }) {
		mode := corev1.ReadOnlyMany
		mayMultiAttach := m.Claim.Block && (m.Class == nil ||
			release.DriverMultiAttaches(strings.ToLower(m.Class.Parameter("type")), q.Driver) != verdict.No)
		if m.asks(corev1.ReadWriteMany) && !mayMultiAttach {
			mode = corev1.ReadWriteMany
		}
		if m.asks(mode) {
			return &Finding{
				Summary: fmt.Sprintf("The claim asks for %s, and an EBS volume serves one node at a time.", mode),
				Evidence: []string{
					fmt.Sprintf("%s asks %s for %s.", m, m.Driver, mode),
					newest(q.claimEvents(m.Claim, "ProvisioningFailed")).quote(),
				},
				Fix: append(do("Ask for ReadWriteOnce, which keeps the claim's pods to one node. "+
					"Use EFS if several nodes must share the files."), q.recreateEmptyClaim(m)...),
			}
		}
	}
	return nil
}

var kmsKeyDenied = &Cause{
	ID: "kms-key-denied", Title: "The driver may not use the KMS key",
	stages: unscheduled | starting, find: findKeyDenied,
}

func findKeyDenied(q *inquiry) *Finding {
	const grant = "Enable the key, or cancel its deletion, unless it was withdrawn on purpose. Allow the controller's " +
		"role kms:Decrypt, kms:GenerateDataKeyWithoutPlaintext and kms:CreateGrant on that key alone. " +
		"The driver tries again by itself, and nothing restarts."
	if f, found := q.failureWith("CustomerKeyHasBeenRevoked", "InvalidKMSKey", "KMSKeyNotAccessible"); found {
		return &Finding{
			Summary:  "EC2 cannot use the volume's KMS key.",
			Evidence: []string{f.quote(), q.keyOf(f.mount)},
			Fix:      do(grant),
		}
	}
	for _, f := range q.failures() {
		// EC2 accepts the request and then deletes the volume. Every retry trips over the first one's token.
		vanishes := f.has("InvalidVolume.NotFound", "to create: resource was not found",
			"idempotent request are inconsistent", "IdempotentParameterMismatch")
		if !f.isUnbound() || !vanishes || f.has(sourceFragments...) {
			continue
		}
		vanished := newest(list.Where(q.claimEvents(f.Claim, "ProvisioningFailed"), func(event snapshot.Event) bool {
			return strings.Contains(event.Message, "InvalidVolume.NotFound")
		}))
		return &Finding{
			Inferred: true,
			Summary: "Each new volume vanishes at once, " +
				"as it does when the controller's role may not use the KMS key.",
			Evidence: slices.Compact([]string{q.keyOf(f.mount), vanished.quote(), f.quote()}),
			Fix: append(do(grant), q.deleteEmptyClaim(
				"Only if the claim is still Pending ten minutes later, delete it and create it again.", f.mount)...),
		}
	}
	return nil
}

func (v *view) keyOf(m mount) string {
	switch disk := v.diskOf(m); {
	case disk != nil && disk.KMSKey != "":
		return fmt.Sprintf("%s is encrypted with %s.", m, disk.KMSKey)
	case m.Class == nil:
		return ""
	case m.Class.Parameter("kmsKeyId") != "":
		return fmt.Sprintf("Class %s names the key %s.", m.Class.Name, m.Class.Parameter("kmsKeyId"))
	}
	return fmt.Sprintf("Class %s names no key, so the account's default one applies: "+
		"%s", m.Class.Name, v.ec2("get-ebs-default-kms-key-id"))
}

// diskOf returns what EC2 said of a volume, or nil.
func (v *view) diskOf(m mount) *snapshot.Disk {
	if v.EC2 == nil || m.Volume == nil {
		return nil
	}
	return v.EC2.Volumes[m.Volume.ID]
}
