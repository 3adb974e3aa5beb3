package explain

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/ebs"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// This file has the steps that touch a claim or a volume. A StatefulSet or a GitOps tool makes a deleted claim again
// within seconds, and it would get an empty volume. So the volume is reserved for the claim's name beforehand.

func (v *view) retain(volume string) string {
	return v.kubectl("patch", "pv/"+volume, "-p", `{"spec":{"persistentVolumeReclaimPolicy":"Retain"}}`)
}

const retainFirst = "First set the policy Retain, so that no deletion in this cluster destroys the EBS volume:"

// keepVolume has no step for a volume that is written in the pod, as nothing deletes that.
func (v *view) keepVolume(m mount) Fix {
	if m.Claim == nil {
		return nil
	}
	return do(retainFirst, v.retain(m.Claim.Volume))
}

// keepDoomedVolumes is for the claims that are being deleted, and that only these pods may still hold back.
func (v *view) keepDoomedVolumes(pods []*snapshot.Pod) Fix {
	var retain, reserve []string
	for _, pod := range pods {
		for _, m := range list.Where(v.mountsOf(pod), mount.isDoomed) {
			if slices.Contains(retain, v.retain(m.Claim.Volume)) {
				continue
			}
			retain = append(retain, v.retain(m.Claim.Volume))
			// A volume that is being deleted would go as soon as it is not bound.
			if m.Volume == nil || !m.Volume.Deleted && (m.Volume.ClaimUID != "" || m.Claim.Phase == corev1.ClaimBound) {
				// The test makes it harmless to run this again, once the next claim has the volume.
				const patch = `[{"op":"test","path":"/spec/claimRef/uid","value":%q},{"op":"remove","path":"/spec/claimRef/uid"}]`
				reserve = append(reserve,
					v.kubectl("patch", "pv/"+m.Claim.Volume, "--type=json", "-p", fmt.Sprintf(patch, m.Claim.UID)))
			}
		}
	}
	if retain == nil {
		return nil
	}
	fix := do("First keep the data. A claim that is being deleted goes with its last pod, and under the policy "+
		"Delete its EBS volume goes too. Set Retain:", retain...)
	if reserve == nil {
		return fix
	}
	return fix.then("Reserve the volume for the next claim of that name, by taking the uid out of its claimRef. "+
		"The old claim then shows as Lost, and running pods keep the volume:", reserve...)
}

func (m mount) isDoomed() bool {
	return mayBeEBS(m.Driver) && m.Claim != nil && m.Claim.Deleted && m.Claim.Volume != ""
}

// holdersOf returns the pods that keep a deleted claim from going. Those that have ended do too.
func (v *view) holdersOf(mounts ...mount) []*snapshot.Pod {
	var holders []*snapshot.Pod
	for _, m := range list.Where(mounts, func(m mount) bool { return m.Claim != nil }) {
		holders = append(holders, list.Where(v.holders[m.Claim.Name], func(pod *snapshot.Pod) bool {
			return !slices.Contains(holders, pod)
		})...)
	}
	return holders
}

const createClaimAgain = "Once the claim is gone, create it again with the same name and settings, and no greater size, " +
	"as a StatefulSet does by itself."

// bindAgain gives a volume that is in this phase to a claim, or to the next one of that name.
func (q *inquiry) bindAgain(m mount, volume string, phase corev1.PersistentVolumePhase) []string {
	claim := fmt.Sprintf(`"namespace":%q,"name":%q`, q.pod.Namespace, m.Name)
	if m.Claim != nil {
		claim += fmt.Sprintf(`,"uid":%q`, m.Claim.UID)
	}
	const patch = `[{"op":"test","path":"/status/phase","value":%q},{"op":"add","path":"/spec/claimRef","value":{%s}}]`
	return []string{q.retain(volume), q.kubectl("patch", "pv/"+volume, "--type=json", "-p", fmt.Sprintf(patch, phase, claim))}
}

// earlierVolumes returns those that claims of this name have left behind, if the pod would now start on an empty one.
func (q *inquiry) earlierVolumes(m mount) []*snapshot.Volume {
	if m.Volume != nil || m.Claim != nil && (!m.isUnbound() || m.Claim.Source != "" || m.Claim.Deleted) {
		return nil
	}
	return q.released[snapshot.Name{Namespace: q.pod.Namespace, Name: m.Name}]
}

// bindEarlierVolume returns the step, and the evidence for it. With several volumes, the user must choose.
func (q *inquiry) bindEarlierVolume(m mount) (Fix, []string) {
	volumes := q.earlierVolumes(m)
	if len(volumes) == 0 {
		return nil, nil
	}
	var evidence []string
	for _, volume := range volumes {
		evidence = append(evidence, fmt.Sprintf("PersistentVolume %s (%s, %s, %s old) is Released, and names the claim %s.",
			volume.Name, volume.ID, volume.Size, Span(q.age(volume.Created)), m.Name))
	}
	name, choose := volumes[0].Name, ""
	if len(volumes) > 1 {
		name, choose = theVolume, " Set VOLUME_NAME to the one that has the data."
	}
	return do("An earlier claim of this name left a volume, and a new one would be empty. To get that data back, "+
		"set Retain and renew the volume's claimRef. The claim then binds with no volumeName, "+
		"if it asks for no greater size."+choose, q.bindAgain(m, name, corev1.VolumeReleased)...,
	).withVariables(len(volumes) > 1), evidence
}

func zoneAffinity(zone string) string {
	const affinity = `"nodeAffinity":{"required":{"nodeSelectorTerms":[{"matchExpressions":` +
		`[{"key":%q,"operator":"In","values":[%q]}]}]}}`
	return fmt.Sprintf(affinity, corev1.LabelTopologyZone, zone)
}

// createVolume makes the PersistentVolume that a claim names.
func (v *view) createVolume(m mount) string {
	const manifest = `{"apiVersion":"v1","kind":"PersistentVolume","metadata":{"name":%q},"spec":{` +
		`"persistentVolumeReclaimPolicy":"Retain","claimRef":{"namespace":%q,"name":%q,"uid":%q},` +
		`"storageClassName":%q,"capacity":{"storage":%q},"accessModes":[%q],"volumeMode":%q,` +
		`"csi":{"driver":%q,"volumeHandle":%q,"fsType":%q},%s}}`
	claim, access, mode := m.Claim, corev1.ReadWriteOnce, corev1.PersistentVolumeFilesystem
	var class, fileSystem string
	if len(claim.AccessModes) > 0 {
		access = claim.AccessModes[0]
	}
	if claim.Block {
		mode = corev1.PersistentVolumeBlock
	}
	if claim.Class != nil {
		class = *claim.Class
	}
	if m.Class != nil {
		fileSystem = ebs.FileSystem(*m.Class)
	}
	return command("echo", fmt.Sprintf(manifest, claim.Volume, claim.Namespace, claim.Name.Name, claim.UID,
		class, claim.Size, access, mode, cmp.Or(m.Driver, cluster.DriverProvisioner), theVolumeID, fileSystem,
		zoneAffinity(theZone))) + " | " + v.kubectl("create", "-f", "-")
}

// copyVolume is the end of a sentence.
func copyVolume(zone string) string {
	return "take a snapshot in EC2, and make a volume from it in " + zone + ", of the same type and with the tag " +
		"ebs.csi.aws.com/cluster=true. Set VOLUME_ID to its id."
}

// moveClaim gives a claim's name another EBS volume, or another zone unless that is "". It follows keepVolume, and
// stops the claim's holders. The PersistentVolume gets a new name, as the old attachment would detach what the old
// name stands for.
func (v *view) moveClaim(m mount, id, zone string) Fix {
	if m.Claim == nil {
		return do("Put that id in the pod's awsElasticBlockStore.")
	}
	name, spec := id, fmt.Sprintf(`"csi":{"volumeHandle":%q}`, id)
	if m.Volume != nil && m.Volume.InTree {
		spec = fmt.Sprintf(`"awsElasticBlockStore":{"volumeID":%q}`, id)
	}
	if zone != "" {
		name, spec = id+"-"+zone, spec+","+zoneAffinity(zone)
	}
	const patch = `{"metadata":{"name":%q,"labels":null,"finalizers":null},"spec":{"claimRef":{"uid":null},%s}}`
	hasVariables := id == theVolumeID || zone == theZone
	fix := do("Make a PersistentVolume for it, reserved for the claim's name:",
		v.kubectl("patch", "pv/"+m.Claim.Volume, "--dry-run=client", "-o", "yaml", "--type=merge",
			"-p", fmt.Sprintf(patch, name, spec))+" | "+v.kubectl("create", "-f", "-"),
	).withVariables(hasVariables).then(
		"If that has worked, remove the old claim. Its volume stays, under Retain:",
		v.kubectl("get", "pv/"+name, "-o", "jsonpath={.spec.claimRef.namespace}/{.spec.claimRef.name}")+" | "+
			command("grep", "-qxF", m.Claim.Name.String())+" && "+v.kubectlOn("delete", "pvc", m.Claim.Name, noWait),
	).withVariables(hasVariables)
	if holders := v.holdersOf(m); len(holders) > 0 {
		fix = append(fix, v.deletePods("Delete the pods that hold it back.", holders...))
	}
	return fix.then(createClaimAgain + " Leave out any volumeName, and it binds to the new PersistentVolume.")
}

// recreateEmptyClaim follows advice to change a claim's spec.
func (q *inquiry) recreateEmptyClaim(m mount) Fix {
	text := "A claim cannot be changed in place, so delete it and create it again."
	if q.pod.Owner.Kind == cluster.StatefulSet {
		text = "A StatefulSet's claim templates cannot be edited: delete it with --cascade=orphan, which keeps its " +
			"pods and claims, and create it again. Then delete the claim, which it makes anew."
	}
	return q.deleteEmptyClaim(text, m)
}

func (v *view) deleteEmptyClaim(text string, m mount) Fix {
	text += " It has no volume yet, and the command does nothing once it has one."
	if m.Claim.Source != "" {
		text += fmt.Sprintf(" The new claim needs a dataSource, as this one has %s, or it starts empty.", m.Claim.Source)
	}
	return do(text, v.kubectlOn("get", "pvc", m.Claim.Name, "-o", "jsonpath={.status.phase}")+" | grep -q Pending && "+
		v.kubectlOn("delete", "pvc", m.Claim.Name, noWait))
}
