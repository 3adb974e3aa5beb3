package config

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// load reads a configuration in a checkout that has these empty files.
func load(t *testing.T, text string, others ...string) (*File, error) {
	t.Chdir(t.TempDir())
	for _, path := range append(others, ".git/HEAD") {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(Names[0], []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load("", []string{"."})
}

// flags fills settings as the command line does, from pairs of a flag and its value.
func flags(t *testing.T, pairs ...string) Settings {
	var s Settings
	for pair := range slices.Chunk(pairs, 2) {
		option, _ := lookup(s.Options(), pair[0])
		if err := option.Set(Given{Name: "--" + pair[0], Text: pair[1]}); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func TestLayers(t *testing.T) {
	f, err := load(t, `
vars: {a: 1}
var_files: top.tfvars
values: top.yaml
addon_version: 1.60.0
kubernetes_version: "1.31"
partial: true
ipv6: true
rules: {group-spans-zones: off, xfs-old-kernel: off}
instance_types: {z9.large: {attachment_kind: dedicated, slots: 9}}
clusters:
  prod:
    paths: prod
    values: prod.yaml
    kubernetes_version: "1.33"
    rules: {xfs-old-kernel: error}
    instance_types: {z9.large: {slots: 12}}
`, "top.tfvars", "top.yaml", "prod.yaml", "prod/a.yaml")
	if err != nil {
		t.Fatal(err)
	}
	given := flags(t, "chart-version", "2.61.0", "partial", "false", "values", "flag.yaml", "var", "a=2")
	jobs, err := f.Jobs(nil, "prod", given)
	if err != nil {
		t.Fatal(err)
	}
	request, err := jobs[0].Settings.Request()
	if err != nil {
		t.Fatal(err)
	}
	stated, levels := request.Settings, jobs[0].Settings.Levels
	row, _ := request.Catalog.Lookup("z9.large")
	for want, got := range map[string]any{
		"[top.yaml prod.yaml flag.yaml]":                               request.ValuesPaths,
		"[{top.tfvars true false} {a=1 false true} {a=2 false false}]": request.Variables,
		"[false true]":         []bool{stated.AddonVersion.Known(), stated.ChartVersion.Known()},
		"[false true] network": fmt.Sprint([]bool{stated.Partial, IsOn(stated.Network.IPv6)}, " network"),
		"1.33":                 stated.Versions.Kubernetes,
		"[off error]":          []cluster.Level{levels["group-spans-zones"], levels["xfs-old-kernel"]},
		"12":                   row.Slots,
	} {
		if fmt.Sprint(got) != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
	if f.Settings.Levels["xfs-old-kernel"] != cluster.Off {
		t.Error("a cluster's level has changed the file's")
	}
}

func TestTheCommandLinesGateWins(t *testing.T) {
	f, err := load(t, "strict: true\nverbose: true\nformat: json\nbaseline: b.json")
	if err != nil {
		t.Fatal(err)
	}
	got := Gate{Strict: new(false), Format: "text"}.Over(f.Gate)
	if IsOn(got.Strict) || !IsOn(got.Verbose) || IsOn(got.AllowEmpty) || got.Format != "text" || *got.Baseline != "b.json" {
		t.Errorf("got %+v", got)
	}
}

func TestAFaultIsAtItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"\nmax_enis: 0": ":2: max_enis: it must be a whole number",
		"clusters:\n  a:\n    paths: .\n    cni: calico": ":4: cni: it must be",
		"chart_version: 2.60.0\naddon-version: 1.60.0":   ":2: addon-version: give the add-on's version or the chart's",
		"instance_types:\n  z9.large: {slots: 9}":        ":2: instance_types: ",
		"rules:\n  xfs-old-kernel: off\n  xfs: off":      ":3: rules: There is no rule",
		"aws: true": ":1: aws cannot be set in a file",
	} {
		f, err := load(t, text)
		if err == nil {
			_, err = f.Settings.Request()
		}
		if err == nil || !strings.HasPrefix(err.Error(), Names[0]+want) {
			t.Errorf("%q gives %v", text, err)
		}
	}
	_, err := flags(t, "instance-type", "z9.large,slots=9").Request()
	if err == nil || !strings.HasPrefix(err.Error(), "--instance-type: ") {
		t.Errorf("the flag gives %v", err)
	}
}

func TestJobs(t *testing.T) {
	f, err := load(t, "clusters: {a: {paths: [tf, k8s/a]}, b: {paths: [tf, k8s/b]}}",
		"tf/main.tf", "k8s/a/x.yaml", "k8s/b/x.yaml", "other/x.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for paths, want := range map[string]string{
		".":            "a[tf k8s/a] b[tf k8s/b] [.]",
		"k8s/b":        "b[tf k8s/b] [k8s/b]",
		"k8s/b/x.yaml": "b[k8s/b/x.yaml]",
		"- k8s/a":      "a[- k8s/a]",
		"other":        "[other]",
		"-":            "[-]",
		"tf/main.tf":   "",
	} {
		jobs, err := f.Jobs(strings.Fields(paths), "", Settings{})
		var got []string
		for _, job := range jobs {
			name := ""
			if job.Cluster != nil {
				name = job.Cluster.Name
			}
			got = append(got, filepath.ToSlash(fmt.Sprint(name, job.Paths)))
		}
		if strings.Join(got, " ") != want || (err != nil) != (want == "") {
			t.Errorf("%s gives %v, %v", paths, got, err)
		}
	}
}
