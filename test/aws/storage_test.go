//go:build e2e

package aws_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/chart"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness/kube"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

func storageModule(t *testing.T) *harness.Workspace {
	t.Helper()
	return newWorkspace(t, filepath.Join(harness.Root(), "modules", "eks-storage"))
}

// storageExample is in a copy of the module, with an empty account.
func storageExample(t *testing.T) *harness.Workspace {
	t.Helper()
	w := storageModule(t)
	w.Dir = filepath.Join(w.Dir, "examples", "new-cluster")
	startMoto(t, w, "us-east-1")
	return w
}

// useCLI switches to the program that a variable names. OpenTofu looks for providers under its own registry's name.
func useCLI(t *testing.T, w *harness.Workspace, variable string) {
	t.Helper()
	if w.CLI = os.Getenv(variable); w.CLI == "" {
		missing(t, variable)
	}
	renamed := t.TempDir()
	for _, mirror := range w.PluginDirs {
		packages, _ := filepath.Glob(filepath.Join(mirror, "registry.terraform.io", "*", "*", "*", "*"))
		for _, folder := range packages {
			link := filepath.Join(renamed, "registry.opentofu.org", strings.SplitN(folder, "registry.terraform.io", 2)[1])
			if err := errors.Join(os.MkdirAll(filepath.Dir(link), 0o700), os.Symlink(folder, link)); err != nil {
				t.Fatal(err)
			}
		}
	}
	w.PluginDirs = append(w.PluginDirs, renamed)
}

func TestTheStorageModulePassesItsOwnTests(t *testing.T) {
	t.Parallel()
	for _, variable := range []string{"TF_ACC_TERRAFORM_PATH", "EBSK8S_OPENTOFU"} {
		t.Run(variable, func(t *testing.T) {
			w := storageModule(t)
			useCLI(t, w, variable)
			runs := strings.Count(harness.ReadFile(t, filepath.Join(w.Dir, "tests", "module.tftest.hcl")), "\nrun ")
			output := w.Run("test", "-no-color")
			if !bytes.Contains(output, fmt.Appendf(nil, "Success! %d passed", runs)) || bytes.Contains(output, []byte("Warning")) {
				t.Errorf("want %d runs without a warning:\n%s", runs, output)
			}
		})
	}
}

func TestTheStorageExampleIsShortAndPlansOnTheOldestTerraform(t *testing.T) {
	t.Parallel()
	w := storageExample(t)
	if lines := strings.Count(harness.ReadFile(t, filepath.Join(w.Dir, "main.tf")), "\n"); lines > 25 {
		t.Errorf("the example takes %d lines beside its cluster", lines)
	}
	useCLI(t, w, "EBSK8S_OLDEST_TERRAFORM")
	if planned := quietPlan(t, w); planned.IsEmpty() {
		t.Error("the plan is empty")
	}
}

var moduleCall = regexp.MustCompile(`(?ms)^module "storage" \{.*?^\}`)

func TestTheReadmesCallOfTheStorageModulePlans(t *testing.T) {
	t.Parallel()
	w := storageExample(t)
	edit(t, w, moduleCall.FindString(harness.ReadFile(t, filepath.Join(w.Dir, "main.tf"))),
		moduleCall.FindString(harness.ReadFile(t, filepath.Join(harness.Root(), "README.md"))), "./modules/eks-storage", "../..")
	quietPlan(t, w)
	examinePlan(t, w).wantSound(t, 4)
}

const autoScalingRole = `
resource "aws_iam_service_linked_role" "autoscaling" {
  aws_service_name = "autoscaling.amazonaws.com"
}`

var kubernetesProvider = regexp.MustCompile(`(?ms)^provider "kubernetes" \{.*^\}`)

// The steps share one account, as each run of hashicorp/aws is slow.
func TestTheStorageExampleThroughItsLife(t *testing.T) {
	t.Parallel()
	w, plane := storageExample(t), &kube.Plane{}
	t.Cleanup(plane.Stop)
	plane.Start(t)
	// moto's cluster has no API. As in the example, the provider's settings are unknown until the cluster is there.
	edit(t, w, kubernetesProvider.FindString(harness.ReadFile(t, filepath.Join(w.Dir, "main.tf"))), fmt.Sprintf(
		`provider "kubernetes" { config_path = aws_eks_cluster.this.endpoint == "" ? "" : %q }`, plane.Kubeconfig(t, kube.Admin)))

	w.Write("account.tf", autoScalingRole)

	t.Log("the first plan")
	quietPlan(t, w)
	wantStrictPass(t, w, w.Run("show", "-json", "tfplan"), 4, "group-spans-zones") // a plan alone has no link to subnets that are yet to be made
	w.Run("apply", "tfplan")

	t.Log("the second plan")
	if second := quietPlan(t, w); !second.IsEmpty() {
		t.Fatalf("the second plan is not empty:\n%s", w.Run("show", "-no-color", "tfplan"))
	}
	shown := w.Run("show", "-json", "tfplan")
	wantStrictPass(t, w, shown, 4)
	state := examine(t, shown)
	state.wantSound(t, 4)
	state.wantDriver(t, checkedAddon)
	state.wantOneZoneEach(t)
	for _, g := range state.Groups {
		if g.Unknown != 0 || g.HopLimit != 1 || g.Tags[cluster.LabelTagPrefix+cluster.DriverZoneLabel] != g.Zones[0] {
			t.Errorf("%s has hop limit %d and tags %v; unknown: %v", g.Name, g.HopLimit, g.Tags, g.Unknown.Names())
		}
	}
	wantClass(t, plane, "")
	for _, version := range harness.VersionsOf(t, harness.DriverModule) {
		t.Run("the chart in "+version, func(t *testing.T) {
			wantPlugins(t, version, chart.UserValues(state.Driver()).JSON(),
				map[string]int{"m7i.large": 31, "m7a.large": 31, "m5d.4xlarge": 17, "m5.4xlarge": 19})
		})
	}

	t.Log("another instance type, which would replace the groups")
	edit(t, w, `"m5.4xlarge"]`, `"m5.4xlarge", "m5a.4xlarge"]`)
	if stopped := w.Try("plan"); !stopped.Failed || !strings.Contains(stopped.String(), "pool-replaced") {
		t.Errorf("the plan must fail:\n%s", stopped)
	}
	edit(t, w, `, "m5a.4xlarge"`, "")

	t.Log("another zone and lower limits, under a depends_on that postpones the module's data sources")
	editFile(t, w, "cluster.tf", `"us-east-1b" = "10.0.16.0/20"`, `"us-east-1b" = "10.0.16.0/20", "us-east-1c" = "10.0.32.0/20"`)
	edit(t, w, "  pools = {", "headroom = 2\ndepends_on = [aws_subnet.this]\npools = {")
	// What changes is the two pools, the driver's values, its add-on, and the nodes' role, whose trust is not known.
	if grown := quietPlan(t, w).Changes; grown.Remove != 0 || grown.Change != 5 || grown.Add == 0 {
		t.Fatalf("got %+v, want additions and 5 changes:\n%s", grown, w.Run("show", "-no-color", "tfplan"))
	}

	t.Log("with those, a key that is made in the same plan, and a further disk")
	w.Write("key.tf", `resource "aws_kms_key" "disks" {}`)
	edit(t, w, "depends_on = [aws_subnet.this]", "kms_key_arns = [aws_kms_key.disks.arn]",
		"max_size = 4", `max_size = 4, disks = { "/dev/xvdb" = { size = 100 } }`)
	if keyed := w.Apply(); keyed.Changes.Remove != 1 || len(keyed.Diagnostics) > 0 {
		t.Errorf("got %+v, want only the class made again:\n%s", keyed.Changes, keyed)
	}
	wantClass(t, plane, "arn:aws:kms:")
	wantStrictPass(t, w, w.Run("show", "-json"), 6)
}

// wantStrictPass runs the command on the source, on a plan or state, and on both. Each must show it all of the cluster,
// and may leave open only the source's call of the module or, for the plan alone, these rules.
func wantStrictPass(t *testing.T, w *harness.Workspace, shown []byte, groups int, openInPlan ...string) {
	t.Helper()
	binary, err := harness.Command()
	if err != nil {
		t.Fatal(err)
	}
	apart := harness.NewWorkspace(t).Write("plan.json", string(shown))
	plan, source := filepath.Join(apart.Dir, "plan.json"), filepath.Join(w.Dir, "..", "..")
	for _, paths := range [][]string{{source}, {plan}, {plan, source}} {
		arguments := append([]string{"check", "--strict", "--autoscaler-version=1.33.0", "--format=json"}, paths...)
		output, err := exec.CommandContext(t.Context(), binary, arguments...).Output()
		var report struct {
			Clusters []struct {
				Groups, Classes int
				Driver          string
			}
			NotChecked []struct{ Rule, Reason string } `json:"not_checked"`
		}
		if err != nil || json.Unmarshal(output, &report) != nil || len(report.Clusters) != 1 {
			t.Fatalf("%v: %v\n%s", paths, err, output)
		}
		if read := report.Clusters[0]; read.Groups != groups || read.Classes != 1 || read.Driver == "" {
			t.Errorf("%v: read only %+v", paths, read)
		}
		for _, gap := range report.NotChecked {
			isOfPlan := slices.Equal(paths, []string{plan}) && slices.Contains(openInPlan, gap.Rule)
			if !isOfPlan && !strings.Contains(gap.Reason, "only as examples and tests call it") {
				t.Errorf("%v: not checked: %+v", paths, gap)
			}
		}
	}
}

// wantClass asks the API server for one default class that encrypts, with a key whose ARN begins so or with none.
func wantClass(t *testing.T, plane *kube.Plane, key string) {
	t.Helper()
	classes := kube.List[storagev1.StorageClass](t, plane, "/apis/storage.k8s.io/v1/storageclasses")
	if len(classes) != 1 {
		t.Fatalf("got the classes %v", classes)
	}
	class := classes[0]
	named := class.Parameters["kmsKeyId"]
	if class.Annotations[cluster.DefaultClassAnnotations[0]] != "true" || class.Parameters["encrypted"] != "true" ||
		!strings.HasPrefix(named, key) || (named == "") != (key == "") {
		t.Errorf("got the class %v", class)
	}
}

// wantPlugins asks that the chart in a release of the driver, with these values, gives a node of each type one plugin with this limit.
func wantPlugins(t *testing.T, version, values string, limits map[string]int) {
	t.Helper()
	folder := t.TempDir()
	if err := os.CopyFS(folder, harness.SourceOf(t, harness.DriverModule, version, "charts/aws-ebs-csi-driver")); err != nil {
		t.Fatal(err)
	}
	sets := harness.DaemonSetsOfChart(t, folder, values)
	for instanceType, limit := range limits {
		node := &corev1.Node{}
		node.Labels = map[string]string{corev1.LabelOSStable: "linux", corev1.LabelInstanceTypeStable: instanceType}
		landing := slices.DeleteFunc(slices.Clone(sets), func(set appsv1.DaemonSet) bool {
			lands, err := nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: set.Spec.Template.Spec}).Match(node)
			return err != nil || !lands
		})
		flag := fmt.Sprintf("%s=%d", cluster.LimitFlag, limit)
		if len(landing) != 1 || !slices.Contains(landing[0].Spec.Template.Spec.Containers[0].Args, flag) {
			t.Errorf("%s gets %d plugins, and must get one with %s", instanceType, len(landing), flag)
		}
	}
}
