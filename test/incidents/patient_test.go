//go:build e2e

package incidents

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness/kube"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
)

// patient is a stage whose kubelet, attacher and provisioner act by themselves, while a cure is carried out.
type patient struct {
	stage
	user user
	// refusal is what EC2 says to an attachment, or "".
	refusal func(volume, node string) string
}

// emptyVolume is the id of the volume that the provisioner makes.
func (p *patient) emptyVolume() string { return "vol-empty-" + p.name }

// act does one round of their work. An object may change meanwhile, so a refused request is left to the next round.
func (p *patient) act() {
	volumes := map[string]corev1.PersistentVolume{}
	for _, volume := range kube.List[corev1.PersistentVolume](p, &plane, volumesPath) {
		volumes[volume.Name] = volume
		isOurs := volume.Spec.ClaimRef != nil && volume.Spec.ClaimRef.Namespace == p.name
		if isOurs && volume.Status.Phase == corev1.VolumeReleased && volume.Spec.PersistentVolumeReclaimPolicy == "Delete" {
			p.Fatalf("the provisioner would now destroy %s", volume.Spec.CSI.VolumeHandle)
		}
	}
	for _, claim := range kube.List[corev1.PersistentVolumeClaim](p, &plane, p.core("persistentvolumeclaims")) {
		if claim.Spec.VolumeName == "" && strings.HasPrefix(claim.Annotations[snapshot.SelectedNodeAnnotation], p.name) {
			_, _ = plane.Request(http.MethodPost, volumesPath, fmt.Sprintf(`{metadata: {name: pvc-%s}, spec: {storageClassName: gp3,
capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], claimRef: {namespace: %s, name: %s, uid: %[1]s}, csi: {driver: %[4]s, volumeHandle: %s}}}`,
				claim.UID, p.name, claim.Name, cluster.DriverProvisioner, p.emptyVolume()))
		}
	}
	for _, a := range p.attachments() {
		volume, exists := volumes[*a.Spec.Source.PersistentVolumeName]
		if !exists || a.Status.Attached {
			continue
		}
		status, failure := `{"attached": true, "attachError": null}`, p.refusal(volume.Spec.CSI.VolumeHandle, a.Spec.NodeName)
		if volume.DeletionTimestamp != nil {
			failure = fmt.Sprintf("PersistentVolume %q is marked for deletion", volume.Name)
		}
		if failure != "" {
			status = fmt.Sprintf(`{"attachError": {"message": %q}}`, failure)
		}
		_, _ = plane.Request(http.MethodPatch, attachmentsPath+"/"+a.Name+"/status", json.RawMessage(`{"status": `+status+`}`))
	}
	for _, pod := range kube.List[corev1.Pod](p, &plane, p.core("pods")) {
		if pod.DeletionTimestamp != nil {
			_, _ = plane.Request(http.MethodDelete, podPath(pod),
				map[string]any{"gracePeriodSeconds": 0, "preconditions": map[string]any{"uid": pod.UID}})
		} else if pod.Status.Phase == corev1.PodPending && p.mounted(pod) != nil {
			_, _ = plane.Request(http.MethodPatch, podPath(pod)+"/status", json.RawMessage(fmt.Sprintf(
				`{"metadata": {"uid": %q}, "status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}`, pod.UID)))
		}
	}
}

func (p *patient) attachments() []storagev1.VolumeAttachment {
	return slices.DeleteFunc(kube.List[storagev1.VolumeAttachment](p, &plane, attachmentsPath), func(a storagev1.VolumeAttachment) bool {
		return strings.TrimRight(a.Spec.NodeName, "0123456789") != p.name+"-"
	})
}

// mounted returns the ids of a pod's volumes if a kubelet could mount them all, or else nil.
func (p *patient) mounted(pod corev1.Pod) []string {
	var ids []string
	for _, mount := range pod.Spec.Volumes {
		claims := kube.List[corev1.PersistentVolumeClaim](p, &plane,
			p.core("persistentvolumeclaims?fieldSelector=metadata.name="+mount.PersistentVolumeClaim.ClaimName))
		if len(claims) == 0 || claims[0].DeletionTimestamp != nil || claims[0].Status.Phase != corev1.ClaimBound {
			return nil
		}
		name := claims[0].Spec.VolumeName
		volumes := kube.List[corev1.PersistentVolume](p, &plane, volumesPath+"?fieldSelector=metadata.name="+name)
		if len(volumes) == 0 || !slices.ContainsFunc(p.attachments(), func(a storagev1.VolumeAttachment) bool {
			return a.Status.Attached && a.Spec.NodeName == pod.Spec.NodeName && *a.Spec.Source.PersistentVolumeName == name
		}) {
			return nil
		}
		ids = append(ids, volumes[0].Spec.CSI.VolumeHandle)
	}
	return ids
}

func (p *patient) until(what string, reached func() bool) {
	p.Helper()
	plane.Await(p, what, func() bool {
		p.act()
		return reached()
	})
}

// runsOn demands that a pod whose name begins so comes to run on these EBS volumes.
func (p *patient) runsOn(prefix string, want ...string) {
	p.Helper()
	var got []string
	round := 0
	p.until(prefix+" to run", func() bool {
		// The scheduler can judge a changed claim by its old state, and then looks again only after five minutes.
		if round++; round%20 == 0 {
			p.patch(nodesPath+"/"+p.name+"-1", `{"metadata": {"labels": {"look-again": "%d"}}}`, round)
		}
		for _, pod := range kube.List[corev1.Pod](p, &plane, p.core("pods")) {
			if strings.HasPrefix(pod.Name, prefix) && pod.Status.Phase == corev1.PodRunning && pod.DeletionTimestamp == nil {
				got = p.mounted(pod)
			}
		}
		return got != nil
	})
	if !slices.Equal(got, want) {
		p.Fatalf("%s runs on %v, not on %v", prefix, got, want)
	}
}

// commands waits until a pod has this cause, and returns the commands of its fix. Those for AWS only read, and are left out.
func (p *patient) commands(pod, cause string) []string {
	p.Helper()
	var commands []string
	admin := plane.Kubeconfig(p, kube.Admin)
	p.until(pod+" to have the cause "+cause, func() bool {
		output, _ := p.user.run(p.T, nil, "ebsk8s", "why", "--format=json", "--min-age=0", "--kubeconfig", admin, "-n", p.name)
		for _, stuck := range decode[answer](p.T, output).Stuck {
			if stuck.Pod == p.name+"/"+pod && stuck.Cause == cause {
				for _, step := range stuck.Steps {
					commands = append(commands, step.Commands...)
				}
				return true
			}
		}
		return false
	})
	return slices.DeleteFunc(commands, func(command string) bool { return strings.HasPrefix(command, "aws ec2 describe-") })
}

// try pastes a command into a shell. Its own kubeconfig may only read, so the command must name the one that was asked.
func (p *patient) try(command string, variables ...string) error {
	p.Helper()
	p.Log(command)
	shell := exec.CommandContext(p.Context(), "sh", "-c", command)
	shell.Env = append(variables, "KUBECONFIG="+p.user.kubeconfig, "HOME="+p.user.bin,
		"PATH="+filepath.Dir(p.user.kubectl)+":"+os.Getenv("PATH"))
	shell.Dir, shell.Stdout, shell.Stderr = p.user.bin, p.Output(), p.Output()
	ended := make(chan error, 1)
	go func() { ended <- shell.Run() }()
	p.until("the command to end", func() bool { return len(ended) > 0 })
	return <-ended
}

func (p *patient) paste(commands []string, variables ...string) {
	p.Helper()
	for _, command := range commands {
		if err := p.try(command, variables...); err != nil {
			p.Fatal(err)
		}
	}
}
