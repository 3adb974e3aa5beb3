package chart

import (
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// TermsPath leads from a DaemonSet's values to the terms that a node must match.
var TermsPath = []string{
	"affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms",
}

func (r *renderer) renderPlugins() {
	node := r.values.Map("node")
	r.PluginsUnknown = r.values.isUnknown("node") || r.values.isUnknown(EntriesKey) || r.values.isUnknown(a1Key)
	r.addTwins(NodeName, []string{"node"}, node, r.user.Map("node"))
	if !release.ChartHasEntries.In(r.chart) {
		return
	}
	entries := r.user.Map(EntriesKey)
	for _, name := range entries.Keys() {
		if entries[name] == nil {
			continue
		}
		if cluster.IsUnknown(name) || entries.isUnknown(name) {
			r.PluginsUnknown = true
			continue
		}
		path := []string{EntriesKey, name}
		app := NodeName + "-" + name
		r.addTwins(app, path, Inherit(r.driver, node, entries.Map(name)), entries.Map(name))
		if len(validation.IsDNS1123Subdomain(app))+len(validation.IsValidLabelValue(app)) > 0 {
			r.reject(path, "makes a DaemonSet name that the API server rejects", fmt.Sprintf(
				"Its nodes would be left without a plugin. "+
					"Use at most %d lower-case letters, digits, hyphens and dots.",
				validation.LabelValueMaxLength-len(NodeName+"-")))
		}
	}
	if release.ChartExcludesA1.In(r.chart) && r.values.On(a1Key) {
		entry := Values{}
		exclusion := NotIn(cluster.ComputeTypeLabel, foreignNodes(r.chart)...)
		entry.Set(requiring(exclusion, In(corev1.LabelInstanceTypeStable, a1Types...)), "affinity")
		r.add(NodeName+A1Suffix, "linux", []string{"node"}, Inherit(r.driver, node, entry), nil)
	}
}

func (r *renderer) addTwins(name string, path []string, node, own Values) {
	r.PluginsUnknown = r.PluginsUnknown || node.isUnknown("enableLinux") || node.isUnknown("enableWindows")
	if node.On("enableLinux") || !release.ChartCanDisableLinux.In(r.chart) {
		r.add(name, "linux", path, node, own)
	}
	if node.On("enableWindows") {
		r.add(name, "windows", path, node, own)
	}
}

// settingKeys are those of a DaemonSet that decide its limit, but for its variables.
var settingKeys = []string{
	LimitKey, ReservedKey, "additionalArgs", "hostNetwork", "windowsHostProcess", "metadataSources", "legacyXFS",
}

func takeVariables(plugin *cluster.Plugin, node Values) {
	plugin.SettingsUnknown = plugin.SettingsUnknown || node.isUnknown("env")
	for _, item := range node.List("env") {
		fields, _ := item.(map[string]any)
		if variable := Values(fields); variable.Text("name") == cluster.IMDSDisabledVariable {
			plugin.IMDSDisabled = variable.Text("value") == "true" // the driver takes no other spelling
			plugin.SettingsUnknown = plugin.SettingsUnknown || variable.isUnknown("value") || variable.On("valueFrom")
		}
	}
}

func (r *renderer) add(app, os string, path []string, node, own Values) {
	plugin := cluster.Plugin{
		Name: app, Path: path, OS: os, Labels: r.podLabels(app, node), Pod: r.pod(node, own, path, os),
		Limit: r.flag(node, path, LimitKey), LegacyXFS: node.On("legacyXFS"),
		SettingsUnknown: slices.ContainsFunc(settingKeys, func(key string) bool { return node.holdsUnknown(key) }),
	}
	if release.ChartPassesMetadataSources.In(r.chart) {
		plugin.MetadataSources = node.Text("metadataSources")
	}
	takeVariables(&plugin, node)
	plugin.Pod.Tolerations = r.nodeTolerations(node, plugin.Pod.Tolerations, os)
	if os == "windows" {
		plugin.Name += "-windows"
		plugin.Pod.HostNetwork = node.On("windowsHostProcess")
		if release.ChartPassesWindowsReserved.In(r.chart) {
			plugin.Reserved = r.flag(node, path, ReservedKey)
		}
	} else {
		plugin.Pod.HostNetwork = node.On("hostNetwork")
		if release.ChartPassesReserved.In(r.chart) {
			plugin.Reserved = r.flag(node, path, ReservedKey)
			plugin.TakeArguments(Arguments(node))
		}
	}
	if slices.ContainsFunc(r.Plugins, func(other cluster.Plugin) bool { return other.Name == plugin.Name }) {
		r.Unparseable = true
		r.reject(path, "makes a second DaemonSet named "+plugin.Name,
			"Every DaemonSet has a twin whose name ends in -windows. Rename the entry.")
	}
	r.Plugins = append(r.Plugins, plugin)
}

// flag reads a number that the template passes on unless it is 0.
func (r *renderer) flag(node Values, path []string, key string) *int {
	if !node.On(key) || node.isUnknown(key) {
		return nil
	}
	// Helm holds numbers as floats, and prints a million as 1e+06.
	const printedWithExponent = 1_000_000
	number, err := strconv.Atoi(node.Text(key))
	if err != nil || number >= printedWithExponent {
		r.Unparseable = true
		at := append(slices.Clone(path), key)
		r.reject(at, "must be a whole number below a million", "The plugin would not start.")
		return nil
	}
	return &number
}

// Arguments returns additionalArgs, each flag that we read joined with its value as --flag=value.
func Arguments(component Values) []string {
	var arguments []string
	for _, item := range component.List("additionalArgs") {
		arguments = append(arguments, fmt.Sprint(item))
	}
	return cluster.JoinFlags(arguments)
}

func (r *renderer) nodeTolerations(node Values, own []corev1.Toleration, os string) []corev1.Toleration {
	switch {
	case node.isUnknown("tolerateAllTaints"):
		return append(own, tolerateUnknown)
	case node.On("tolerateAllTaints"):
		return []corev1.Toleration{tolerateAll}
	case !release.ChartHasNodeTolerations.In(r.chart):
		return append([]corev1.Toleration{tolerateCritical, tolerateBriefly}, own...)
	case release.ChartToleratesDisruption.In(r.chart):
		return append(own, tolerateKey(cluster.StartupTaintKey), tolerateKey("ToBeDeletedByClusterAutoscaler"),
			tolerateKey("karpenter.sh/disrupted"), tolerateKey("karpenter.sh/disruption"))
	case release.ChartToleratesStartupTaint.In(r.chart) && os == "linux":
		return append(own, tolerateKey(cluster.StartupTaintKey))
	}
	return own
}
