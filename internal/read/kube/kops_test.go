package kube_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
)

func kopsCluster(settings string) string {
	return "{apiVersion: kops.k8s.io/v1alpha2, kind: Cluster, metadata: {name: demo}, spec: {subnets: [" +
		"{name: private-a, zone: us-east-1a}, {name: private-b, zone: us-east-1b}, {name: c, zone: us-east-1c, type: Utility}], " +
		settings + "}}\n---\n"
}

func kopsGroup(name, settings string) string {
	return "{apiVersion: kops.k8s.io/v1alpha2, kind: InstanceGroup, metadata: {name: " + name +
		", labels: {kops.k8s.io/cluster: demo}}, spec: {" + settings + "}}\n"
}

func TestKopsDefaults(t *testing.T) {
	c := read(t, kopsGroup("db", "role: Node, machineType: m5.large"), kopsCluster(""))
	labels := map[string]string{"kops.k8s.io/instancegroup": "db", "node-role.kubernetes.io/node": ""}
	same(t, "cluster", c, cluster.Cluster{
		Name: "demo", ByKops: true, KopsClassesAt: &cluster.Place{File: "1.yaml", Line: 1}, Gaps: []cluster.Gap{{Rule: cluster.AllRules, Hides: gap.Groups}}, Network: attach.Network{CNI: attach.Overlay},
		Drivers: []cluster.Driver{{Installer: cluster.ByKops, Place: cluster.Place{File: "1.yaml", Line: 1}}},
		Groups: []cluster.Group{{
			Name: "db", Place: cluster.Place{File: "0.yaml", Line: 1}, Manager: cluster.Kops, InstanceTypes: []string{"m5.large"},
			Zones: []string{"us-east-1a", "us-east-1b"}, Min: 2, Max: 2, Start: 2, HopLimit: 1, MaxPods: 110,
			Image: attach.Image{Family: attach.Custom}, ToolLabels: labels, Tags: cluster.TemplateTags(labels, nil),
		}},
	})
}

func TestKopsGroups(t *testing.T) {
	type g = cluster.Group
	testGroups(t, func(t *testing.T, settings string) g {
		return read(t, kopsCluster("")+kopsGroup("db", "machineType: m5.large, "+settings)).Groups[0]
	}, map[string]groupCase{
		"subnets":      {"subnets: [private-b]", func(g *g) { g.Zones = []string{"us-east-1b"} }},
		"sizes":        {"minSize: 0, maxSize: 3", func(g *g) { g.Min, g.Start, g.Max = 0, 0, 3 }},
		"mixed":        {"mixedInstancesPolicy: {instances: [c5.large, c5a.large]}", func(g *g) { g.InstanceTypes = []string{"c5.large", "c5a.large"} }},
		"requirements": {"mixedInstancesPolicy: {instanceRequirements: {}}", func(g *g) { g.InstanceTypes, g.Unknown = nil, cluster.Types }},
		"AL2":          {"image: amazon/amzn2-ami-hvm-2.0", func(g *g) { g.Image.Family = attach.AL2 }},
		"Karpenter":    {"manager: Karpenter", func(g *g) { g.Manager = cluster.Karpenter }},
		"machine": {"volumes: [{device: /dev/xvdd}], kubelet: {maxPods: 30}, instanceMetadata: {httpPutResponseHopLimit: 3}", func(g *g) {
			g.ExtraVolumes, g.MaxPods, g.HopLimit = 1, 30, 3
		}},
		"tags": {"taints: ['dedicated=db:NoSchedule'], nodeLabels: {tier: db}, cloudLabels: {a: b}", func(g *g) {
			g.Taints, g.Labels = dedicated, map[string]string{"tier": "db"}
			g.Tags["a"], g.Tags[cluster.LabelTagPrefix+"tier"], g.Tags[cluster.TaintTagPrefix+"dedicated"] = "b", "db", "db:NoSchedule"
		}},
	})
}

func TestKopsRoles(t *testing.T) {
	for _, role := range []string{"Master", "ControlPlane"} {
		c := read(t, kopsCluster("kubelet: {maxPods: 50}"), kopsGroup("main", "role: "+role), kopsGroup("jump", "role: Bastion"), kopsGroup("db", ""))
		g := c.Groups[0]
		same(t, "flags", []bool{c.MayLack(gap.Groups), g.ControlPlane, g.NoEBS}, []bool{false, true, true})
		same(t, "counts", []int{len(c.Groups), g.Min, g.Max, g.MaxPods, c.Groups[1].MaxPods}, []int{2, 1, 1, 110, 50})
		same(t, "taints", g.Taints, []corev1.Taint{{Key: cluster.ControlPlaneLabel, Effect: corev1.TaintEffectNoSchedule}})
	}
}

func TestKopsGroupsWithoutTheirCluster(t *testing.T) {
	c := read(t, kopsGroup("a", "machineType: m5.large, subnets: [us-east-1a]"), kopsGroup("b", "machineType: m5.large, subnets: [utility-us-east-1a]"))
	same(t, "flags", []bool{c.MayLack(gap.Groups), c.NetworkUnknown, c.ByKops}, []bool{true, true, true})
	same(t, "zones", [][]string{c.Groups[0].Zones, c.Groups[1].Zones}, [][]string{{"us-east-1a"}, nil})
	same(t, "unknown", c.Groups[1].Unknown, cluster.Zones|cluster.MaxPods)
}

func TestKopsGroupPrefersTheClusterInItsFile(t *testing.T) {
	other := strings.ReplaceAll(kopsCluster(""), "private", "public")
	clusters, err := assembled(other, kopsCluster("")+kopsGroup("db", "subnets: [private-a]"), other)
	if err != nil || len(clusters) != 3 || len(clusters[1].Groups) != 1 {
		t.Fatalf("want three definitions apart, and the group in the second; got %+v and %v", clusters, err)
	}
	same(t, "zones", clusters[1].Groups[0].Zones, []string{"us-east-1a"})
}

func TestKopsDriver(t *testing.T) {
	const settings = "{version: v1.58.0, volumeAttachLimit: 20, hostNetwork: true}"
	for _, text := range []string{"cloudConfig: {awsEBSCSIDriver: " + settings + "}", "cloudProvider: {aws: {ebsCSIDriver: " + settings + "}}"} {
		same(t, text, read(t, kopsCluster(text+", iam: {useServiceAccountExternalPermissions: true}")).Drivers, []cluster.Driver{{
			Installer: cluster.ByKops, Place: cluster.Place{File: "0.yaml", Line: 1}, Version: release.Must("v1.58.0"),
			Kops: cluster.KopsDriver{Limit: new(20), HostNetwork: true, ExternalPermissions: true},
		}})
	}
	same(t, "unmanaged", read(t, kopsCluster("cloudConfig: {awsEBSCSIDriver: {managed: false}}")).Drivers, nil)
}

func TestKopsNetworks(t *testing.T) {
	for text, want := range map[string]attach.Network{
		"networking: {amazonvpc: {env: [{name: MAX_ENI, value: '2'}]}}": {CNI: attach.VPC, MaxENIs: 2},
		"networking: {cilium: {ipam: eni}}":                             {CNI: attach.CiliumENI},
		"networking: {calico: {}}, nonMasqueradeCIDR: '::/0'":           {CNI: attach.Overlay, IPv6: new(true)},
		"networking: {cni: {}}":                                         {},
	} {
		c := read(t, kopsCluster(text))
		same(t, text, c.Network, want)
		same(t, text, c.NetworkUnknown, want.CNI == "")
	}
}

func TestKopsAutoscalerVersion(t *testing.T) {
	for text, want := range map[string]string{
		"kubernetesVersion: 1.31.2":                                                                  "",
		"kubernetesVersion: 1.31.2, clusterAutoscaler: {enabled: true}":                              "1.31.2",
		"kubernetesVersion: 1.27.2, clusterAutoscaler: {enabled: true}":                              "",
		"clusterAutoscaler: {enabled: true, image: 'example.com:5000/autoscaler:v1.26.1@sha256:ab'}": "v1.26.1",
	} {
		same(t, text, read(t, kopsCluster(text)).Versions.Autoscaler.String(), want)
	}
}
