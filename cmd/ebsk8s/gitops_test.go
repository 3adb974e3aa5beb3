package main

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// snippets stand for what many of the repositories below hold.
var snippets = strings.NewReplacer(
	"CLUSTER", eksCluster+"iam: {withOIDC: true, serviceAccounts: [{metadata: {name: ebs-csi-controller-sa, namespace: kube-system}, "+
		"wellKnownPolicies: {ebsCSIController: true}}]}",
	"ADDON", eksCluster+withAddon,
	"CLASS", "apiVersion: storage.k8s.io/v1\nkind: StorageClass\nprovisioner: ebs.csi.aws.com\nvolumeBindingMode: WaitForFirstConsumer",
	"DEFAULT", `annotations: {storageclass.kubernetes.io/is-default-class: "true"}`,
	"DATABASE", "apiVersion: apps/v1\nkind: StatefulSet\nmetadata: {name: db}\nspec:\n  replicas: 1\n"+
		"  volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: gp2}}]",
	"FLUX", "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization",
	"RELEASE", "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: disks, namespace: kube-system}",
	"DRIVER", "chart: {spec: {chart: aws-ebs-csi-driver, version: 2.50.0, sourceRef: {kind: HelmRepository}}}",
	"APPSET", "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: set}",
	"APPLICATION", "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: app}",
	"CHART", "{apiVersion: v2, name: store, version: 0.1.0}",
)

var fileMark = regexp.MustCompile(`(?m)^-- (.*) --\n`)

// inRepository is inFolder for files that each follow a line "-- path --".
func inRepository(t *testing.T, archive string) {
	files := map[string]string{}
	texts := fileMark.Split(archive, -1)[1:]
	for i, match := range fileMark.FindAllStringSubmatch(archive, -1) {
		files[match[1]] = snippets.Replace(texts[i])
	}
	inFolder(t, files)
}

// repository is the files of one, each of its findings as "rule file:line variant", and text of what is not checked.
type repository struct {
	files          string
	found, skipped []string
}

func checkRepositories(t *testing.T, repositories map[string]repository) {
	for name, test := range repositories {
		t.Run(name, func(t *testing.T) {
			inRepository(t, test.files)
			o := ebsk8s("", "check", "--format", "json")
			report := o.report(t)
			var found, skipped []string
			for _, f := range report.Findings {
				found = append(found, strings.TrimSpace(fmt.Sprintf("%s %s:%d %s", f.Rule, filepath.ToSlash(f.File), f.Line, f.Variant)))
			}
			if diff := cmp.Diff(test.found, slices.Sorted(slices.Values(found))); diff != "" {
				t.Errorf("%s\n%s", diff, o.stdout)
			}
			for _, gap := range report.NotChecked {
				if gap.Rule == "*" {
					skipped = append(skipped, filepath.ToSlash(gap.Reason))
				}
			}
			isListed := func(text string) bool { return strings.Contains(strings.Join(skipped, "\n"), text) }
			if len(skipped) != len(test.skipped) || len(slices.DeleteFunc(slices.Clone(test.skipped), isListed)) > 0 {
				t.Errorf("want %q as not read, got %q", test.skipped, skipped)
			}
			if strings.Contains(o.stdout, "hunter2") || strings.Contains(o.stdout, `\u0000`) {
				t.Errorf("a secret or a mark is printed:\n%s", o.stdout)
			}
		})
	}
}

const classInBase = `-- cluster.yaml --
ADDON
-- base/kustomization.yaml --
resources: [class.yaml]
-- base/class.yaml --
# This type needs IOPS.
CLASS
metadata: {name: fast, DEFAULT}
parameters: {type: io1}
`

func TestKustomize(t *testing.T) {
	const mend = "patches: [{target: {kind: StorageClass}, patch: '- {op: replace, path: /parameters/type, value: gp3}'}]\n"
	checkRepositories(t, map[string]repository{
		"an overlay fixes its base": {files: classInBase + "-- prod/kustomization.yaml --\nresources: [../base]\n" + mend},
		"overlays are alternatives": {
			files: classInBase + "-- overlays/dev/kustomization.yaml --\nresources: [../../base]\nnamePrefix: dev-\n" +
				"-- overlays/prod/kustomization.yaml --\nresources: [../../base]\n" + mend,
			found: []string{"storage-class-parameters base/class.yaml:7 dev"},
		},
		"what all have is said once": {
			files: classInBase + "-- a/kustomization.yaml --\nresources: [../base]\n-- b/Kustomization --\nbases: [../base]\n",
			found: []string{"storage-class-parameters base/class.yaml:7"},
		},
		"a patch is no object": {
			files: classInBase + "-- a/kustomization.yaml --\nresources: [../base]\npatches: [{path: patch.yaml}]\n" +
				"-- a/patch.yaml --\n{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, parameters: {iops: '3000'}}\n",
		},
		"a component": {
			files: classInBase + "-- a/kustomization.yaml --\nresources: [../base]\ncomponents: [../mend]\n" +
				"-- mend/kustomization.yaml --\napiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n" + mend,
		},
		"a component that nothing uses": {
			files: "-- cluster.yaml --\nADDON\n-- a/kustomization.yaml --\nkind: Component\napiVersion: kustomize.config.k8s.io/v1alpha1\n" +
				"resources: [class.yaml]\npatches: [{patch: '{apiVersion: apps/v1, kind: Deployment, metadata: {name: far}}'}]\n" +
				"-- a/class.yaml --\nCLASS\nmetadata: {name: fast, DEFAULT}\nparameters: {type: io1}\n",
			found: []string{"storage-class-parameters a/class.yaml:6"},
		},
		"a component that needs its user": {
			files: "-- cluster.yaml --\nADDON\n-- a/kustomization.yaml --\nkind: Component\napiVersion: kustomize.config.k8s.io/v1alpha1\n" +
				"resources: [db.yaml]\nreplacements: [{source: {kind: ConfigMap}, targets: [{select: {name: db}}]}]\n" +
				"-- a/db.yaml --\nDATABASE\n",
			skipped: []string{"a is a component that no overlay in the checked folders uses"},
		},
		"a component that copies a value from its user": {
			files: "-- cluster.yaml --\nADDON\n-- a/kustomization.yaml --\nkind: Component\napiVersion: kustomize.config.k8s.io/v1alpha1\n" +
				"resources: [class.yaml]\nreplacements:\n- source: {kind: ConfigMap, name: far, fieldPath: data.type}\n" +
				"  targets: [{select: {name: given}, fieldPaths: [parameters.type]}]\n" +
				"-- a/class.yaml --\nCLASS\nmetadata: {name: fast, DEFAULT}\nparameters: {type: io1}\n---\n" +
				"CLASS\nmetadata: {name: given}\nparameters: {type: TYPE}\n",
			found: []string{"storage-class-parameters a/class.yaml:6"},
		},
		"a component within one that needs its user": {
			files: "-- cluster.yaml --\nADDON\n-- a/kustomization.yaml --\nkind: Component\napiVersion: kustomize.config.k8s.io/v1alpha1\n" +
				"components: [../b]\nreplacements: [{source: {kind: ConfigMap}, targets: [{select: {name: db}}]}]\n" +
				"-- b/kustomization.yaml --\nkind: Component\napiVersion: kustomize.config.k8s.io/v1alpha1\nresources: [class.yaml]\n" +
				"-- b/class.yaml --\nCLASS\nmetadata: {name: fast, DEFAULT}\nparameters: {type: io1}\n",
			found:   []string{"storage-class-parameters b/class.yaml:6"},
			skipped: []string{"a is a component that no overlay in the checked folders uses"},
		},
		"an empty overlay": {
			files:   "-- cluster.yaml --\nADDON\n-- a/kustomization.yaml --\nresources: [../b]\n-- b/kustomization.yaml --\nkind: Kustomization\n",
			skipped: []string{"it is empty"},
		},
		"a broken overlay costs only itself": {
			files: "-- cluster.yaml --\nADDON\n-- a/kustomization.yaml --\nresources: [gone.yaml]\n" +
				"-- b/kustomization.yaml --\nresources: [db.yaml]\nreplicas: [{name: db, count: 500}]\n-- b/db.yaml --\nDATABASE\n",
			found:   []string{"startup-taint-missing cluster.yaml:5", "workload-does-not-fit b/kustomization.yaml:2"},
			skipped: []string{"a was not built: a/kustomization.yaml:1: gone.yaml: no such file"},
		},
		"a circle": {
			files:   "-- cluster.yaml --\nADDON\n-- a/kustomization.yaml --\nresources: [../b]\n-- b/kustomization.yaml --\nresources: [../a]\n",
			skipped: []string{"a was not built: b/kustomization.yaml:1: its bases include each other in a circle"},
		},
		"changes to a remote base": {
			files: classInBase + `-- a/kustomization.yaml --
resources: ["https://user:hunter2@127.0.0.1:9/x?ref=v1", ../base]
patchesStrategicMerge: [patch.yaml]
replicas: [{name: far, count: 2}]
configMapGenerator: [{name: far, behavior: merge, literals: [a=b]}]
-- a/patch.yaml --
{apiVersion: apps/v1, kind: Deployment, metadata: {name: far}, spec: {replicas: 2}}
`,
			found:   []string{"storage-class-parameters base/class.yaml:7"},
			skipped: []string{"a/kustomization.yaml:1: https://127.0.0.1:9/x?ref=v1 is remote"},
		},
		"what is for the rest still applies": {
			files: classInBase + `-- a/kustomization.yaml --
resources: ["https://127.0.0.1:9/crds", ../db, ../base]
patches: [{path: patch.yaml}]
replicas: [{name: far, count: 2}, {name: big-db, count: 500}]
-- a/patch.yaml --
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: far}}
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, parameters: {type: gp3}}
-- db/kustomization.yaml --
{resources: [db.yaml], namePrefix: big-}
-- db/db.yaml --
DATABASE
`,
			found: []string{"startup-taint-missing cluster.yaml:5", "workload-does-not-fit a/kustomization.yaml:3"},
		},
		"with nothing left out, a change needs its object": {
			files:   classInBase + "-- a/kustomization.yaml --\nresources: [../base]\nreplicas: [{name: far, count: 2}]\n",
			skipped: []string{"a was not built: a/kustomization.yaml: it changes an object that is not among its own"},
		},
		"secrets that are not here": {
			files: classInBase + "-- a/kustomization.yaml --\nresources: [../base]\ngenerators: [sops.yaml]\n" +
				"secretGenerator: [{name: a, envs: [ignored.env]}, {name: b, literals: [hunter2]}]\n" +
				"-- a/sops.yaml --\n{apiVersion: viaduct.ai/v1, kind: ksops, metadata: {name: a}}\n",
			found: []string{"storage-class-parameters base/class.yaml:7"},
		},
		"a message quotes no object": {
			files: "-- cluster.yaml --\nADDON\n-- a/kustomization.yaml --\nresources: [secret.yaml]\n" +
				"-- a/secret.yaml --\n{apiVersion: v1, kind: Secret, stringData: {password: hunter2}}\n" +
				"-- b/kustomization.yaml --\npatches: [{patch: 'password: hunter2'}]\n" +
				"-- c/kustomization.yaml --\nconfigMapGenerator: [{name: a, literals: [hunter2]}]\n" +
				"-- d/kustomization.yaml --\nresources: [a.yaml]\nreplacements: [{source: {kind: Secret, fieldPath: stringData.a, " +
				"options: {delimiter: x, index: 5}}, targets: [{select: {kind: Secret}}]}]\n" +
				"-- d/a.yaml --\n{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {a: hunter2}}\n",
			skipped: []string{"a was not built", "b was not built", "c was not built", "d was not built"},
		},
		"helmCharts": {
			files: "-- cluster.yaml --\nCLUSTER\n-- a/kustomization.yaml --\nhelmCharts:\n" +
				"- {name: aws-ebs-csi-driver, version: 2.50.0, valuesFile: values.yaml, valuesInline: {node: {volumeAttachLimit: 40}}}\n" +
				"-- a/values.yaml --\nnode:\n  volumeAttachLimit: 20\n  tolerateAlTaints: true\n",
			found: []string{"attach-limit-too-high cluster.yaml:5", "values-invalid a/values.yaml:3"},
		},
		"helmCharts that are patched": {
			files: "-- cluster.yaml --\nCLUSTER\n-- a/kustomization.yaml --\n" +
				"helmCharts: [{name: aws-ebs-csi-driver, valuesInline: {node: {volumeAttachLimit: 40}}}]\n" +
				"patches: [{target: {kind: DaemonSet}, patch: '- {op: remove, path: /spec/template/spec/containers/0/args/3}'}]\n",
			skipped: []string{"is patched afterwards"},
		},
	})
}

const storeChart = `-- cluster.yaml --
ADDON
-- charts/store/Chart.yaml --
CHART
-- charts/store/values.yaml --
type: io1
-- charts/store/templates/class.yaml --
CLASS
metadata: {name: fast, DEFAULT}
parameters: {type: {{ required "a type is needed" .Values.type }}}
`

func TestCharts(t *testing.T) {
	const refused = "storage-class-parameters charts/store/values.yaml:1"
	checkRepositories(t, map[string]repository{
		"defaults": {files: storeChart, found: []string{refused}},
		"environments": {
			files: storeChart + "-- charts/store/values-prod.yaml --\ntype: gp3\n-- charts/store/values/dev.yaml --\na: 1\n",
			found: []string{refused + " dev"},
		},
		"an example is no environment": {files: storeChart + "-- charts/store/values.example.yaml --\ntype: gp3\n", found: []string{refused}},
		"unless the defaults do not render": {
			files: storeChart + "-- charts/store/values.yaml --\na: 1\n-- charts/store/values-sample.yaml --\ntype: io1\n",
			found: []string{"storage-class-parameters charts/store/values-sample.yaml:1"}, skipped: []string{"a type is needed"},
		},
		"layers": {files: storeChart + "-- charts/store/values-common.yaml --\ntype: gp3\n-- charts/store/values-dev.yaml --\na: 1\n" +
			"-- charts/store/values-prod.yaml --\ntype: io1\n-- charts/store/values-prod-images.yaml --\ntype: gp3\n" +
			"-- charts/store/values-secrets.yaml --\nsops: {}\n"},
		"what only adds to a stage": {files: storeChart + "-- charts/store/values-prod.yaml --\ntype: gp3\n-- charts/store/values-tls.yaml --\na: 1\n"},
		"folders of environments": {
			files: storeChart + "-- charts/store/values/dev.yaml --\ntype: gp3\n-- charts/store/values/eu/values.yaml --\ntype: io1\n" +
				"-- charts/store/env/us.yaml --\ntype: io2\n",
			found: []string{"storage-class-parameters charts/store/values/eu/values.yaml:1 eu"}, skipped: []string{"env/us.yaml looks like a chart's values"},
		},
		"missing values": {
			files:   storeChart + "-- charts/store/values.yaml --\na: 1\n",
			skipped: []string{"a type is needed. Run helm template charts/store"},
		},
		"from Terraform": {files: storeChart + `-- main.tf --
resource "helm_release" "a" {
  name  = "a"
  chart = "${path.module}/charts/store"
  set   = [{ name = "type", value = "gp3" }]
}
`},
		"a value that is not known": {
			files: storeChart + "-- a.yaml --\nRELEASE\nspec:\n  chart: {spec: {chart: ./charts/store, sourceRef: {kind: GitRepository}}}\n" +
				"  values: {type: '${TYPE}'}\n",
		},
		"an object that depends on such a value": {
			files: storeChart + "-- charts/store/templates/class.yaml --\n{{ if .Values.make }}\nCLASS\nmetadata: {name: a}\nparameters: {type: io1}\n{{ end }}\n" +
				"-- a.yaml --\nAPPLICATION\nspec: {source: {path: charts/store, helm: {parameters: [{name: make, value: $ARGOCD_ENV_A}]}}}\n",
			skipped: []string{`StorageClass "a" was not read`},
		},
		"dependencies": {
			files: `-- cluster.yaml --
CLUSTER
-- all/Chart.yaml --
apiVersion: v2
name: all
version: 1.0.0
dependencies:
- {name: inner, version: "*", repository: "file://../inner"}
- {name: redis, version: 1.0.0, repository: "https://127.0.0.1:9"}
- {name: mysql, version: 1.0.0, repository: "https://127.0.0.1:9", condition: mysql.enabled}
-- all/values.yaml --
mysql: {enabled: false}
inner:
  disks:
    node: {volumeAtachLimit: 1}
-- inner/Chart.yaml --
{apiVersion: v2, name: inner, version: 1.0.0, dependencies: [{name: aws-ebs-csi-driver, alias: disks, version: 2.50.0}]}
-- inner/values.yaml --
disks: {node: {volumeAttachLimit: 40}}
`,
			found:   []string{"attach-limit-too-high cluster.yaml:5", "values-invalid all/values.yaml:4"},
			skipped: []string{"rendered without redis: run helm dependency build all.", "The chart redis is not in the input"},
		},
		"a subchart that is switched off": {
			files: "-- cluster.yaml --\nADDON\n-- all/values.yaml --\ndisks: false\n-- all/Chart.yaml --\n" +
				"{apiVersion: v2, name: all, version: 1.0.0, dependencies: [{name: aws-ebs-csi-driver, version: 2.50.0, condition: disks}]}\n",
		},
	})
}

func TestFlux(t *testing.T) {
	const tooHigh = "attach-limit-too-high cluster.yaml:5"
	const withValues = "-- cluster.yaml --\nCLUSTER\n-- infra/release.yaml --\nRELEASE\nspec:\n  DRIVER\n"
	checkRepositories(t, map[string]repository{
		"values from a generated ConfigMap": {
			files: withValues + `  valuesFrom: [{kind: ConfigMap, name: values}]
-- infra/kustomization.yaml --
namespace: kube-system
resources: [release.yaml]
configMapGenerator: [{name: values, files: [values.yaml=disks.yaml]}]
configurations: [names.yaml]
-- infra/names.yaml --
nameReference: [{kind: ConfigMap, fieldSpecs: [{kind: HelmRelease, path: spec/valuesFrom/name}]}]
-- infra/disks.yaml --
node: {volumeAttachLimit: 40}
`, found: []string{tooHigh}},
		"one value from another file": {
			files: withValues + "  valuesFrom: [{kind: ConfigMap, name: values, valuesKey: limit, targetPath: node.volumeAttachLimit}]\n" +
				"-- other/values.yaml --\n{apiVersion: v1, kind: ConfigMap, metadata: {name: values, namespace: kube-system}, data: {limit: '40'}}\n",
			found: []string{tooHigh},
		},
		"values from a Secret": {
			files: withValues + "  valuesFrom: [{kind: Secret, name: values}]\n-- infra/secret.yaml --\napiVersion: v1\nkind: Secret\n" +
				"metadata: {name: values}\nstringData:\n  values.yaml: |\n    controller: {nodeSelector: {a: hunter2}}\n",
			found: []string{"controller-unschedulable infra/release.yaml:1"},
		},
		"an encrypted Secret": {
			files: withValues + "  valuesFrom: [{kind: Secret, name: values}]\n-- infra/secret.yaml --\n" +
				"{apiVersion: v1, kind: Secret, metadata: {name: values}, stringData: {values.yaml: 'ENC[hunter2]'}, sops: {}}\n",
			skipped: []string{`takes values from Secret "values"`},
		},
		"a chart in a registry": {
			files: "-- cluster.yaml --\nCLUSTER\n-- a.yaml --\nRELEASE\nspec: {chartRef: {kind: OCIRepository, name: a}, values: {node: {volumeAttachLimit: 40}}}\n" +
				"---\n{apiVersion: source.toolkit.fluxcd.io/v1, kind: OCIRepository, metadata: {name: a}, " +
				"spec: {url: 'oci://example.com/aws-ebs-csi-driver', ref: {tag: 2.50.0}}}\n",
			found: []string{tooHigh},
		},
		"substitutions, for each cluster": {
			files: withValues + "  values: {node: {volumeAttachLimit: '${LIMIT:=20}'}}\n" + `-- clusters/dev/infra.yaml --
FLUX
spec: {path: ./infra, postBuild: {}}
-- clusters/prod/infra.yaml --
FLUX
spec: {path: ./infra, postBuild: {substitute: {LIMIT: "40"}}}
-- clusters/test/infra.yaml --
FLUX
spec: {path: ./infra, postBuild: {substituteFrom: [{kind: Secret, name: elsewhere}]}}
`, found: []string{tooHigh + " prod"}},
		"patches, and a folder that leads to itself": {files: classInBase + `-- flux/sync.yaml --
FLUX
metadata: {name: all}
spec: {path: flux}
---
FLUX
metadata: {name: base}
spec:
  path: base
  patches: [{target: {kind: StorageClass}, patch: '- {op: replace, path: /parameters/type, value: gp3}'}]
`},
		"slips": {
			files: withValues + "  valuse: {node: {volumeAttachLimit: 40}}\n---\nFLUX\nspce: {path: infra}\n" +
				"---\n{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelase}\n---\n{apiVersion: helm.toolkit.fluxcd.io/v2}\n",
			found: []string{
				"input-misspelled infra/release.yaml:10", "input-misspelled infra/release.yaml:12", "input-misspelled infra/release.yaml:6",
			},
			skipped: []string{"has no kind", "leads to ."},
		},
		"another repository": {
			files:   "-- cluster.yaml --\nCLUSTER\n-- db.yaml --\nDATABASE\n-- a.yaml --\nFLUX\nspec: {path: ./, sourceRef: {name: platform}}\n",
			skipped: []string{`in the source "platform"`},
		},
	})
}

func TestArgoCD(t *testing.T) {
	const tooHigh = "attach-limit-too-high cluster.yaml:5"
	const sources = `-- cluster.yaml --
CLUSTER
-- values/disks.yaml --
node: {volumeAttachLimit: 40}
-- apps/disks.yaml --
APPLICATION
spec:
  sources:
  - {repoURL: "https://127.0.0.1:9/own.git", ref: own}
  - chart: aws-ebs-csi-driver
    targetRevision: 2.50.0
    helm:
`
	const patched = `-- cluster.yaml --
CLUSTER
-- a.yaml --
APPSET
spec:
  generators: [{list: {elements: [{sync: true}]}}]
  template: {spec: {source: {chart: aws-ebs-csi-driver, helm: {valuesObject: {node: {volumeAttachLimit: 40}}}}}}
  templatePatch: |
`
	unsettled := []string{"has values that its templates do not resolve"}
	checkRepositories(t, map[string]repository{
		"a patch of the sync policy": {
			files: patched + "    {{- if .sync }}\n    spec: {syncPolicy: {automated: {prune: {{ .sync }} }}}\n    {{- end }}\n",
			found: []string{tooHigh},
		},
		"a patch of the source":    {files: patched + "    spec: {source: {helm: {valuesObject: {}}}}\n", skipped: unsettled},
		"a patch from a parameter": {files: patched + "    {{- if .sync }}{{ toYaml .patch }}{{ end }}\n", skipped: unsettled},
		"a spec from a parameter":  {files: patched + "    spec: {{ toJson .spec }}\n", skipped: unsettled},
		"a file of another source": {files: sources + "      valueFiles: [$own/values/disks.yaml]\n", found: []string{tooHigh}},
		"parameters win": {
			files: sources + "      valueFiles: [$own/values/disks.yaml]\n      parameters: [{name: node.volumeAttachLimit, value: '20'}]\n",
		},
		"values as text": {
			files: sources + "      values: |\n        a: 1\n        a: 2\n",
			found: []string{"values-invalid apps/disks.yaml:12"},
		},
		"a missing file": {
			files:   sources + "      valueFiles: [$own/values/disks.yaml, $own/gone.yaml]\n",
			skipped: []string{"$own/gone.yaml"},
		},
		"a file that may be missing": {
			files: sources + "      ignoreMissingValueFiles: true\n      valueFiles: [$own/values/disks.yaml, $own/values/gone.yaml]\n",
			found: []string{tooHigh},
		},
		"a folder with settings": {
			files: "-- cluster.yaml --\nADDON\n-- db/kustomization.yaml --\nresources: [db.yaml]\n-- db/db.yaml --\nDATABASE\n" +
				"-- a.yaml --\nAPPLICATION\nspec: {source: {path: db, kustomize: {replicas: [{name: db, count: 500}]}}}\n",
			found: []string{"startup-taint-missing cluster.yaml:5", "workload-does-not-fit a.yaml:4"},
		},
		"a list of clusters": {files: `-- cluster.yaml --
CLUSTER
-- a.yaml --
APPSET
spec:
  goTemplate: true
  generators: [{list: {elements: [{name: dev, limit: "20"}, {name: prod, limit: "40"}]}}]
  template:
    spec:
      destination: {name: "{{name}}"}
      source: {chart: aws-ebs-csi-driver, helm: {values: "node: {volumeAttachLimit: {{ .limit }}}"}}
`, found: []string{tooHigh + " prod"}},
		"folders, on clusters that are not known": {files: storeChart + `-- a.yaml --
APPSET
spec:
  generators: [{matrix: {generators: [{clusters: {}}, {git: {directories: [{path: charts/*}]}}]}}]
  template:
    spec:
      destination: {name: "{{name}}"}
      source: {path: "{{path}}", helm: {valuesObject: {type: "{{metadata.labels.type}}"}}}
`},
		"a plugin": {
			files:   "-- cluster.yaml --\nADDON\n-- a.yaml --\nAPPLICATION\nspec: {source: {path: a, plugin: {name: a}}}\n",
			skipped: []string{"is rendered by a plugin"},
		},
	})
}

func TestClustersAreToldApartByFolder(t *testing.T) {
	other := strings.Replace(eksCluster, "demo", "other", 1) + withAddon
	many := strings.Replace(snippets.Replace("DATABASE"), "replicas: 1", "replicas: 500", 1)
	stages := "-- envs/prod/cluster.yaml --\nADDON\n-- envs/dev/cluster.yaml --\n" + other + "\n"
	checkRepositories(t, map[string]repository{
		"objects go to the cluster around them": {
			files: "-- a/cluster.yaml --\nADDON\n-- a/k8s/db.yaml --\n" + many + "\n-- b/cluster.yaml --\n" + other,
			found: []string{"startup-taint-missing a/cluster.yaml:5 a", "workload-does-not-fit a/k8s/db.yaml:5 a"},
		},
		"prod goes with production": {
			files: stages + "-- clusters/production/db.yaml --\n" + many,
			found: []string{"startup-taint-missing envs/prod/cluster.yaml:5 prod", "workload-does-not-fit clusters/production/db.yaml:5 prod"},
		},
		"unless they are alternatives": {
			files: stages + "-- clusters/production/db.yaml --\n" + many + "\n-- clusters/prod/db.yaml --\nDATABASE\n",
		},
		"two defaults in two clusters": {
			files: "-- clusters/a/class.yaml --\nCLASS\nmetadata: {name: a, DEFAULT}\n-- clusters/b/class.yaml --\nCLASS\nmetadata: {name: b, DEFAULT}\n",
		},
		"Karpenter in Terraform, and its pool elsewhere": {
			files: "-- cluster.yaml --\nADDON\n-- main.tf --\nresource \"helm_release\" \"a\" { chart = \"karpenter\" }\n" +
				"-- pools/a.yaml --\n{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: a}, " +
				"spec: {template: {metadata: {labels: {node.kubernetes.io/instance-type: m7i.large}}}}}\n",
			found: []string{"single-instance-type pools/a.yaml:1"},
		},
		"a cluster that is named as a variant": {
			files: "-- cluster.yaml --\n" + strings.Replace(other, "other", "shop-dev", 1) +
				"-- dev/db.yaml --\nDATABASE\n-- prod/db.yaml --\n" + many,
		},
		"a claim for a cluster on a laptop": {
			files: "-- cluster.yaml --\nADDON\n-- kind.yaml --\n{apiVersion: kind.x-k8s.io/v1alpha4, kind: Cluster}\n" +
				"-- a.yaml --\n{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a}, spec: {storageClassName: standard}}\n" +
				"-- b.yaml --\n{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: b}, spec: {storageClassName: fast}}\n",
			found: []string{"storage-class-missing b.yaml:1"},
		},
		"one driver in each folder": {
			files: "-- cluster.yaml --\nCLUSTER\n-- dev/a.yaml --\nRELEASE\nspec:\n  DRIVER\n-- prod/a.yaml --\nRELEASE\nspec:\n  DRIVER\n",
		},
	})
}

func TestSummaryAndVerbose(t *testing.T) {
	archive := storeChart + "-- a/kustomization.yaml --\nresources: [db.yaml]\n-- a/db.yaml --\nDATABASE\n"
	for i := range 30 {
		archive += fmt.Sprintf("-- far%d/kustomization.yaml --\nresources: ['https://127.0.0.1:9/%[1]d']\n", i)
	}
	inRepository(t, archive)
	short := ebsk8s("", "check")
	short.expect(t, exitFindings, "Read 35 files, 31 overlays and 1 chart.\n", "30 bases and paths were not followed", "--verbose lists")
	if got := strings.Count(ebsk8s("", "check", "--verbose").stdout, "is remote"); got != 30 {
		t.Errorf("--verbose lists %d", got)
	}
}

func TestAnOverlayWithoutItsBase(t *testing.T) {
	inRepository(t, classInBase+"-- prod/kustomization.yaml --\nresources: [../base]\n")
	ebsk8s("", "check", "prod").expect(t, exitUnusable, "../base is outside the checked folders")
	ebsk8s("", "check", "prod/kustomization.yaml").expect(t, exitUnusable, "is built with its folder")
	ebsk8s("", "check", "prod", "base").expect(t, exitFindings, "storage-class-parameters")
}

func TestAnImageOverrideSetsTheDriversVersion(t *testing.T) {
	const image = "mirror.example.com:5000/aws-ebs-csi-driver"
	const plugin = "-- driver/plugin.yaml --\n{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: ebs-csi-node}, spec: " +
		"{template: {spec: {containers: [{name: ebs-plugin, image: '" + image + ":v1.40.0', args: [node]}]}}}}\n" +
		"-- driver/kustomization.yaml --\nresources: [plugin.yaml]\n-- cluster.yaml --\nCLUSTER\n-- entry.yaml --\n"
	for name, entry := range map[string]string{
		"Flux":                 "FLUX\nmetadata: {name: a}\nspec: {path: driver, images: [{name: '" + image + "', newTag: v1.55.0}]}",
		"Argo CD":              "APPLICATION\nspec: {source: {path: driver, kustomize: {images: ['" + image + ":v1.55.0']}}}",
		"Argo CD, with a name": "APPLICATION\nspec: {source: {path: driver, kustomize: {images: ['" + image + "=far/aws-ebs-csi-driver:v1.55.0']}}}",
	} {
		t.Run(name, func(t *testing.T) {
			inRepository(t, plugin+entry)
			if printed := ebsk8s("", "check"); !strings.Contains(printed.stdout, "the driver 1.55.0") {
				t.Errorf("%s%s", printed.stdout, printed.stderr)
			}
		})
	}
}

func TestOtherToolsAreNamed(t *testing.T) {
	const needsDriver = "-- cluster.yaml --\nCLUSTER\n-- class.yaml --\nCLASS\nmetadata: {name: fast}\n"
	const helmfile = needsDriver + "-- helmfile.yaml.gotmpl --\nreleases:\n  - name: {{ .Values.name }}\n    chart: "
	const pulumi = needsDriver + "-- infra/Pulumi.yaml --\nname: infra\n-- infra/src/main.py --\n"
	noDriver := []string{"driver-not-installed class.yaml:3"}
	checkRepositories(t, map[string]repository{
		"a Helmfile with the driver": {files: helmfile + "ebs/aws-ebs-csi-driver\n", skipped: []string{"it is a template"}},
		"a Helmfile without it":      {files: helmfile + "a/web\n", found: noDriver, skipped: []string{"it is a template"}},
		"Pulumi with EKS":            {files: pulumi + "import pulumi_eks\n", skipped: []string{"infra/Pulumi.yaml: Pulumi is not read"}},
		"Pulumi without it":          {files: pulumi + "weeks = 2\n", found: noDriver},
		"CloudFormation": {
			files:   needsDriver + `-- stack.json --` + "\n" + `{"Resources": {"Disks": {"Type": "AWS::EKS::Addon"}}}`,
			skipped: []string{"CloudFormation is not read"},
		},
		"Crossplane": {
			files:   needsDriver + "-- nodes.yaml --\napiVersion: eks.aws.upbound.io/v1beta1\nkind: NodeGroup\nmetadata: {name: a}\n",
			skipped: []string{"nodes.yaml: A node group of Crossplane"},
		},
	})
}

func TestAStrayPartOfAnOverlayIsNotGivenTheDefaultCNI(t *testing.T) {
	inRepository(t, `-- pools/kustomization.yaml --
resources: [pool.yaml]
-- pools/pool.yaml --
{apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {name: c}, spec: {amiFamily: AL2023}}
---
{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: a}, spec: {template: {spec: {nodeClassRef: {name: c},
  requirements: [{key: node.kubernetes.io/instance-type, operator: In, values: [m5.xlarge, m6i.xlarge]}]}}}}
-- stray/kustomization.yaml --
resources: [../pools]
-- whole/kustomization.yaml --
resources: [../pools, cilium.yaml]
-- whole/cilium.yaml --
RELEASE
spec: {chart: {spec: {chart: cilium}}, values: {ipam: {mode: cluster-pool}}}
`)
	result := ebsk8s("", "check", "--strict", "--kubernetes-version", "1.33")
	result.expect(t, exitClean, "The CNI or its settings are not known")
}

func TestStorageThatNoReaderSeesIsNamed(t *testing.T) {
	const cluster = "-- cluster.yaml --\nADDON\n"
	const values = "-- db/values.yaml --\npersistence:\n  storageClass: fast\n"
	const postgres = cluster + "-- db.yaml --\nRELEASE\nspec:\n  chart: {spec: {chart: postgresql}}\n"
	checkRepositories(t, map[string]repository{
		"a chart in another repository": {
			files: cluster + "-- a.yaml --\nRELEASE\nspec: {chart: {spec: {chart: charts/web, sourceRef: {kind: GitRepository}}}}\n" +
				"---\nAPPLICATION\nspec: {source: {path: charts/shop, helm: {}}}\n",
			skipped: []string{"The chart web is not in the input", "The chart shop is not in the input"},
		},
		"a chart of add-ons": {
			files: "-- cluster.yaml --\nCLUSTER\n-- class.yaml --\nCLASS\nmetadata: {name: fast}\n" +
				"-- a.yaml --\nRELEASE\nspec: {chart: {spec: {chart: addons}}, values: {awsEbsCsiDriver: {enabled: true}}}\n",
			skipped: []string{"gives it awsEbsCsiDriver"},
		},
		"values alone": {files: cluster + values, skipped: []string{"db/values.yaml looks like a chart's values"}},
		"values of a release": {
			files: cluster + values + "-- app.yaml --\nAPPLICATION\nspec: {sources: [{repoURL: own, ref: own}, " +
				"{chart: web, helm: {valueFiles: [$own/db/values.yaml]}}]}",
			skipped: []string{"gives it persistence.storageClass"},
		},
		"a script that installs the driver": {
			files: "-- cluster.yaml --\nCLUSTER\n-- class.yaml --\nCLASS\nmetadata: {name: fast}\n" +
				"-- up.sh --\neksctl create addon \\\n  --name aws-ebs-csi-driver\n",
			skipped: []string{"up.sh: A script that sets up storage"},
		},
		"a script that does not":         {files: cluster + "-- up.sh --\nhelm uninstall aws-ebs-csi-driver\nkubectl get storageclass\n"},
		"a chart that makes claims":      {files: postgres, skipped: []string{"The chart postgresql is not in the input"}},
		"unless it is told to make none": {files: postgres + "  values: {primary: {persistence: {enabled: false}}}\n"},
	})
}

func TestARendererThatCannotRunGivesNoResult(t *testing.T) {
	for _, archive := range []string{storeChart, classInBase} {
		inRepository(t, archive)
		t.Setenv("EBSK8S_RENDERER", "")
		ebsk8s("", "check").expect(t, exitFindings)
		t.Setenv("EBSK8S_RENDERER", "1") // it keeps the renderer from starting
		for _, args := range [][]string{{"check"}, {"check", "--allow-empty"}, {"map"}} {
			ebsk8s("", args...).expect(t, exitUnusable, "was not built, so the check has no result")
		}
	}
}

func TestCommandsToPasteAreQuoted(t *testing.T) {
	inRepository(t, `-- cluster.yaml --
ADDON
-- it's $(a)/Chart.yaml --
{apiVersion: v2, name: a, version: 1.0.0, dependencies: [{name: b}]}
-- a;b/Chart.yaml --
{apiVersion: v2, name: a, version: 1.0.0, dependencies: [{name: b}]}
-- a;b/templates/a.yaml --
{{ include "b" . }}
-- -f/Chart.yaml --
CHART
-- -f/templates/a.yaml --
{{ fail "no" }}
-- a  b/kustomization.yaml --
openapi: {version: none}
`)
	ebsk8s("", "check", "--verbose").expect(t, exitClean, `helm dependency build 'it'\''s $(a)'.`,
		"helm dependency build 'a;b'.", "helm template ./-f with", "kustomize build 'a  b'.")
	ebsk8s("", "limit", "z9.large;id").expect(t, exitUnusable, "--instance-type 'z9.large;id,attachment_kind=KIND,")
}
