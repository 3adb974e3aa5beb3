package live

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/kube"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/object"
)

func partOf(driver corev1.Container, ownerKind string) snapshot.Part {
	switch arguments := kube.ArgumentsOf(driver); {
	case slices.Contains(arguments, "controller"):
		return snapshot.Controller
	case slices.Contains(arguments, "node"), ownerKind == cluster.DaemonSet:
		return snapshot.NodePlugin
	case ownerKind == cluster.Deployment:
		return snapshot.Controller
	}
	return "" // a hook of the chart
}

// givesRole tells the variables that the webhooks of IRSA and of Pod Identity add.
func givesRole(variable corev1.EnvVar) bool {
	return variable.Name == "AWS_ROLE_ARN" || variable.Name == "AWS_CONTAINER_CREDENTIALS_FULL_URI"
}

var healthCheckFault = regexp.MustCompile(`Failed health check.*`)

// failedCheck takes one line from a sidecar's last log. The others may hold anything, such as its arguments.
func failedCheck(status corev1.PodStatus) string {
	for _, container := range status.ContainerStatuses {
		ended := cmp.Or(container.State.Terminated, container.LastTerminationState.Terminated)
		if ended == nil || container.Ready {
			continue
		}
		if line := healthCheckFault.FindString(ended.Message); line != "" {
			return redact(strings.TrimSuffix(line, `"`))
		}
	}
	return ""
}

func (c *collector) daemonSet(set *appsv1.DaemonSet) {
	spec := set.Spec.Template.Spec
	if at := slices.IndexFunc(spec.Containers, kube.IsDriver); at >= 0 {
		c.Plugins = append(c.Plugins, kube.PluginOf(set.Name, placementOf(spec), spec.Containers[at]))
	}
	for _, container := range spec.Containers {
		kube.TakeCNI(&c.Network, container)
	}
}

func (c *collector) deployment(deployment *appsv1.Deployment) {
	containers := deployment.Spec.Template.Spec.Containers
	if at := slices.IndexFunc(containers, kube.IsDriver); at >= 0 {
		c.Controllers[nameOf(deployment)] = int(*cmp.Or(deployment.Spec.Replicas, new(int32(1))))
		c.Driver = object.ImageVersion(containers[at].Image)
	}
}
