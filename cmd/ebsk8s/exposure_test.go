package main

import (
	"strings"
	"testing"
)

func TestAGroupWithTheSubnetsOfItsClusterSpansZones(t *testing.T) {
	const (
		start = `variable "ids" {}
variable "others" {}
resource "aws_eks_addon" "ebs" {
  cluster_name = "c"
  addon_name   = "aws-ebs-csi-driver"
}
`
		plain = `resource "aws_eks_cluster" "c" {
  name = "c"
  vpc_config { subnet_ids = CLUSTER }
}
resource "aws_eks_node_group" "g" {
  cluster_name = "c"
  subnet_ids   = GROUP
}`
		module = `module "eks" {
  source                   = "terraform-aws-modules/eks/aws"
  name                     = "c"
  control_plane_subnet_ids = CLUSTER
  subnet_ids               = GROUP
  eks_managed_node_groups  = { g = {} }
}`
		submodule = `module "eks" {
  source     = "terraform-aws-modules/eks/aws"
  name       = "c"
  subnet_ids = CLUSTER
}
module "g" {
  source       = "terraform-aws-modules/eks/aws//modules/eks-managed-node-group"
  cluster_name = "c"
  subnet_ids   = GROUP
}`
		two = `["subnet-0a", "subnet-0b"]`
	)
	for _, c := range []struct {
		cluster, group string
		spans          bool
	}{
		{"var.ids", "var.ids", true}, {two, two, true}, {two, `["subnet-0c", "subnet-0b", "subnet-0a"]`, true},
		{"var.ids", "var.others", false}, {"var.ids", "[var.ids[0]]", false}, {"var.ids", "slice(var.ids, 0, 1)", false},
		{"var.ids.a", "var.ids.b", false}, {two, `["subnet-0a", "subnet-0c"]`, false},
	} {
		for name, code := range map[string]string{"resources": plain, "module": module, "submodule": submodule} {
			t.Run(name+" "+c.cluster+" "+c.group, func(t *testing.T) {
				inFolder(t, tree{"main.tf": start + strings.NewReplacer("CLUSTER", c.cluster, "GROUP", c.group).Replace(code)})
				want := map[bool]string{true: "would span several zones", false: "does not resolve the zones"}[c.spans]
				if said := saidOf(t, "group-spans-zones"); !strings.Contains(said, want) {
					t.Errorf("want %q, got %q", want, said)
				}
			})
		}
	}
}

func TestTheCureOfADeadlockIsWhereTheStrategyIsWritten(t *testing.T) {
	const claim = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}"
	for want, files := range map[string]tree{
		"In values.yaml, change RollingUpdate at that line to Recreate": {
			"Chart.yaml": "{apiVersion: v2, name: a, version: 1.0.0}", "templates/claim.yaml": claim,
			"values.yaml": "updateStrategy:\n  type: RollingUpdate\n",
			"templates/web.yaml": `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  strategy:
    type: {{ .Values.updateStrategy.type }}
  template: {spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]}}
`,
		},
		`In spec, set strategy { type = "Recreate" }`: {"claim.yaml": claim, "main.tf": `resource "kubernetes_deployment_v1" "web" {
  metadata { name = "web" }
  spec {
    template {
      spec {
        volume {
          persistent_volume_claim { claim_name = "data" }
        }
      }
    }
  }
}`},
	} {
		inFolder(t, files)
		checkWith("").expect(t, exitClean, want)
	}
}
