package gitops

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/files"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/kube"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/render"
)

// follow returns what an entry point deploys from a repository that has one more file, in the folder app.
func follow(t *testing.T, entry, name, text string) cluster.Cluster {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.Mkdir("app", 0o700); err != nil {
		t.Fatal(err)
	}
	for path, content := range map[string]string{"entry.yaml": entry, filepath.Join("app", name): text} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var set kube.Set
	set.Salvage(cluster.Place{File: "entry.yaml"}, entry)
	reader := &Reader{Renderer: &render.Renderer{Folders: files.New(".")}}
	tree := reader.NewTree(files.Real("entry.yaml"), set)
	tree.Follow()
	parts, err := tree.Set.Parts()
	if err != nil {
		t.Fatal(err)
	}
	var all cluster.Cluster
	for _, part := range parts {
		all.Add(part)
	}
	return all
}

const (
	anApplication  = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: a}\n"
	aKustomization = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: a}\n"
)

func TestWhatIsNotFollowedIsNamed(t *testing.T) {
	for name, test := range map[string]struct{ entry, want string }{
		"Jsonnet under Argo CD":    {anApplication + "spec: {source: {path: app}}", "leads to Jsonnet"},
		"Jsonnet that is excluded": {anApplication + "spec: {source: {path: app, directory: {exclude: '*.jsonnet'}}}", ""},
		"Jsonnet under Flux":       {aKustomization + "spec: {path: app}", ""},
		"a hydrator's source":      {anApplication + "spec: {sourceHydrator: {drySource: {path: far}}}", "leads to far"},
	} {
		t.Run(name, func(t *testing.T) {
			c := follow(t, test.entry, "main.jsonnet", "import 'all.libsonnet'")
			var reasons string
			for _, gap := range c.Gaps {
				reasons += gap.Reason
			}
			if !strings.Contains(reasons, test.want) || c.MayLack(gap.Driver) != (test.want != "") {
				t.Errorf("want %q, got %q, which may hide the driver: %t", test.want, reasons, c.MayLack(gap.Driver))
			}
		})
	}
}

func TestAnEncryptedConfigMapSettlesNoVariable(t *testing.T) {
	c := follow(t, aKustomization+`spec: {path: app, postBuild: {substituteFrom: [{kind: ConfigMap, name: a}]}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {TYPE: "ENC[AES256_GCM,data:AA==]"}, sops: {version: 3.9.0}}`,
		"class.yaml", `{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: a}, parameters: {type: "${TYPE}"}}`)
	if len(c.Classes) != 1 || !cluster.IsUnknown(c.Classes[0].Parameter("type")) {
		t.Errorf("got %+v", c.Classes)
	}
}

func TestAHelmReleaseWithOneValuesFile(t *testing.T) {
	c := follow(t, `{apiVersion: helm.toolkit.fluxcd.io/v2beta1, kind: HelmRelease, metadata: {name: a},
spec: {chart: {spec: {chart: aws-ebs-csi-driver, valuesFile: app/prod.yaml}}}}`, "prod.yaml", "node: {volumeAttachLimit: 40}")
	if len(c.Drivers) != 1 || len(c.Drivers[0].Values) != 1 {
		t.Fatalf("got %+v", c.Drivers)
	}
	if limit := c.Drivers[0].Values[0].Root.TextAt("node", "volumeAttachLimit"); limit != "40" {
		t.Errorf("the limit is %q", limit)
	}
}
