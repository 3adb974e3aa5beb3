//go:build e2e

package controlplane

import (
	"encoding/json"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/chart"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// Each tool's test runs on its example, and on a configuration in testdata with the kinds of pool that the example lacks.
func eachConfiguration(t *testing.T, tool string, test func(t *testing.T, w *harness.Workspace, manifest string)) {
	for name, folder := range map[string]string{"example": filepath.Join(harness.Root(), "examples"), "variety": "testdata"} {
		t.Run(name, func(t *testing.T) {
			w := harness.NewWorkspace(t).Copy(filepath.Join(folder, tool))
			if outcome := w.Apply(); len(outcome.Diagnostics) > 0 {
				t.Errorf("the apply should be silent:\n%s", outcome)
			}
			manifest := string(w.Run("output", "-raw", "manifest"))
			test(t, w.Write("manifest.yaml", manifest), manifest)
		})
	}
}

func TestEksctlOutputPassesItsSchema(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile(harness.Upstream(t, "eksctl-v1alpha5.schema.json"))
	must(t, err)
	command := buildCommand(t)
	eachConfiguration(t, "eksctl", func(t *testing.T, w *harness.Workspace, manifest string) {
		must(t, schema.Validate(map[string]any(documents(t, manifest)[0])))
		if schema.Validate(map[string]any(documents(t, strings.ReplaceAll(manifest, "minSize", "minimumSize"))[0])) == nil {
			t.Error("the schema lets a misspelled field pass")
		}
		command.findsNothing(t, w, "--autoscaler-version=1.33.0")
	})
}

func TestKopsOutputIsAcceptedUnderItsCRDs(t *testing.T) {
	s, command := newStage(t), buildCommand(t)
	s.define("kops.k8s.io_clusters.yaml", "kops.k8s.io_instancegroups.yaml")
	paths := map[string]string{
		"Cluster":       "/apis/kops.k8s.io/v1alpha2/namespaces/" + s.namespace + "/clusters",
		"InstanceGroup": "/apis/kops.k8s.io/v1alpha2/namespaces/" + s.namespace + "/instancegroups",
	}
	eachConfiguration(t, "kops", func(t *testing.T, w *harness.Workspace, manifest string) {
		acceptedStrictly(t, manifest, paths)
		command.findsNothing(t, w, "--kops-version=1.34.0", "--autoscaler-version=1.34.0")
	})
}

func TestKarpenterOutputIsAcceptedUnderItsCRDs(t *testing.T) {
	s, command := newStage(t), buildCommand(t)
	s.define("karpenter.sh_nodepools.yaml", "karpenter.k8s.aws_ec2nodeclasses.yaml")
	paths := map[string]string{"NodePool": "/apis/karpenter.sh/v1/nodepools", "EC2NodeClass": "/apis/karpenter.k8s.aws/v1/ec2nodeclasses"}
	eachConfiguration(t, "karpenter", func(t *testing.T, w *harness.Workspace, manifest string) {
		acceptedStrictly(t, manifest, paths)
		var addon map[string]string
		w.Output("addon", &addon)
		w.Write("values.json", addon["configuration_values"])
		command.findsNothing(t, w, "--values=values.json", "--addon-version="+addon["addon_version"],
			"--kubernetes-version=1.33", "--karpenter-version=1.14.0")
	})
}

func documents(t *testing.T, manifest string) []chart.Values {
	t.Helper()
	roots, err := value.Parse(manifest)
	must(t, err)
	objects := make([]chart.Values, len(roots))
	for i, root := range roots {
		objects[i] = root.Plain().(map[string]any)
	}
	return objects
}

// define installs CustomResourceDefinitions, and waits until they are served.
func (s *stage) define(files ...string) {
	const path = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
	established := regexp.MustCompile(`"type":"Established","status":"True"`)
	for _, file := range files {
		definition := documents(s.t, harness.ReadFile(s.t, harness.Upstream(s.t, "crds/"+file)))[0]
		// A group under k8s.io must state its standing. kOps' files leave that out.
		definition.Set("unapproved, for a test", "metadata", "annotations", "api-approved.kubernetes.io")
		s.create(path, definition)
		own := path + "/" + definition.Text("metadata", "name")
		s.t.Cleanup(func() { send(s.t, http.MethodDelete, own, nil) })
		await(s.t, file, func() bool { return established.Match(send(s.t, http.MethodGet, own, nil)) })
	}
}

// acceptedStrictly wants an object of every kind in paths, and that each is refused once it has a misspelled field.
func acceptedStrictly(t *testing.T, manifest string, paths map[string]string) {
	t.Helper()
	kinds := map[string]bool{}
	for _, object := range documents(t, manifest) {
		kinds[object.Text("kind")] = true
		path := paths[object.Text("kind")] + "?dryRun=All&fieldValidation=Strict"
		send(t, http.MethodPost, path, object)
		object.Set(1, "spec", "minimumSize")
		if _, err := plane.Request(http.MethodPost, path, object); err == nil || !strings.Contains(err.Error(), `unknown field "spec.minimumSize"`) {
			t.Errorf("a misspelled field in a %s gives %v", object.Text("kind"), err)
		}
	}
	if len(kinds) != len(paths) {
		t.Errorf("the manifest holds only %v", kinds)
	}
}

// command is the path of a built ebsk8s.
type command string

func buildCommand(t *testing.T) command {
	path := filepath.Join(t.TempDir(), "ebsk8s")
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-o", path, filepath.Join(harness.Root(), "cmd", "ebsk8s")).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return command(path)
}

func (c command) findsNothing(t *testing.T, w *harness.Workspace, flags ...string) {
	t.Helper()
	check := exec.CommandContext(t.Context(), string(c), append([]string{"check", "--strict", "--format=json", "manifest.yaml"}, flags...)...)
	check.Dir, check.Stderr = w.Dir, t.Output()
	output, err := check.Output()
	var report struct{ Findings []json.RawMessage }
	if err != nil || json.Unmarshal(output, &report) != nil || len(report.Findings) > 0 {
		t.Errorf("ebsk8s check: %v\n%s", err, output)
	}
}
