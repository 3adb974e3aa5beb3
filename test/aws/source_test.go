//go:build e2e

package aws_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/assemble"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/chart"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/iam"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read"
)

// model is what source and a state must agree on, under keys that both have.
type model map[string]any

// roleInTest matches the names of the roles for the driver, before any suffix that AWS adds.
var roleInTest = regexp.MustCompile(`role/(\w+-ebs\d?)`)

func modelOf(t *testing.T, paths ...string) model {
	t.Helper()
	input, err := read.Read(read.Request{Paths: paths, Catalog: catalog.Embedded()})
	if err != nil {
		t.Fatal(err)
	}
	clusters, _, err := assemble.Form(assemble.Input{Units: input.Units})
	if err != nil {
		t.Fatal(err)
	}
	m := model{}
	for _, c := range clusters {
		c.Apply(input.Stated)
		m[c.Name] = fmt.Sprint(c.Versions.Kubernetes, c.NetworkUnknown, c.MayLack(gap.Groups), c.MayLack(gap.Driver), c.ControllerHasRole)
		m[c.Name+" network"] = c.Network
		for _, g := range c.Groups {
			if g.Kubernetes == c.Versions.Kubernetes.String() { // which a group has unless it names its own
				g.Kubernetes = ""
			}
			m[c.Name+" "+g.Place.Address] = comparableGroup(g)
		}
		for _, driver := range c.Drivers {
			m[c.Name+" "+driver.Place.Address] = fmt.Sprint(driver.Installed(), driver.ValuesUnknown, chart.UserValues(driver))
		}
		for _, role := range c.Access.Roles {
			if name := roleInTest.FindStringSubmatch(strings.Join(role.ARNs, " ")); name != nil {
				controller := iam.ServiceAccount{Namespace: "kube-system", Name: cluster.ControllerServiceAccount}
				m["role "+name[1]] = fmt.Sprint(role.Allows(iam.AttachVolume).Verdict(), role.TrustsWebIdentity(controller).Verdict(),
					role.AllowsRestore().Verdict(), role.Allows(iam.CopyVolumes).Verdict(), role.Allows(iam.DescribeVolumeStatus).Verdict())
				for _, key := range c.Access.Keys {
					for _, action := range slices.Concat(iam.KeyActions, iam.RestoreActions) {
						if strings.HasPrefix(key.Name, "module.disks") {
							m["role "+name[1]+" "+action] = key.Use(role, action).Verdict()
						}
					}
				}
			}
		}
	}
	return m
}

// comparableGroup leaves out what AWS or the module makes up: names, and the tags and labels that hold those.
// Only source has places and origins.
func comparableGroup(g cluster.Group) cluster.Group {
	for i, zone := range g.Zones {
		for number, letter := range "abc" {
			if zone == cluster.StandInZone(number+1) {
				g.Zones[i] = "us-east-1" + string(letter)
			}
		}
	}
	g.Name = fmt.Sprint("attaches volumes: ", len(g.VolumeRoles) > 0, " ", g.ToolLabels[cluster.CapacityTypeLabel])
	g.Place, g.Origins, g.ToolLabels, g.Tags, g.VolumeRoles, g.Listed = cluster.Place{}, nil, nil, nil, nil, nil
	if g.Kubernetes == "1.19" {
		g.Kubernetes = "" // moto's, for a group that names none
	}
	slices.Sort(g.InstanceTypes)
	slices.SortFunc(g.Taints, func(a, b corev1.Taint) int { return strings.Compare(a.Key, b.Key) })
	return g
}

func wantSameModel(t *testing.T, want, got model) {
	t.Helper()
	if len(got) < 3 {
		t.Errorf("the source gives only %v", got)
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("-real +source:\n%s", diff)
	}
}

// wantSameAsApplied compares the state after an apply with the source, alone and beside its first plan.
func wantSameAsApplied(t *testing.T, w *harness.Workspace) {
	t.Helper()
	written := harness.NewWorkspace(t).Copy(w.Dir)
	shown := harness.NewWorkspace(t)
	useRealModules(t, w.Dir)
	startMoto(t, w, "us-east-1")
	w.Plan()
	shown.Write("plan.json", string(w.Run("show", "-json", "tfplan")))
	w.Run("apply", "tfplan")
	shown.Write("state.json", string(w.Run("show", "-json")))

	applied := modelOf(t, filepath.Join(shown.Dir, "state.json"))
	t.Run("alone", func(t *testing.T) { wantSameModel(t, applied, modelOf(t, written.Dir)) })
	t.Run("beside its plan", func(t *testing.T) {
		wantSameModel(t, applied, modelOf(t, written.Dir, filepath.Join(shown.Dir, "plan.json")))
	})
}

// editCode rewrites each file of code under a folder.
func editCode(t *testing.T, folder string, rewrite func(path, text string) string) {
	t.Helper()
	err := filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".tf" {
			return err
		}
		return os.WriteFile(path, []byte(rewrite(path, harness.ReadFile(t, path))), 0o600)
	})
	if err != nil {
		t.Fatal(err)
	}
}

// notOnMoto matches what needs a Kubernetes API, and the module that no one can fetch.
var notOnMoto = regexp.MustCompile(`(?ms)^(resource "kubernetes_\w+"|module) "(usual|platform)" \{.*?^\}`)

func TestSourceOfPlainCasesEqualsTheirState(t *testing.T) {
	t.Parallel()
	for _, name := range []string{
		"local-modules", "values-from-tfvars", "variable-without-value", "module-not-here", "default-class-in-terraform/infra",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t, filepath.Join(harness.Root(), "testdata", "cases", name))
			if name == "variable-without-value" {
				w.Write("terraform.tfvars", `types = ["m5.large"]`)
			}
			editCode(t, w.Dir, func(_, text string) string { return notOnMoto.ReplaceAllString(text, "") })
			wantSameAsApplied(t, w)
		})
	}
}

var registryCall = regexp.MustCompile(`source += "[\w-]+/([\w-]+)/aws/?(/[\w/-]+)?"\s+version += "[~> ]*(\d+)[^"]*"`)

// useRealModules makes the code call copies of the modules in EBSK8S_MODULES, which holds folders such as eks@21.
func useRealModules(t *testing.T, root string) {
	t.Helper()
	for pending := []string{root}; len(pending) > 0; pending = pending[1:] {
		var called []string
		editCode(t, pending[0], func(path, text string) string {
			return registryCall.ReplaceAllStringFunc(text, func(call string) string {
				parts := registryCall.FindStringSubmatch(call)
				name := parts[1] + "@" + parts[3]
				called = append(called, name)
				// In a dot-folder, their other submodules do not count as roots.
				relative, _ := filepath.Rel(filepath.Dir(path), filepath.Join(root, ".real", name))
				return fmt.Sprintf("source = %q", "./"+filepath.ToSlash(relative)+parts[2])
			})
		})
		for _, name := range called {
			if _, err := os.Stat(filepath.Join(root, ".real", name)); err != nil {
				copyFolder(t, filepath.Join(harness.Folder(t, "EBSK8S_MODULES"), name), filepath.Join(root, ".real", name))
				pending = append(pending, filepath.Join(root, ".real", name))
			}
		}
	}
}

// forMoto gives the arguments that make the eks module quick, and leave out what moto lacks.
func forMoto(major int) string {
	switch major {
	case 18:
		return "enable_irsa = false\n"
	case 21:
		return `enable_irsa = false
			create_kms_key = false
			encryption_config = null
			dataplane_wait_duration = "0s"
			service_ipv4_cidr = "172.20.0.0/16"` + "\n"
	}
	return `enable_irsa = false
		create_kms_key = false
		cluster_encryption_config = {}
		dataplane_wait_duration = "0s"
		cluster_service_ipv4_cidr = "172.20.0.0/16"` + "\n"
}

const issuerARN = "arn:aws:iam::123456789012:oidc-provider/oidc.eks.us-east-1.amazonaws.com/id/1"

func TestSourceOfModuleCasesEqualsTheirState(t *testing.T) {
	t.Parallel()
	for name, major := range map[string]int{"eks-module-sound": 21, "eks-module-faults": 21, "eks-module-v20-defaults": 20} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			harness.Folder(t, "EBSK8S_MODULES")
			w := newWorkspace(t, filepath.Join(harness.Root(), "testdata", "cases", name))
			w.Write("override.tf", "module \"eks\" {\n"+forMoto(major)+"}")
			editCode(t, w.Dir, func(_, text string) string {
				if major < 21 { // these need v5 of the AWS provider, and so of the vpc module
					text = strings.ReplaceAll(text, "~> 6.0", "~> 5.0")
				}
				return strings.ReplaceAll(text, "module.eks.oidc_provider_arn", `"`+issuerARN+`"`)
			})
			wantSameAsApplied(t, w)
		})
	}
}

func TestOutlinesEqualTheRealModulesOnceApplied(t *testing.T) {
	t.Parallel()
	// One root takes one version of the AWS provider.
	for name, majors := range map[string][]int{"aws 5": {18, 19, 20}, "aws 6": {21, 21}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			harness.Folder(t, "EBSK8S_MODULES")
			w := newWorkspace(t, t.TempDir()).Write("main.tf", randomRoot(1, true, majors...))
			wantSameAsApplied(t, w)
		})
	}
}

// With no apply to wait for, this takes many more seeds. Our own evaluator reads the modules' code.
func TestOutlinesEqualTheRealModulesAsSource(t *testing.T) {
	t.Parallel()
	harness.Folder(t, "EBSK8S_MODULES")
	for seed := range uint64(40) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			w := harness.NewWorkspace(t).Write("main.tf", randomRoot(seed, false, 18+int(seed%4)))
			fromOutlines := modelOf(t, w.Dir)
			useRealModules(t, w.Dir)
			wantSameModel(t, modelOf(t, w.Dir), fromOutlines)
		})
	}
}
