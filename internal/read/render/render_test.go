package render_test

import (
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/files"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/render"
)

func TestMain(m *testing.M) {
	render.ServeIfWorker()
	m.Run()
}

const (
	chartFile = "{apiVersion: v2, name: a, version: 1.0.0}"
	object    = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"
)

// newRenderer writes files under a new folder, of which the folder "in" is the checked one. It returns that.
func newRenderer(t *testing.T, inputs map[string]string) (*render.Renderer, string) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	for name, text := range inputs {
		path := filepath.Join(top, name)
		if err == nil {
			err = os.MkdirAll(filepath.Dir(path), 0o700)
		}
		if target, isLink := strings.CutPrefix(text, "-> "); err == nil && isLink {
			err = os.Symlink(target, path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(text), 0o700)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	dir := filepath.Join(top, "in")
	r := &render.Renderer{Folders: files.New(dir)}
	t.Cleanup(r.Close)
	return r, dir
}

// build builds a folder as what it is.
func build(r *render.Renderer, dir string) ([]render.Object, error) {
	if r.Kustomization(dir) != nil {
		return r.Build(render.Overlay{Resources: []string{dir}})
	}
	objects, _, err := r.Render(render.Chart{Dir: dir, Release: "a", Namespace: "default"})
	return objects, err
}

func TestATemplateThatRunsAwayEnds(t *testing.T) {
	for name, test := range map[string]struct {
		template, want string
		limit          time.Duration
	}{
		"a loop":    {"{{ range 2000000000 }}{{ range 2000000000 }}{{ end }}{{ end }}", "more processor time than the limit of 100ms", 100 * time.Millisecond},
		"memory":    {`{{ $a := repeat 600000000 "x" }}{{ $b := repeat 600000000 "y" }}{{ range 2000000000 }}{{ end }}{{ $a }}{{ $b }}`, "the limit of 1024 MiB", time.Minute},
		"output":    {`{{ repeat 40000000 "x" }}`, "more than the limit of 32 MiB", time.Minute},
		"recursion": {`{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}`, "a/templates/a.yaml", time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			r, dir := newRenderer(t, map[string]string{
				"in/a/Chart.yaml": chartFile, "in/a/templates/a.yaml": test.template,
				"in/b/Chart.yaml": chartFile, "in/b/templates/a.yaml": object,
			})
			r.CPULimit = test.limit
			if _, err := build(r, filepath.Join(dir, "a")); err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("want %q, got %v", test.want, err)
			}
			if r.Err() != nil {
				t.Errorf("the input's fault is put down to the machine: %v", r.Err())
			}
			r.CPULimit = time.Minute
			if objects, err := build(r, filepath.Join(dir, "b")); err != nil || len(objects) != 1 {
				t.Errorf("the next chart gives %v, %v", objects, err)
			}
		})
	}
}

func TestAChartRendersTheSameEachTime(t *testing.T) {
	template := "kind: ConfigMap\ndata:\n{{ $ca := genCA `a` 1 }}{{ $all := dict `a` 1 `b` 2 `c` 3 `d` 4 `e` 5 `f` 6 `g` 7 `h` 8 `i` 9 }}"
	for _, call := range []string{
		"randAlpha 9", "randAlphaNum 9", "randAscii 9", "randNumeric 9", "randBytes 9", "randInt 0 99999", "uuidv4", "now",
		"shuffle `abcdefghi`", "bcrypt `a`", "htpasswd `a` `b`", "encryptAES `a` `b`", "keys $all", "values $all", "$ca.Cert",
		"genSignedCert `a` nil nil 1 $ca", "genSelfSignedCert `a` nil nil 1", "genCAWithKey `a` 1 (genPrivateKey `ecdsa`)",
		"buildCustomCert (b64enc $ca.Cert) (b64enc $ca.Key)",
	} {
		template += "\n- {{ " + call + " | toString | b64enc | quote }}"
	}
	r, dir := newRenderer(t, map[string]string{"in/Chart.yaml": chartFile, "in/templates/a.yaml": template})
	first, err := build(r, dir)
	r.Close()
	second, _ := build(r, dir)
	if diff := cmp.Diff(first, second); err != nil || len(first) != 1 || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestNothingOutsideIsRead(t *testing.T) {
	for name, inputs := range map[string]map[string]string{
		"a resource":         {"in/kustomization.yaml": "resources: [../out/a.yaml]"},
		"a base":             {"in/kustomization.yaml": "resources: [../out]"},
		"a linked resource":  {"in/kustomization.yaml": "resources: [a.yaml]", "in/a.yaml": "-> ../out/a.yaml"},
		"a generator's file": {"in/kustomization.yaml": "configMapGenerator: [{name: a, files: [../out/a.yaml]}]"},
		"a linked template":  {"in/Chart.yaml": chartFile, "in/templates/a.yaml": "-> ../../out/a.yaml"},
		"linked templates":   {"in/Chart.yaml": chartFile, "in/templates": "-> ../out/templates"},
		"a chart's file":     {"in/Chart.yaml": chartFile, "in/templates/a.yaml": `{{ .Files.Get "../out/a.yaml" }}`},
		"a dependency":       {"in/Chart.yaml": "{apiVersion: v2, name: b, version: 1.0.0, dependencies: [{name: a, repository: 'file://../out'}]}"},
	} {
		t.Run(name, func(t *testing.T) {
			inputs["out/a.yaml"], inputs["out/templates/a.yaml"] = object, object
			inputs["out/kustomization.yaml"], inputs["out/Chart.yaml"] = "resources: [a.yaml]", chartFile
			r, dir := newRenderer(t, inputs)
			if objects, _ := build(r, dir); len(objects) > 0 {
				t.Errorf("it read %s", objects[0].File)
			}
			// The same files do give an object once their folder is checked too. Helm itself never leaves the chart.
			wider := &render.Renderer{Folders: files.New(filepath.Dir(dir))}
			defer wider.Close()
			if objects, err := build(wider, dir); len(objects) == 0 && name != "a chart's file" {
				t.Errorf("the test proves nothing: %v", err)
			}
		})
	}
}

func listing(t *testing.T, dir string) []string {
	var lines []string
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			lines = append(lines, path+" "+info.ModTime().String())
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return lines
}

func TestNothingIsFetchedRunOrWritten(t *testing.T) {
	var connections atomic.Int32
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ConnState = func(net.Conn, http.ConnState) { connections.Add(1) }
	server.Start()
	defer server.Close()
	const program = "#!/bin/sh\n: > \"$0.ran\"\n"
	const function = "apiVersion: a/v1\nkind: A\nmetadata:\n  name: a\n  annotations: {config.kubernetes.io/function: 'exec: {path: ../bin/git}'}"
	inputs := map[string]string{
		"resource/kustomization.yaml": "resources: [URL/a.yaml]",
		"base/kustomization.yaml":     "resources: [URL/a/b.git//c]",
		"patch/kustomization.yaml":    "patches: [{path: URL/a.yaml}]",
		"file/kustomization.yaml":     "configMapGenerator: [{name: a, files: [a=URL/a.yaml]}]",
		"plugins/kustomization.yaml":  "transformers: [URL/a/b.git//c]",
		"function/kustomization.yaml": "generators: [a.yaml]",
		"helm/kustomization.yaml":     "helmCharts: [{name: a, repo: URL}]",
		"chart/Chart.yaml":            "{apiVersion: v2, name: a, version: 1.0.0, dependencies: [{name: b, repository: URL}]}",
	}
	files := map[string]string{
		"in/bin/git": program, "in/bin/helm": program, "in/function/a.yaml": function,
		"in/chart/values.schema.json": `{"$ref": "` + server.URL + `/a.json"}`,
		"in/chart/templates/a.yaml":   `# {{ lookup "v1" "Secret" "" "" }} {{ getHostByName "localhost" }}`,
	}
	for name, text := range inputs {
		files["in/"+name] = strings.ReplaceAll(text, "URL", server.URL)
	}
	r, dir := newRenderer(t, files)
	for _, variable := range []string{"HOME", "TMPDIR"} {
		t.Setenv(variable, dir)
	}
	t.Setenv("PATH", filepath.Join(dir, "bin"))
	before := listing(t, filepath.Dir(dir))
	for name := range inputs {
		if objects, _ := build(r, filepath.Join(dir, filepath.Dir(name))); len(objects) > 0 {
			t.Errorf("%s gives an object", name)
		}
	}
	if diff := cmp.Diff(before, listing(t, filepath.Dir(dir))); diff != "" {
		t.Errorf("files changed:\n%s", diff)
	}
	if connections.Load() > 0 {
		t.Error("the server was called")
	}
}

func TestACopyThatDoesNotServeStartsNoOther(t *testing.T) {
	t.Setenv("EBSK8S_RENDERER", "1")
	r, dir := newRenderer(t, map[string]string{"in/Chart.yaml": chartFile})
	if _, err := build(r, dir); err == nil || !strings.Contains(err.Error(), "ServeIfWorker") || r.Err() == nil {
		t.Errorf("got %v", err)
	}
}
