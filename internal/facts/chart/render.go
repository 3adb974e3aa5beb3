// Package chart models what the EBS CSI driver's Helm chart, and the EKS add-on built from it, make of their values.
package chart

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// Names that the chart gives its objects, labels and keys.
const (
	Namespace      = "kube-system"
	ControllerName = "ebs-csi-controller"
	NodeName       = "ebs-csi-node"
	A1Suffix       = "-a1compat"
	AppLabel       = "app"
	NameLabel      = "app.kubernetes.io/name"

	EntriesKey  = "additionalDaemonSets"
	LimitKey    = "volumeAttachLimit"
	ReservedKey = "reservedVolumeAttachments"
	a1Key       = "a1CompatibilityDaemonSet"
	refreshKey  = "nodeAllocatableUpdatePeriodSeconds"
)

// Rendered is what the chart makes of an installation's values.
type Rendered struct {
	cluster.Deployed
	// Diagnostics are those of the rules values-invalid and values-ignored, and Gaps what they cannot judge.
	Diagnostics []finding.Finding
	Gaps        []cluster.Gap
	// NearMisses holds the unknown keys for which only one other can have been meant.
	NearMisses []cluster.Misspelling
	// Unparseable is set when some values have a shape from which placement cannot be read.
	Unparseable bool
}

type renderer struct {
	Rendered
	driver cluster.Driver
	chart  release.Version
	// user holds the user's values, and values the same over the chart's defaults.
	user, values Values
	// rejected holds the paths of the keys that have been rejected.
	rejected [][]string
}

// Render models an add-on or a Helm release. While a whole document of its values is unknown,
// it reports only the keys that the release lacks, which no other document would fix.
func Render(driver cluster.Driver) Rendered {
	if !driver.ValuesUnknown {
		return RenderValues(driver, UserValues(driver))
	}
	r := newRenderer(driver, UserValues(driver))
	r.checkKeys(r.user, nil, "")
	r.PluginsUnknown, r.ControllerUnknown, r.ClassesUnknown = true, true, true
	return r.Rendered
}

// RenderValues is Render with other values in place of the driver's.
func RenderValues(driver cluster.Driver, user Values) Rendered {
	r := newRenderer(driver, user)
	r.checkKeys(r.user, nil, "")
	r.renderPlugins()
	r.renderController()
	r.renderClasses()
	r.findIgnored()
	r.noteUnknown()
	return r.Rendered
}

func newRenderer(driver cluster.Driver, user Values) *renderer {
	r := &renderer{driver: driver, chart: driver.ChartVersion(), user: user, values: Effective(driver, user)}
	r.Version = driver.Installed()
	if driver.Installer == cluster.Chart {
		tag, _ := release.Parse(r.values.Text("image", "tag")) // a tag such as a digest says nothing
		r.Version = cmp.Or(tag.Bare(), release.DriverOfChart(r.chart))
	}
	if r.values.holdsUnknown("image", "tag") {
		r.Version = release.Version{}
	}
	r.RefreshesCount = release.ChartRefreshesCount.In(r.chart) && r.values.On(refreshKey)
	return r
}

// PodName is the value of NameLabel on all of the chart's pods.
func PodName(values Values) string { return cmp.Or(values.Text("nameOverride"), cluster.DriverName) }

func (r *renderer) podLabels(app string, component Values) map[string]string {
	labels := map[string]string{
		AppLabel: app, NameLabel: PodName(r.values), "app.kubernetes.io/component": "csi-driver",
	}
	if r.driver.Installer == cluster.Chart {
		labels["app.kubernetes.io/instance"] = cluster.DriverName // the usual name of the release
	}
	for _, extra := range []Values{r.values.Map("customLabels"), component.Map("podLabels")} {
		for key := range extra {
			labels[key] = extra.Text(key)
		}
	}
	return labels
}

// pod reads what decides the placement of a component. own is the user's part of it, found at path.
func (r *renderer) pod(component, own Values, path []string, os string) corev1.PodSpec {
	var pod corev1.PodSpec
	for _, part := range []struct {
		key    string
		target any
	}{
		{"nodeSelector", &pod.NodeSelector}, {"affinity", &pod.Affinity},
		{"tolerations", &pod.Tolerations}, {"topologySpreadConstraints", &pod.TopologySpreadConstraints},
	} {
		at := append(slices.Clone(path), part.key)
		if !own.On(part.key) && path[0] == EntriesKey {
			at = []string{"node", part.key}
		}
		if component.holdsUnknown(part.key) {
			decodeUnknown(component.At(part.key), part.target)
			continue
		}
		unknownFields, err := decodeStrictly(component.At(part.key), part.target)
		if err != nil {
			r.Unparseable = true
			r.reject(at, "has a shape that the API server rejects",
				"In it "+err.Error()+". Label values must be quoted text.")
			continue
		}
		for _, field := range unknownFields {
			r.ignore(at, "has the unknown field "+field,
				"The API server drops or rejects it. Check its spelling and indentation.")
		}
		if fault := refusal(part.target); fault != "" {
			r.Unparseable = true
			r.reject(at, "is rejected by the API server", fault+".")
		}
	}
	// The user's selector is printed after the template's, so it can replace the operating system.
	selector := map[string]string{corev1.LabelOSStable: os}
	maps.Copy(selector, pod.NodeSelector)
	pod.NodeSelector = selector
	return pod
}

func (r *renderer) renderClasses() {
	r.ClassesUnknown = r.values.holdsUnknown("defaultStorageClass") || r.values.isUnknown("storageClasses")
	if r.values.On("defaultStorageClass", "enabled") && r.Controller != nil && !r.ClassesUnknown {
		r.Classes = append(r.Classes, cluster.Class{
			Name: "ebs-csi-default-sc", Place: r.driver.PlaceOf("defaultStorageClass"),
			Provisioner: cluster.DriverProvisioner, Default: true, WaitsForPod: true,
		})
	}
	var list *value.Node
	for _, file := range r.driver.Values {
		if set := file.Root.At("storageClasses"); set != nil {
			list = set
		}
	}
	for _, item := range r.values.List("storageClasses") {
		fields, _ := item.(map[string]any)
		written := Values(fields)
		if isUnknownClass(written) || isUnknown(item) {
			r.ClassesUnknown = true
			continue
		}
		// The chart writes further keys behind its own, so an item's metadata takes the place of the chart's.
		metadata, atMetadata := written, []string(nil)
		if written.At("metadata") != nil {
			metadata, atMetadata = written.Map("metadata"), []string{"metadata"}
		}
		class := cluster.Class{
			Name: metadata.Text("name"), Place: r.driver.PlaceOf("storageClasses"),
			Provisioner: cluster.DriverProvisioner,
			Default:     cluster.IsDefaultClass(metadata.Map("annotations").texts()),
			WaitsForPod: written.Text("volumeBindingMode") != "Immediate",
			Parameters:  written.Map("parameters").texts(),
		}
		for _, node := range list.Elements() {
			if own := node.At(atMetadata...); own.TextAt("name") == class.Name {
				class.Origins = cluster.ClassOrigins(node, own.At("annotations"))
			}
		}
		if _, err := decodeStrictly(written.At("allowedTopologies"), &class.AllowedTopologies); err != nil {
			r.reject([]string{"storageClasses"}, "has allowedTopologies that the API server rejects",
				"In them "+err.Error()+".")
			continue
		}
		r.Classes = append(r.Classes, class)
	}
}

func (v Values) texts() map[string]string {
	texts := make(map[string]string, len(v))
	for key := range v {
		texts[key] = v.Text(key)
	}
	return texts
}
