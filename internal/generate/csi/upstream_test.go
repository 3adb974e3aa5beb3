package csi_test

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/santhosh-tekuri/jsonschema/v6"
	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/chart"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate/csi"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// Where a user's key is too new for a release, the schema must fail exactly when the model says so.
func TestValuesPassUpstreamsSchemas(t *testing.T) {
	files, _ := filepath.Glob(harness.Upstream(t, "eks-addon/*.json"))
	for _, file := range append(files, harness.Upstream(t, "chart/values-2.64.0.schema.json")) {
		schema, err := jsonschema.NewCompiler().Compile(file)
		if err != nil {
			t.Fatal(err)
		}
		passed := 0
		for seed := range uint64(40) {
			c, options := randomFleet(t, seed)
			if c.Drivers[0].Installer = cluster.Chart; strings.Contains(file, "eksbuild") {
				c.Drivers[0].Installer, c.Drivers[0].Version = cluster.Addon, release.Must(strings.TrimSuffix(filepath.Base(file), ".json"))
			}
			if seed < uint64(len(csi.Strategies)) {
				c.Drivers[0].Values, options.Strategy = nil, csi.Strategies[seed]
			}
			if _, err := csi.Generate(c, catalog.Embedded(), options); err != nil && strings.Contains(err.Error(), "limit_strategy") {
				continue
			}
			result, rendered := generate(t, c, options)
			values, _ := jsonschema.UnmarshalJSON(strings.NewReader(result.Values))
			rejected := slices.ContainsFunc(rendered.Diagnostics, isRejection)
			if err := schema.Validate(values); (err != nil) != rejected || seed < uint64(len(csi.Strategies)) && rejected {
				t.Errorf("%s, seed %d: the schema says %v, the model %+v", filepath.Base(file), seed, err, rendered.Diagnostics)
			} else if !rejected {
				passed++
			}
		}
		if passed == 0 {
			t.Errorf("nothing passed %s", file)
		}
	}
}

// placed is what decides where a DaemonSet runs, and with which limit.
type placed struct {
	Selector        map[string]string
	Affinity        *corev1.Affinity
	Tolerations     []corev1.Toleration
	Limit, Reserved *int
}

func TestHelmRendersWhatTheModelSays(t *testing.T) {
	folder := harness.Folder(t, "EBSK8S_CHART")
	rendered := 0
	for seed := range uint64(25) {
		c, options := randomFleet(t, seed)
		c.Drivers[0].Installer, c.Drivers[0].Version = cluster.Chart, chartIn(t, folder).Version
		if _, err := csi.Generate(c, catalog.Embedded(), options); err != nil && strings.Contains(err.Error(), "limit_strategy") {
			continue
		}
		result, model := generate(t, c, options)
		want := map[string]placed{}
		for _, set := range model.Plugins {
			want[set.Name] = placed{set.Pod.NodeSelector, set.Pod.Affinity, set.Pod.Tolerations, set.Limit, set.Reserved}
		}
		if diff := cmp.Diff(want, helmTemplate(t, folder, result.Values), cmpopts.EquateEmpty()); diff != "" {
			t.Fatalf("seed %d: %s\n%s", seed, result.Values, diff)
		}
		rendered++
	}
	if rendered == 0 {
		t.Error("this chart takes none of the strategies")
	}
}

func TestTheRealChartGivesEveryNodeOnePluginUnderCompact(t *testing.T) {
	folder := harness.Folder(t, "EBSK8S_CHART")
	for disks := 1; disks <= 2; disks++ {
		pool := widePool(disks)
		result, _ := generate(t, clusterOf(t, chartIn(t, folder), nil, pool), csi.Options{Strategy: csi.Compact})
		var rendered chart.Rendered
		for name, set := range helmTemplate(t, folder, result.Values) {
			rendered.Plugins = append(rendered.Plugins, cluster.Plugin{
				Name: name, Limit: set.Limit, Reserved: set.Reserved,
				Pod: corev1.PodSpec{NodeSelector: set.Selector, Affinity: set.Affinity, Tolerations: set.Tolerations},
			})
		}
		wantOneSafePluginEach(t, pool, rendered)
	}
}

func chartIn(t *testing.T, folder string) cluster.Driver {
	t.Helper()
	description, err := value.Parse(harness.ReadFile(t, filepath.Join(folder, "Chart.yaml")))
	if err != nil {
		t.Fatal(err)
	}
	return cluster.Driver{Installer: cluster.Chart, Version: release.Must(description[0].TextAt("version"))}
}

func helmTemplate(t *testing.T, folder, values string) map[string]placed {
	t.Helper()
	sets := map[string]placed{}
	for _, set := range harness.DaemonSetsOfChart(t, folder, values) {
		pod := set.Spec.Template.Spec
		flag := func(name string) (last *int) {
			for _, argument := range pod.Containers[0].Args {
				if number, err := strconv.Atoi(strings.TrimPrefix(argument, name+"=")); err == nil {
					last = &number
				}
			}
			return last
		}
		sets[set.Name] = placed{pod.NodeSelector, pod.Affinity, pod.Tolerations, flag(cluster.LimitFlag), flag(cluster.ReservedFlag)}
	}
	return sets
}
