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
)

const pluginContainer = "ebs-plugin"

// driverContainer returns the container that runs the driver, or nil.
func driverContainer(spec corev1.PodSpec) *corev1.Container {
	at := slices.IndexFunc(spec.Containers, func(container corev1.Container) bool {
		isDriver := container.Name == pluginContainer ||
			strings.HasPrefix(lastSegment(container.Image), cluster.DriverName+":")
		return isDriver && !slices.Contains(container.Args, "metadataLabeler")
	})
	if at < 0 {
		return nil
	}
	return &spec.Containers[at]
}

func partOf(plugin *corev1.Container, ownerKind string) snapshot.Part {
	switch {
	case slices.Contains(plugin.Args, "controller"):
		return snapshot.Controller
	case slices.Contains(plugin.Args, "node"), ownerKind == cluster.DaemonSet:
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
	if container := driverContainer(spec); container != nil {
		plugin := cluster.Plugin{Name: set.Name, Pod: placementOf(spec)}
		plugin.TakeArguments(cluster.JoinFlags(container.Args))
		c.Plugins = append(c.Plugins, plugin)
	}
	for _, container := range spec.Containers {
		if container.Name != "aws-node" {
			continue
		}
		c.RunsVPCCNI = true
		for _, variable := range container.Env {
			c.Network.SetVariable(variable.Name, variable.Value)
		}
	}
}

func (c *collector) deployment(deployment *appsv1.Deployment) {
	if driverContainer(deployment.Spec.Template.Spec) != nil {
		c.Controllers[nameOf(deployment)] = 1
		if replicas := deployment.Spec.Replicas; replicas != nil {
			c.Controllers[nameOf(deployment)] = int(*replicas)
		}
	}
}
