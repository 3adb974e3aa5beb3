package main

import (
	"encoding/json"
	"fmt"
	"iter"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// leadingObjects have the keys that are read of Flux, Argo CD and kustomize, and lead to nothing that needs a build.
const leadingObjects = `
RELEASE
spec:
  chart: {spec: {chart: aws-ebs-csi-driver, version: 2.50.0, valuesFiles: [a], sourceRef: {kind: a}}}
  values: {node: {tolerations: [{key: a}]}}
  valuesFrom: [{kind: ConfigMap, name: a, valuesKey: a, targetPath: "a[0]", optional: true}, {kind: Secret, name: a}]
  postRenderers: [{kustomize: {}}]
  kubeConfig: {secretRef: {name: a}}
---
RELEASE
spec: {chartRef: {kind: OCIRepository, name: a}}
---
FLUX
spec: {path: plain, targetNamespace: a, postBuild: {substitute: {a: b}, substituteFrom: [{kind: ConfigMap, name: a}]}}
---
APPLICATION
spec:
  destination: {name: a, namespace: a}
  sources:
  - {path: plain, directory: {recurse: true, include: "*", exclude: "{a,b}"}}
  - chart: web
    helm:
      valueFiles: [$a/a]
      valuesObject: {extraObjects: [{apiVersion: v1, kind: Pod}], persistence: {enabled: true, storageClass: a}}
      parameters: [{name: a, value: b}]
      fileParameters: [{name: a}]
  - {chart: cilium, helm: {values: "eni: {enabled: true}"}}
---
APPSET
spec:
  generators:
  - matrix: {generators: [{list: {elements: [{a: {b: c}}]}}, {git: {directories: [{path: "pl*", exclude: false}]}}]}
  - merge: {generators: [{clusters: {values: {a: b}}}, {git: {files: [{path: "plain/**/*.yaml"}]}}]}
  template: {metadata: {name: a}, spec: {source: {path: "{{path}}"}}}
---
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
spec: {instances: 1, storage: {size: 1Gi, pvcTemplate: {}}, tablespaces: [{storage: {}}], affinity: {podAntiAffinityType: required}}
---
apiVersion: apps/v1
kind: DaemonSet
spec: {template: {spec: {containers: [{name: ebs-plugin, image: "a:1", args: [a], env: [{name: a, value: b}]}]}}}
`

// malformed yields the tree each time that one of its values has been replaced by one of another type.
func malformed(root *value.Node) iter.Seq[*value.Node] {
	others := []any{nil, "${a}", -1, []any{nil}, map[string]any{}}
	return func(yield func(*value.Node) bool) {
		for queue := []*value.Node{root.At("spec")}; len(queue) > 0; queue = queue[1:] {
			node, original := queue[0], *queue[0]
			for _, other := range others {
				if *node = *value.FromPlain(other, 0); !yield(root) {
					return
				}
			}
			*node = original
			queue = append(queue, node.Items...)
			for _, field := range node.Fields {
				queue = append(queue, field.Value)
			}
		}
	}
}

func TestNoMalformedObjectStopsAFolder(t *testing.T) {
	documents, err := value.Parse(snippets.Replace(leadingObjects))
	if err != nil {
		t.Fatal(err)
	}
	for i, document := range documents {
		t.Run(fmt.Sprint(i, document.TextAt("kind")), func(t *testing.T) {
			files := map[string]string{
				"plain/class.yaml": snippets.Replace("CLASS\nmetadata: {name: a}\nparameters: {type: io1}"),
				"map.yaml":         "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: b}}",
			}
			for object := range malformed(document) {
				text, _ := json.Marshal(object.Plain())
				files[fmt.Sprintf("%d.json", len(files))] = string(text)
			}
			inFolder(t, files)
			ebsk8s("", "check").expect(t, exitFindings, "storage-class-parameters")
		})
	}
}
