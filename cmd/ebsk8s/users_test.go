package main

import (
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const (
	limitValues = "{apiVersion: v1, kind: ConfigMap, metadata: {name: values}, data: {values.yaml: 'node: {volumeAttachLimit: %d}'}}"
	toGP3       = "patches: [{target: {kind: StorageClass}, patch: '- {op: replace, path: /parameters/type, value: gp3}'}]"
	application = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: app}\n"
)

func chartOfAClass(defaults string, more tree) tree {
	all := tree{
		"store/Chart.yaml":           "{apiVersion: v2, name: store, version: 0.1.0}",
		"store/values.yaml":          defaults,
		"store/templates/class.yaml": strings.Replace(badClass("fast"), "{type: io2}", "\n  type: {{ .Values.type }}", 1),
	}
	maps.Copy(all, more)
	return all
}

// Each user cures the fault in its own copy only.
func TestAUserHidesNoErrorOfWhatItUses(t *testing.T) {
	overlay := tree{
		"app/kustomization.yaml": "resources: [class.yaml]", "app/class.yaml": badClass("fast"),
		"shop/kustomization.yaml": "resources: [../app]",
	}
	for name, test := range map[string]struct {
		own, user tree
		// said is a gap that stands for the error.
		said string
	}{
		"a sibling of an overlay": {own: overlay, user: tree{"trial/kustomization.yaml": "resources: [../shop]\n" + toGP3}},
		"a sibling with a component": {own: overlay, user: tree{
			"trial/kustomization.yaml": "resources: [../shop]\ncomponents: [../cheap]",
			"cheap/kustomization.yaml": "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n" + toGP3,
		}},
		"a preview of a folder under prod": {
			own:  tree{"deploy/prod/cluster/kustomization.yaml": "resources: [class.yaml]", "deploy/prod/cluster/class.yaml": badClass("fast")},
			user: tree{"deploy/preview/kustomization.yaml": "resources: [../prod/cluster]\n" + toGP3},
		},
		"values for a laptop":  {own: chartOfAClass("type: io2", nil), user: tree{"store/values-local.yaml": "type: gp3"}},
		"values for dev alone": {own: chartOfAClass("type: io2", nil), user: tree{"store/values-dev.yaml": "type: gp3"}},
		"a sample Application": {own: overlay, user: tree{
			"docs/app.yaml": application + "spec:\n  source:\n    path: shop\n    kustomize:\n      " + toGP3,
		}},
		"a sample overlay of a file": {
			own:  tree{"k8s/class.yaml": badClass("fast")},
			user: tree{"examples/kustomization.yaml": "resources: [../k8s/class.yaml]\n" + toGP3},
		},
		"a sample release": {own: chartOfAClass("type: io2", nil), user: tree{
			"examples/app.yaml": application + "spec: {source: {path: store, helm: {valuesObject: {type: gp3}}}}",
		}},
		"a sample root": {own: chartOfAClass("type: io2", nil), user: tree{"examples/main.tf": `resource "helm_release" "it" {
  name   = "it"
  chart  = "../store"
  values = ["type: gp3"]
}`}},
		"a sample umbrella": {own: chartOfAClass("type: io2", nil), user: tree{
			"examples/all/Chart.yaml": "{apiVersion: v2, name: all, version: 0.1.0, " +
				"dependencies: [{name: store, version: 0.1.0, repository: 'file://../../store'}]}",
			"examples/all/values.yaml": "store: {type: gp3}",
		}},
		"a release of another environment": {
			own:  chartOfAClass("type: gp3", tree{"store/values-dev.yaml": "type: gp2", "store/values-prod.yaml": "type: io2"}),
			user: tree{"argo/dev.yaml": application + "spec: {source: {path: store, helm: {valueFiles: [values-dev.yaml]}}}"},
			said: "store/values-prod.yaml looks like a chart's values",
		},
		"a resource that is switched off": {
			own:  tree{"k8s/class.yaml": badClass("fast"), "eks/main.tf": rootWith(`"m7i.large"`)},
			user: tree{"eks/class.tf": "resource \"kubectl_manifest\" \"it\" {\n  count = 0\n  yaml_body = file(\"../k8s/class.yaml\")\n}"},
			said: "k8s/class.yaml are switched off",
		},
		"a listed cluster that looks into a file": {own: tree{"k8s/class.yaml": badClass("fast")}, user: tree{
			".ebsk8s.yaml": "clusters: {one: {paths: [eks]}}",
			"eks/main.tf":  rootWith(`length(file("../k8s/class.yaml")) > 0 ? "m7i.large" : "m7a.large"`),
		}},
	} {
		t.Run(name, func(t *testing.T) {
			const rule = "storage-class-parameters"
			inCheckout(t, test.own)
			checkWith("").expect(t, exitFindings, rule)
			maps.Copy(test.user, test.own)
			inCheckout(t, test.user)
			if test.said == "" {
				checkWith("").expect(t, exitFindings, rule)
			} else {
				checkWith("--verbose").expect(t, exitClean, filepath.FromSlash(test.said))
			}
		})
	}
}

const driverRelease = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: disks}\n" +
	"spec: {chart: {spec: {chart: aws-ebs-csi-driver}}, values: {node: {volumeAttachLimit: 60}}}"

func TestAnotherClusterTakesNoDriverInSilence(t *testing.T) {
	for folder, said := range map[string]string{"test": "may belong to a cluster", "edge": "It may be that of demo too"} {
		inCheckout(t, tree{
			"eks/cluster.yaml": eksCluster, "k8s/ebs/release.yaml": driverRelease,
			"k8s/" + folder + "/cluster.yaml": strings.Replace(eksCluster, "demo", "other", 1),
		})
		if o := checkWith("--verbose"); !strings.Contains(o.stdout, said) {
			t.Errorf("want %q in:\n%s", said, o.stdout)
		}
	}
}

func TestAFurtherGroupTakesNoNeighbours(t *testing.T) {
	inCheckout(t, tree{
		"eks/cluster.yaml": eksCluster + withAddon,
		"apps/gpu/group.yaml": "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {name: $CLUSTER}\n" +
			"managedNodeGroups: [{name: extra, instanceType: m7i.large, availabilityZones: [us-east-1c]}]",
		"apps/db/class.yaml": snippets.Replace("CLASS\nmetadata: {name: a}\n" +
			"allowedTopologies: [{matchLabelExpressions: [{key: topology.kubernetes.io/zone, values: [us-east-1a]}]}]"),
	})
	checkWith("--verbose").expect(t, exitClean, "The objects in "+filepath.FromSlash("apps/db")+" may belong")
}

func TestASampleIsNoSecondDriver(t *testing.T) {
	inCheckout(t, tree{"eks/cluster.yaml": eksCluster + withAddon, "examples/release.yaml": driverRelease})
	checkWith("").expect(t, exitClean, "The objects in "+filepath.FromSlash("examples/release.yaml")+" may belong")
	inCheckout(t, tree{"eks/cluster.yaml": eksCluster + withAddon, "k8s/release.yaml": driverRelease})
	checkWith("").expect(t, exitFindings, "node-plugin-doubled")
}

func expectSameFromEverywhere(t *testing.T, files tree, typed map[string]string) {
	t.Helper()
	checkout := enterCheckout(t, files, true)
	want := judgedIn(t, checkWith("--format json "+typed["."]))
	if len(want.errors) == 0 {
		t.Errorf("there is no error to lose: %q", want.all)
	}
	for from, paths := range typed {
		t.Chdir(filepath.Join(checkout, from))
		if diff := cmp.Diff(want.all, judgedIn(t, checkWith("--format json "+paths)).all); diff != "" {
			t.Errorf("as %s from %s:\n%s", paths, from, diff)
		}
	}
}

func TestAModuleThatNothingCallsIsTheSameFromEverywhere(t *testing.T) {
	expectSameFromEverywhere(t, tree{
		"eks/main.tf": rootWith(`"m7i.large"`), "k8s/class.yaml": badClass("fast"),
		"modules/disks/main.tf": `resource "helm_release" "it" { chart = "aws-ebs-csi-driver" }`,
	}, map[string]string{".": ".", "modules": ". ../eks ../k8s"})
}

func TestTheNearestConfigMapIsTheSameFromEverywhere(t *testing.T) {
	expectSameFromEverywhere(t, tree{
		"a/eks.yaml":    snippets.Replace("CLUSTER"),
		"a/disks.yaml":  snippets.Replace("RELEASE\nspec:\n  DRIVER\n  valuesFrom: [{kind: ConfigMap, name: values}]"),
		"a/values.yaml": fmt.Sprintf(limitValues, 99), "b/values.yaml": fmt.Sprintf(limitValues, 9),
	}, map[string]string{".": "a b", "a": ". ../b", "b": ". ../a"})
}

func TestANamedReleaseFindsItsClustersConfigMapFromEverywhere(t *testing.T) {
	expectSameFromEverywhere(t, tree{
		"clusters/a/disks.yaml":   snippets.Replace("RELEASE\nspec:\n  DRIVER\n  valuesFrom: [{kind: ConfigMap, name: values}]"),
		"clusters/a/k8s/eks.yaml": snippets.Replace("CLUSTER"), "clusters/a/k8s/values.yaml": fmt.Sprintf(limitValues, 99),
	}, map[string]string{".": "clusters/a/disks.yaml clusters/a/k8s", "clusters/a": "disks.yaml k8s"})
}

func TestFilesAreReadInOneOrderFromEverywhere(t *testing.T) {
	release := snippets.Replace("RELEASE\nspec:\n  DRIVER\n  values: {node: {volumeAttachLimit: %d}}")
	expectSameFromEverywhere(t, tree{
		"a/eks.yaml": snippets.Replace("CLUSTER"), "a/disks.yaml": fmt.Sprintf(release, 99),
		"b/disks.yaml": strings.Replace(fmt.Sprintf(release, 9), "name: disks", "name: more", 1),
	}, map[string]string{".": "a/eks.yaml a/disks.yaml b/disks.yaml", "a": "eks.yaml disks.yaml ../b/disks.yaml"})
}

func TestOneNameInTwoRegionsIsTwoClusters(t *testing.T) {
	us := strings.Replace(twoGroups, "addons:", "# addons:", 1)
	eu := strings.NewReplacer("us-east", "eu-west", "name: db", "name: eu-db", "name: web", "name: eu-web").Replace(us)
	inCheckout(t, tree{"us/cluster.yaml": us, "eu/cluster.yaml": eu})
	if o := checkWith("--verbose"); strings.Count(o.stdout, "Checked together") != 2 {
		t.Error(o.stdout)
	}
}

// This is why shared workloads are checked with each variant for as long as that is affordable.
func TestAVariantsOwnWorkloadsCrowdTheSharedOnes(t *testing.T) {
	set := func(name string, replicas int) string {
		return strings.NewReplacer("name: db", "name: "+name, "replicas: 1", fmt.Sprint("replicas: ", replicas)).
			Replace(snippets.Replace("DATABASE"))
	}
	inCheckout(t, tree{
		"eks.yaml": snippets.Replace("ADDON---\nCLASS\nmetadata: {name: gp2}"), "shared/db.yaml": set("shared", 120),
		"envs/a/db.yaml": set("small", 1), "envs/b/db.yaml": set("large", 120),
	})
	checkWith("").expect(t, exitFindings, "would together need 240 volumes")
}
