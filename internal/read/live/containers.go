package live

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
)

var (
	// slowCreation is what containerd and CRI-O say when a try times out, and while that try goes on.
	slowCreation = regexp.MustCompile(`failed to reserve container name|error reserving ctr name|context deadline exceeded`)
	diskFull     = regexp.MustCompile(
		`(?i)no space left on device|\bENOSPC\b|\bdisk (is )?full\b|not enough (space on the disk|disk space)`)
	// noDisk tells the kernel's limits that fail with the same error as a full disk.
	noDisk       = regexp.MustCompile(`(?i)inotify|watcher|shared memory|semaphore|semget|shmget|keyring|cgroup`)
	absolutePath = regexp.MustCompile(`(?:^|[\s"'=(\[])(/[^\s"':,)\]\\]+)`)
)

func saysFull(text string) bool { return diskFull.MatchString(text) && !noDisk.MatchString(text) }

// addContainers keeps facts, and of the containers' messages only words that the patterns above spell out.
func addContainers(p *snapshot.Pod, pod *corev1.Pod) {
	statuses := slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
	p.Stopped = len(statuses) > 0
	for _, status := range statuses {
		p.Stopped = p.Stopped && status.State.Running == nil
		if waiting := status.State.Waiting; waiting != nil && waiting.Reason == "CreateContainerError" {
			p.SlowCreation = cmp.Or(p.SlowCreation, slowCreation.FindString(waiting.Message))
		}
		if crash := crashOf(p, pod.Spec, status); crash != nil && (p.Crash == nil || crash.OutOfSpace) {
			p.Crash = crash
		}
	}
}

func crashOf(p *snapshot.Pod, spec corev1.PodSpec, status corev1.ContainerStatus) *snapshot.Crash {
	ended := cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated)
	waiting := status.State.Waiting
	isLooping := waiting != nil && waiting.Reason == "CrashLoopBackOff"
	if !isLooping && (status.Ready || waiting != nil || ended == nil || ended.ExitCode == 0) {
		return nil
	}
	ended = cmp.Or(ended, &corev1.ContainerStateTerminated{})
	paths := claimsByPath(p, spec, status.Name)
	crash := &snapshot.Crash{
		Container: status.Name, ExitCode: int(ended.ExitCode), Restarts: int(status.RestartCount),
		Ended: ended.FinishedAt.Time, Restarted: status.State.Running != nil, Claims: p.Claims,
	}
	if paths != nil {
		crash.Claims = slices.DeleteFunc(slices.Sorted(maps.Values(paths)), func(claim string) bool { return claim == "" })
	}
	// What the runtime says of a container that never ran is about the node's disk.
	if ended.Reason == "StartError" || ended.Reason == "ContainerCannotRun" {
		return crash
	}
	for line := range strings.Lines(ended.Message) {
		if saysFull(line) {
			claim, isElsewhere := placeOfFault(line, paths)
			crash.OutOfSpace, crash.Named = crash.OutOfSpace || !isElsewhere, cmp.Or(claim, crash.Named)
		}
	}
	return crash
}

// claimsByPath returns where a container may write: its claims, and "" for its other volumes.
// It is nil where no container of the pod shows a mount, as in a dump that was cut down.
func claimsByPath(p *snapshot.Pod, spec corev1.PodSpec, name string) map[string]string {
	containers := slices.Concat(spec.InitContainers, spec.Containers)
	at := slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == name })
	if at < 0 || !slices.ContainsFunc(containers, func(c corev1.Container) bool { return len(c.VolumeMounts) > 0 }) {
		return nil
	}
	paths := map[string]string{}
	for _, mount := range containers[at].VolumeMounts {
		for _, volume := range spec.Volumes {
			if volume.Name == mount.Name && !mount.ReadOnly {
				paths[strings.TrimSuffix(mount.MountPath, "/")] = claimOf(p, volume)
			}
		}
	}
	return paths
}

// placeOfFault goes by the paths in a line. One under no mount proves nothing, as it may be a link or a source file.
func placeOfFault(line string, paths map[string]string) (claim string, isElsewhere bool) {
	for _, found := range absolutePath.FindAllStringSubmatch(line, -1) {
		for folder := path.Clean(found[1]); folder != "/"; folder = path.Dir(folder) {
			claim, isMount := paths[folder]
			if claim != "" {
				return claim, false
			}
			if isMount || folder == "/tmp" || folder == "/dev/shm" {
				isElsewhere = true
				break
			}
		}
	}
	return "", isElsewhere
}
