package kube

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/helmvalues"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/object"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// What a container means is told from Kubernetes' own type, so that manifests and a running cluster are read alike.

// containers returns what tells which programs a pod runs. A list that is unknown holds one unknown item.
func (pod podSpec) containers() []corev1.Container {
	return list.Map(pod.Containers.Elements(), containerOf)
}

func containerOf(node *value.Node) corev1.Container {
	c := corev1.Container{
		Name: node.TextAt("name"), Image: node.TextAt("image"),
		Command: textsOf(node.At("command")), Args: textsOf(node.At("args")),
		Env:     list.Map(node.At("env").Elements(), variableOf),
		EnvFrom: make([]corev1.EnvFromSource, len(node.At("envFrom").Elements())),
	}
	if c.Image == "" {
		c.Name = "" // it is part of a patch, and runs nothing by itself
	}
	if node.At("env").IsUnknown() {
		c.Env = []corev1.EnvVar{{Name: cluster.UnknownText}}
	}
	return c
}

func textsOf(node *value.Node) []string {
	if node.IsUnknown() {
		return []string{cluster.UnknownText}
	}
	return list.Map(node.Elements(), func(item *value.Node) string { return item.Text })
}

func variableOf(node *value.Node) corev1.EnvVar {
	variable := corev1.EnvVar{Name: node.TextAt("name"), Value: node.TextAt("value")}
	if from := node.At("valueFrom"); from != nil {
		secret := &corev1.SecretKeySelector{Optional: new(from.At("secretKeyRef", "optional").Is(true))}
		secret.Name = from.TextAt("secretKeyRef", "name")
		variable.ValueFrom = &corev1.EnvVarSource{SecretKeyRef: secret}
	}
	return variable
}

// valueOf returns unknown text for a value that comes from elsewhere.
func valueOf(variable corev1.EnvVar) string {
	if variable.ValueFrom != nil {
		return cluster.UnknownText
	}
	return object.OrUnknown(variable.Value)
}

// runs goes by the image or, as a mirror may have renamed that, by the container's usual name.
func runs(c corev1.Container, image, name string) bool {
	return object.IsImage(c.Image, image) || c.Name == name
}

// IsDriver tells whether a container runs the driver, as its plugin or as its controller.
func IsDriver(c corev1.Container) bool {
	return runs(c, cluster.DriverName, cluster.DriverContainer) && !runsLabeler(c)
}

func runsLabeler(c corev1.Container) bool { return slices.Contains(ArgumentsOf(c), "metadataLabeler") }

// ArgumentsOf returns a container's command line, with the plugin's flags joined to their values.
func ArgumentsOf(c corev1.Container) []string {
	return cluster.JoinFlags(slices.Concat(c.Command, c.Args))
}

// PluginOf returns the plugin whose DaemonSet has this name, placement and container of the driver.
func PluginOf(name string, placement corev1.PodSpec, c corev1.Container) cluster.Plugin {
	p := cluster.Plugin{Name: name, OS: "linux", Pod: placement}
	// The chart's user can point the selector of the twin for Windows at Linux.
	if placement.NodeSelector[corev1.LabelOSStable] == "windows" || strings.HasSuffix(name, "-windows") {
		p.OS = "windows"
	}
	arguments := ArgumentsOf(c)
	p.TakeArguments(arguments)
	p.SettingsUnknown = slices.ContainsFunc(arguments, hidesSetting)
	for _, variable := range c.Env {
		if variable.Name == cluster.IMDSDisabledVariable {
			p.IMDSDisabled = variable.Value == "true" // the driver takes no other spelling
			p.SettingsUnknown = p.SettingsUnknown || cluster.IsUnknown(valueOf(variable))
		}
	}
	return p
}

// hidesSetting tells whether an argument may be one that decides the limit, with a value that is not known.
func hidesSetting(argument string) bool {
	flag, value, _ := strings.Cut(argument, "=")
	decides := slices.Contains([]string{cluster.LimitFlag, cluster.ReservedFlag, cluster.SourcesFlag}, flag)
	return cluster.IsUnknown(object.OrUnknown(flag)) || decides && cluster.IsUnknown(object.OrUnknown(value))
}

// TakeCNI lays the settings of a container that runs a CNI over the network's.
// It tells whether the container runs one, and whether that may attach other interfaces than the settings say.
func TakeCNI(network *attach.Network, c corev1.Container) (isCNI, isUnknown bool) {
	switch {
	case runs(c, "amazon-k8s-cni", "aws-node"):
		for _, variable := range c.Env {
			if !helmvalues.TakeVariable(network, variable.Name, valueOf(variable)) {
				isUnknown = true
			}
		}
		return true, isUnknown
	case c.Name == "cilium-agent":
		return true, true // its settings are in a ConfigMap
	case runs(c, "calico/node", "calico-node"):
		// Without a backend it only enforces policies, beside another CNI.
		isCNI = !slices.Contains(c.Env, corev1.EnvVar{Name: "CALICO_NETWORKING_BACKEND", Value: "none"})
	}
	return isCNI, isCNI
}
