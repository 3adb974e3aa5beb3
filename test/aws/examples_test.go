//go:build e2e

package aws_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

const (
	subnetsVariable = `subnets_by_zone = { us-east-1a = ["subnet-0a"], us-east-1b = ["subnet-0b"] }` + "\n"
	roleVariable    = `controller_role_arn = "arn:aws:iam::123456789012:role/ebs"` + "\n"
	moduleSource    = "source  = \"terraform-aws-modules/eks/aws\"\n  version = \"~> 21.0\""
)

func copyFolder(t *testing.T, from, to string) {
	t.Helper()
	if err := os.CopyFS(to, os.DirFS(from)); err != nil {
		t.Fatal(err)
	}
}

func TestDriverCountsExample(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, example("driver-counts"))
	startMoto(t, w, "us-east-1")
	w.Write("terraform.tfvars", subnetsVariable+roleVariable+`cluster_name = "demo"
		node_role_arn = "arn:aws:iam::123456789012:role/node"`)
	quietPlan(t, w)
	plan := examinePlan(t, w)
	plan.wantSound(t, 2)
	plan.wantDriver(t, checkedAddon)
	if got := plan.Versions.Kubernetes.String(); got != "1.34" || plan.Groups[0].HopLimit != 1 {
		t.Errorf("got Kubernetes %q and hop limit %d", got, plan.Groups[0].HopLimit)
	}
}

// The module cannot be downloaded in a test, so these plan with a stand-in. The tests in module_test.go use the real one.
func TestModuleExamples(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"eks-module", "eks-module-pools"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t, example(name))
			startMoto(t, w, "us-east-1")
			copyFolder(t, filepath.Join("testdata", "eks"), filepath.Join(w.Dir, "eks"))
			edit(t, w, moduleSource, `source = "./eks"`)
			w.Write("terraform.tfvars", subnetsVariable+`vpc_id = "vpc-01"`)
			quietPlan(t, w)
			plan := examinePlan(t, w)
			plan.wantSound(t, 4)
			plan.wantDriver(t, checkedAddon)
		})
	}
}

func TestTestingExample(t *testing.T) {
	t.Parallel()
	if output := newWorkspace(t, example("testing")).Run("test", "-no-color"); !bytes.Contains(output, []byte("1 passed")) {
		t.Errorf("no test ran:\n%s", output)
	}
}

func TestHelmExample(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, example("helm"))
	// The provider fetches the chart to plan, so an empty one of the same name and version stands in.
	if err := os.Mkdir(filepath.Join(w.Dir, "aws-ebs-csi-driver"), 0o700); err != nil {
		t.Fatal(err)
	}
	w.Write("aws-ebs-csi-driver/Chart.yaml", "{apiVersion: v2, name: aws-ebs-csi-driver, version: 2.64.0}")
	edit(t, w, `repository = "https://kubernetes-sigs.github.io/aws-ebs-csi-driver"`, "",
		`chart      = "aws-ebs-csi-driver"`, `chart = "./aws-ebs-csi-driver"`)
	w.Write("provider.tf", `provider "helm" { kubernetes = { host = "http://127.0.0.1:1" } }`)
	w.Env = append(w.Env, "KUBE_CONFIG_PATH=", "KUBE_CONFIG_PATHS=")
	w.Write("terraform.tfvars", roleVariable)
	quietPlan(t, w)
	plan := examinePlan(t, w)
	plan.wantSound(t, 0)
	plan.wantDriver(t, "chart 2.64.0")
	if plan.Driver().Values[0].Root.TextAt("additionalDaemonSets", "m5d-2xlarge", "volumeAttachLimit") == "" {
		t.Error("the release has no limit for m5d.2xlarge")
	}
}
