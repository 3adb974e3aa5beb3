package chart

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/helmvalues"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// installation reads a version as a chart's if it begins with 2, and else as an add-on's.
func installation(t *testing.T, version, values string) cluster.Driver {
	t.Helper()
	files, err := helmvalues.Read(cluster.Place{File: "values.yaml"}, values)
	if err != nil {
		t.Fatal(err)
	}
	driver := cluster.Driver{Installer: cluster.Addon, Version: release.Must(version), Values: files}
	if strings.HasPrefix(version, "2") {
		driver.Installer = cluster.Chart
	}
	return driver
}

type recordedDaemonSet struct {
	Name, OS        string
	App             string `json:"app_label"`
	NodeSelector    map[string]string
	Terms           []corev1.NodeSelectorTerm `json:"required_node_affinity_terms"`
	Tolerations     []corev1.Toleration
	Limit           *int `json:"volume_attach_limit"`
	Reserved        *int `json:"reserved_volume_attachments"`
	PodAntiAffinity *corev1.PodAntiAffinity
}

type recordedController struct {
	Replicas int
	corev1.PodSpec
}

// testdata/renders.json holds what Helm 3.19 and 4.2 made of each set of values with the real chart.
func TestModelReproducesTheRealChart(t *testing.T) {
	var recorded struct {
		Cases []struct {
			Name       string
			Version    string `json:"chart_version"`
			Values     json.RawMessage
			Error      string
			DaemonSets []recordedDaemonSet
			Controller *recordedController
		}
	}
	if err := json.Unmarshal([]byte(harness.ReadFile(t, "testdata/renders.json")), &recorded); err != nil || len(recorded.Cases) != 32 {
		t.Fatalf("%d cases: %v", len(recorded.Cases), err)
	}
	// Helm renders these, and the API server refuses them.
	refusedLater := []string{"name-windows-collides", "bad-names-still-render"}
	for _, c := range recorded.Cases {
		t.Run(c.Name, func(t *testing.T) {
			rendered := Render(installation(t, c.Version, string(c.Values)))
			rejected := slices.ContainsFunc(rendered.Diagnostics, func(d finding.Finding) bool { return d.Rule == rejects })
			if rejected != (c.Error != "" || slices.Contains(refusedLater, c.Name)) {
				t.Fatalf("problems: %+v; Helm said %q", rendered.Diagnostics, c.Error)
			}
			if c.Controller != nil {
				if diff := cmp.Diff(*c.Controller, recordedController{rendered.Controller.Replicas, rendered.Controller.Pod}, cmpopts.EquateEmpty()); diff != "" {
					t.Error(diff)
				}
			}
			if c.DaemonSets == nil {
				return
			}
			var got []recordedDaemonSet
			for _, set := range rendered.Plugins {
				one := recordedDaemonSet{
					Name: set.Name, OS: set.OS, App: set.Labels[AppLabel], NodeSelector: set.Pod.NodeSelector,
					Terms: schedule.RequiredTerms(set.Pod.Affinity), Tolerations: set.Pod.Tolerations, Limit: set.Limit, Reserved: set.Reserved,
				}
				if set.Pod.Affinity != nil {
					one.PodAntiAffinity = set.Pod.Affinity.PodAntiAffinity
				}
				got = append(got, one)
			}
			byName := cmpopts.SortSlices(func(a, b recordedDaemonSet) bool { return a.Name+a.OS < b.Name+b.OS })
			if diff := cmp.Diff(c.DaemonSets, got, byName, cmpopts.EquateEmpty()); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestImageTagNamesTheDriver(t *testing.T) {
	for values, want := range map[string]string{"": "1.64.0", "image: {tag: v1.50.2-private}": "1.50.2", "image: {tag: latest}": "1.64.0"} {
		if got := Render(installation(t, "2.64.0", values)).Version.String(); got != want {
			t.Errorf("%q: driver %s, want %s", values, got, want)
		}
	}
}

// What the model makes of a value.
const (
	sound    = ""
	rejects  = finding.ValuesInvalid
	ignores  = finding.ValuesIgnored
	unjudged = "not checked"
)

func TestDiagnostics(t *testing.T) {
	const addon, terms = "v1.64.0-eksbuild.1", "node: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: "
	for _, c := range []struct {
		version, values string
		verdict         string
		want            string
	}{
		{addon, "node: {tolerateAllTaints: no, volumeAttachLimit: }", sound, ""},
		{addon, "node: {volumeAttachLimit: '25'}", rejects, "must be a whole number, not text"},
		{"2.30.0", "node: {volumeAttachLimit: '25'}", sound, ""},
		{addon, "node: {volumeAttachLimit: 1000000}", rejects, "below a million"},
		{addon, "node: {tolerations: null}", rejects, "must be a list"},
		{"2.64.0", "node: {tolerations: null}", sound, ""},
		{addon, "node: {loggingFormat: xml}", rejects, "text or json"},
		{addon, "controller: {extraVolumeTags: {cost: 12}}", rejects, "each element must be text"},
		{addon, "sidecars: {snapshoter: {}}", rejects, "Did you mean snapshotter"},
		{addon, "additionalDaemonSets: {a: {VolumeAttachLimit: 3}}", rejects, "Did you mean volumeAttachLimit"},
		{addon, "storageClasses: []", rejects, "Only the Helm chart"},
		{"v1.28.0-eksbuild.1", "node: {hostNetwork: true}", rejects, "add-on 1.29.1 or later"},
		{"v1.70.0-eksbuild.1", "node: {brandNew: true}", unjudged, "newest known"},
		{"2.30.0", "node: {volumeAttachmentLimit: 3}", ignores, "no schema"},
		{"2.30.0", "global: {a: b}\nenabled: true", sound, ""},
		{addon, "node: {nodeSelector: {ebs: true}}", rejects, "quoted text"},
		{addon, terms + "[{matchExpressions: [{key: a, operator: In, values: []}]}]}}}}", rejects, "API server"},
		{addon, terms + "[{matchExpressions: [{key: a, operator: In, values: [m5.*]}]}]}}}}", rejects, "API server"},
		{addon, "node: {affinity: {nodeAfinity: {}}}", ignores, "nodeAfinity"},
		{addon, "controller: {tolerations: [{key: a, effect: NO_SCHEDULE}]}", rejects, "the effect must be NoSchedule"},
		{addon, "node: {tolerations: [{key: a, operator: Exists}]}", ignores, "tolerateAllTaints"},
		{addon, "node: {tolerations: [{operator: Exists, effect: NoExecute, tolerationSeconds: 300}]}", sound, ""},
		{addon, "additionalDaemonSets: {a: {enableWindows: false}}", ignores, "cannot switch off"},
		{addon, "node: {volumeAttachLimit: 9}\nadditionalDaemonSets: {a: {volumeAttachLimit: 0}}", ignores, "cannot switch off"},
	} {
		t.Run(c.values, func(t *testing.T) {
			rendered := Render(installation(t, c.version, c.values))
			var got []string
			for _, d := range rendered.Diagnostics {
				got = append(got, d.Rule+": "+d.Message+" "+d.Fix)
			}
			for _, gap := range rendered.Gaps {
				got = append(got, unjudged+": "+gap.Reason)
			}
			holds := len(got) == 1 && strings.HasPrefix(got[0], c.verdict) && strings.Contains(got[0], c.want)
			if c.verdict == sound {
				holds = len(got) == 0
			}
			if !holds {
				t.Errorf("on %s: got %q, want %s: %q", c.version, got, c.verdict, c.want)
			}
		})
	}
}

func TestAnEndpointIsNoCredential(t *testing.T) {
	for name, want := range map[string]bool{"AWS_EC2_ENDPOINT": false, "AWS_REGION": false, "AWS_ACCESS_KEY_ID": true} {
		documents, err := value.Parse("controller: {env: [{name: " + name + ", value: x}]}")
		if err != nil {
			t.Fatal(err)
		}
		driver := cluster.Driver{Installer: cluster.Chart, Values: []cluster.ValuesFile{{Root: documents[0]}}}
		if got := Render(driver).Controller.HasCredentials; got != want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestAClassMayBeWrittenAsAWholeObject(t *testing.T) {
	const values = `storageClasses: [{kind: StorageClass, metadata: {name: fast, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}}]`
	if classes := Render(installation(t, "2.56.1", values)).Classes; len(classes) != 1 || classes[0].Name != "fast" || !classes[0].Default {
		t.Errorf("got %+v", classes)
	}
}
