package kube

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/object"
)

// neighbours reads the settings and versions of what runs beside the driver, from its own pods.
func (r *reader) neighbours(containers []corev1.Container) {
	rest := r.Part
	for _, c := range containers {
		switch isCNI, isUnknown := TakeCNI(&rest.Network, c); {
		case isCNI:
			rest.ShowsCNI, rest.NetworkUnknown = true, rest.NetworkUnknown || isUnknown
		case ScalerOf(c) == snapshot.Karpenter:
			rest.Versions.Karpenter = object.ImageVersion(c.Image)
			rest.KarpenterBy = r.Object.String()
		case ScalerOf(c) == snapshot.Autoscaler:
			rest.Versions.Autoscaler = object.ImageVersion(c.Image)
			rest.Autoscalers = append(rest.Autoscalers, r.autoscaler(c))
		case strings.Contains(c.Image, cluster.PodIdentityAgent):
			rest.Access.HasAgent = true
		}
	}
}

// ScalerOf returns the program that a container runs, if it is one that adds nodes.
func ScalerOf(c corev1.Container) snapshot.Scaler {
	switch {
	case object.IsImage(c.Image, "karpenter/controller"):
		return snapshot.Karpenter
	case object.IsImage(c.Image, "cluster-autoscaler"):
		return snapshot.Autoscaler
	}
	return ""
}

func (r *reader) autoscaler(c corev1.Container) cluster.Autoscaler {
	autoscaler := cluster.Autoscaler{Place: r.Place}
	for _, argument := range ArgumentsOf(c) {
		// A shell's command holds many in one.
		for word := range strings.FieldsSeq(argument) {
			if flag, value, hasValue := strings.Cut(word, "="); hasValue {
				autoscaler.Arguments = append(autoscaler.Arguments, object.OrUnknown(flag)+"="+object.OrUnknown(value))
			} else {
				autoscaler.Arguments = append(autoscaler.Arguments, object.OrUnknown(word))
			}
		}
	}
	return autoscaler
}
