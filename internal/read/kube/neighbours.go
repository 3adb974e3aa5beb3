package kube

import (
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// neighbours reads the settings and versions of what runs beside the driver, from its own pods.
func (r *reader) neighbours(pod podSpec) {
	rest := &r.found.rest
	for _, container := range pod.Containers.Elements() {
		switch image := container.TextAt("image"); {
		case isImage(image, "amazon-k8s-cni"):
			r.vpcCNI(container)
		case container.TextAt("name") == "cilium-agent" && image != "":
			rest.NetworkUnknown = true // its settings are in a ConfigMap
		case isImage(image, "karpenter/controller"):
			rest.Versions.Karpenter = imageVersion(image)
			rest.KarpenterBy = r.object.String()
		case isImage(image, "cluster-autoscaler"):
			rest.Versions.Autoscaler = imageVersion(image)
			rest.Autoscalers = append(rest.Autoscalers, r.autoscaler(container))
		case strings.Contains(image, cluster.PodIdentityAgent):
			rest.Access.HasAgent = true
		}
	}
}

func (r *reader) autoscaler(container *value.Node) cluster.Autoscaler {
	autoscaler := cluster.Autoscaler{Place: r.place}
	if container.At("command").IsUnknown() || container.At("args").IsUnknown() {
		autoscaler.Arguments = []string{cluster.UnknownText}
	}
	for _, argument := range argumentsOf(container) {
		// A shell's command holds many in one.
		for word := range strings.FieldsSeq(argument) {
			if flag, value, hasValue := strings.Cut(word, "="); hasValue {
				autoscaler.Arguments = append(autoscaler.Arguments, orUnknown(flag)+"="+orUnknown(value))
			} else {
				autoscaler.Arguments = append(autoscaler.Arguments, orUnknown(word))
			}
		}
	}
	return autoscaler
}

func (r *reader) vpcCNI(container *value.Node) {
	rest := &r.found.rest
	for _, variable := range container.At("env").Elements() {
		switch name := variable.TextAt("name"); {
		case !attach.ReadsVariable(name):
		case isPlainVariable(variable):
			rest.Network.SetVariable(name, variable.TextAt("value"))
		default:
			rest.NetworkUnknown = true
		}
	}
}
