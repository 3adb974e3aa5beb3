package kube_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/iam"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
)

const eksctl = "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {name: demo, version: 1.30}\n"

func managed(settings string) string {
	return eksctl + "managedNodeGroups:\n- {name: db, " + settings + "}\n"
}

var dedicated = []corev1.Taint{{Key: "dedicated", Value: "db", Effect: corev1.TaintEffectNoSchedule}}

func TestEksctlDefaults(t *testing.T) {
	c := read(t, managed(""))
	same(t, "version", c.Versions.Kubernetes.String(), "1.30")
	same(t, "place", c.MadeAt, cluster.Place{File: "0.yaml", Line: 1})
	c.Versions, c.MadeAt = cluster.Versions{}, cluster.Place{}
	same(t, "cluster", c, cluster.Cluster{Name: "demo", ByEksctl: true, Groups: []cluster.Group{{
		Name: "db", Place: cluster.Place{File: "0.yaml", Line: 5}, Manager: cluster.EKS, InstanceTypes: []string{"m5.large"},
		InEveryZone: true, Unknown: cluster.Zones, Min: 2, Max: 2, Start: 2, HopLimit: 2,
		ToolLabels: map[string]string{
			"alpha.eksctl.io/cluster-name": "demo", "alpha.eksctl.io/nodegroup-name": "db",
			cluster.NodeGroupLabel: "db", cluster.CapacityTypeLabel: "ON_DEMAND",
		},
	}}})
}

func TestEksctlManagedGroups(t *testing.T) {
	type g = cluster.Group
	testGroups(t, func(t *testing.T, settings string) g { return read(t, managed(settings)).Groups[0] }, map[string]groupCase{
		"desired alone":  {"desiredCapacity: 5", func(g *g) { g.Min, g.Start, g.Max = 5, 5, 5 }},
		"from zero":      {"minSize: 0, maxSize: '4'", func(g *g) { g.Min, g.Start, g.Max = 0, 0, 4 }},
		"types":          {"instanceTypes: [M5.XLarge, m5a.xlarge]", func(g *g) { g.InstanceTypes = []string{"m5.xlarge", "m5a.xlarge"} }},
		"selector":       {"instanceSelector: {vCPUs: 2}", func(g *g) { g.InstanceTypes = nil; g.Unknown |= cluster.Types }},
		"spot":           {"spot: true", func(g *g) { g.ToolLabels[cluster.CapacityTypeLabel] = "SPOT" }},
		"taint list":     {"taints: [{key: dedicated, value: db, effect: NoSchedule}]", func(g *g) { g.Taints = dedicated }},
		"taint map":      {"taints: {dedicated: 'db:NoSchedule'}", func(g *g) { g.Taints = dedicated }},
		"bare effect":    {"taints: {a: NoExecute}", func(g *g) { g.Taints = []corev1.Taint{{Key: "a", Effect: "NoExecute"}} }},
		"tags stay away": {"tags: {a: b}", func(*g) {}},
		"machine": {"disablePodIMDS: true, maxPodsPerNode: 20, additionalVolumes: [{volumeName: /dev/sdb}]", func(g *g) {
			g.HopLimit, g.MaxPods, g.ExtraVolumes = 1, 20, 1
		}},
		"own bootstrap":       {"overrideBootstrapCommand: 'bootstrap.sh --max-pods=9'", func(g *g) { g.Unknown |= cluster.MaxPods }},
		"custom AMI":          {"ami: ami-1, amiFamily: AmazonLinux2", func(g *g) { g.Image = attach.Image{Family: attach.AL2, Type: attach.CustomType} }},
		"custom Bottlerocket": {"ami: ami-1, amiFamily: Bottlerocket", func(g *g) { g.Image = attach.Image{Family: attach.Bottlerocket, Type: attach.CustomType} }},
		"EFA":                 {"efaEnabled: true, instanceType: p4d.24xlarge", func(g *g) { g.InstanceTypes, g.ExtraENIs = []string{"p4d.24xlarge"}, 3 }},
		"launch template": {"launchTemplate: {id: lt-1}", func(g *g) {
			g.InstanceTypes, g.HopLimit = nil, 0
			g.Unknown |= cluster.Types | cluster.Disks | cluster.Metadata | cluster.MaxPods
		}},
		"add-on policy":    {"iam: {withAddonPolicies: {ebs: true}}", func(g *g) { g.VolumeRoles = []*iam.Role{iam.NodeRole(`"db"`, iam.Managed(iam.DriverPolicy))} }},
		"EBS policy":       {"iam: {attachPolicyARNs: ['arn:aws:iam::aws:policy/service-role/AmazonEBSCSIDriverPolicy']}", func(g *g) { g.VolumeRoles = []*iam.Role{iam.NodeRole(`"db"`, iam.Managed(iam.DriverPolicy))} }},
		"other AWS policy": {"iam: {attachPolicyARNs: ['arn:aws:iam::aws:policy/AmazonEKSWorkerNodePolicy']}", func(*g) {}},
		"own policy":       {"iam: {attachPolicyARNs: ['arn:aws:iam::111122223333:policy/a']}", func(g *g) { g.Unknown |= cluster.NodeRole }},
		"own role":         {"iam: {instanceRoleARN: a}", func(g *g) { g.Unknown |= cluster.NodeRole }},
	})
}

func TestEksctlTags(t *testing.T) {
	tags := read(t, managed("propagateASGTags: true, labels: {tier: db}, taints: {a: 'x:NoSchedule', b: 'x:NoSchedule'}, "+
		"tags: {"+cluster.TaintTagPrefix+"b: 'x:NoSchedule'}")).Groups[0].Tags
	same(t, "label", tags[cluster.LabelTagPrefix+"tier"], "db")
	same(t, "propagated taint", tags[cluster.TaintTagPrefix+"a"], "x")
	same(t, "explicit taint", tags[cluster.TaintTagPrefix+"b"], "x:NoSchedule")
}

func TestEksctlSelfManagedGroup(t *testing.T) {
	g := read(t, eksctl+`nodeGroups:
- name: db
  instanceType: mixed
  instancesDistribution: {instanceTypes: [m5.large, m5a.large]}
  kubeletExtraConfig: {maxPods: 12}
  labels: {tier: db}
  tags: {a: b}`).Groups[0]
	same(t, "manager", g.Manager, cluster.Self)
	same(t, "types", g.InstanceTypes, []string{"m5.large", "m5a.large"})
	same(t, "tags", g.Tags, map[string]string{"a": "b"})
	same(t, "max pods", g.MaxPods, 12)
}

func TestEksctlZones(t *testing.T) {
	const vpc = `vpc:
  subnets:
    public: {us-east-1a: {id: subnet-a}, us-east-1b: {id: subnet-b}}
    private: {one: {id: subnet-1, az: us-east-1c}, db-subnet-1a: {id: subnet-2}}
`
	type zones struct {
		Names          []string
		Every, Unknown bool
	}
	for text, want := range map[string]zones{
		managed("") + "availabilityZones: [us-east-1b, us-east-1a]": {Names: []string{"us-east-1a", "us-east-1b"}},
		managed("") + vpc: {Names: []string{"us-east-1a", "us-east-1b"}},
		managed("availabilityZones: [us-east-1b]") + vpc:                         {Names: []string{"us-east-1b"}},
		managed("subnets: [subnet-b]") + vpc:                                     {Names: []string{"us-east-1b"}},
		managed("privateNetworking: true, subnets: [one]") + vpc:                 {Names: []string{"us-east-1c"}},
		managed("privateNetworking: true, subnets: [db-subnet-1a]") + vpc:        {Unknown: true},
		managed("privateNetworking: true") + vpc:                                 {Names: []string{"us-east-1c"}, Unknown: true},
		managed("subnets: [subnet-x, subnet-y]"):                                 {Unknown: true},
		managed("availabilityZones: [use1-az1]"):                                 {Unknown: true},
		managed("") + "availabilityZones: [use1-az1, use1-az2]":                  {Every: true, Unknown: true},
		managed("") + "outpost: {controlPlaneOutpostARN: 'arn:aws:outposts:::'}": {Unknown: true},
	} {
		g := read(t, text).Groups[0]
		same(t, text, zones{g.Zones, g.InEveryZone, g.Unknown.Has(cluster.Zones)}, want)
	}
}

func TestEksctlAddons(t *testing.T) {
	c := read(t, eksctl+`addons:
- name: aws-ebs-csi-driver
  version: latest
  configurationValues: |
    node:
      volumeAttachLimit: 20
- name: vpc-cni
  configurationValues: '{"env": {"MAX_ENI": "2"}}'
addonsConfig: {disableDefaultAddons: true}
kubernetesNetworkConfig: {ipFamily: IPv6}`)
	driver := c.Driver()
	same(t, "stated", []bool{driver.Version.Known(), driver.Assumed, driver.RoleShown, c.NetworkUnknown}, []bool{false, false, true, false})
	same(t, "place", driver.PlaceOf("node", "volumeAttachLimit").String(), "0.yaml:9")
	same(t, "network", c.Network, attach.Network{MaxENIs: 2, IPv6: new(true)})

	c = read(t, eksctl+"addonsConfig: {disableDefaultAddons: true}\n"+`addons: [{name: aws-ebs-csi-driver, configurationValues: "a: 1\nnode: {}"}]`)
	same(t, "place in a quoted text", c.Driver().PlaceOf("node").String(), "0.yaml:5")
	same(t, "another CNI", c.NetworkUnknown, true)
}

func TestEksctlControllerRole(t *testing.T) {
	addon := func(settings string) string { return "addons: [{name: aws-ebs-csi-driver, " + settings + "}]\n" }
	const account = "serviceAccounts: [{metadata: {name: ebs-csi-controller-sa}, attachRoleARN: a}]"
	type role struct {
		Has    bool
		Fields []string
	}
	for text, want := range map[string]role{
		addon("serviceAccountRoleARN: a"):                                               {},
		addon("serviceAccountRoleARN: a") + "iam: {withOIDC: true}":                     {true, []string{"serviceAccountRoleARN"}},
		addon("podIdentityAssociations: [{roleARN: a}]"):                                {true, []string{"roleARN"}},
		addon("useDefaultPodIdentityAssociations: true"):                                {Has: true},
		addon("") + "addonsConfig: {autoApplyPodIdentityAssociations: true}":            {Has: true},
		"iam: {podIdentityAssociations: [{serviceAccountName: ebs-csi-controller-sa}]}": {Has: true},
		"iam: {podIdentityAssociations: [{serviceAccountName: other, roleARN: a}]}":     {},
		"iam: {withOIDC: true}":                                                         {},
		"iam: {" + account + "}":                                                        {},
		"iam: {withOIDC: true, " + account + "}":                                        {true, []string{"attachRoleARN"}},
	} {
		c := read(t, eksctl+text)
		got := role{Has: c.ControllerHasRole}
		for _, r := range c.Roles {
			if r.Made == nil {
				got.Fields = append(got.Fields, r.Field)
			}
		}
		same(t, text, got, want)
	}
}

func TestEksctlOtherCompute(t *testing.T) {
	text := eksctl + `autoModeConfig: {enabled: true}
fargateProfiles: [{name: jobs, selectors: [{namespace: batch, labels: {a: b}}]}]
karpenter: {version: 1.5.0}`
	c := read(t, text)
	same(t, "groups", c.Groups, []cluster.Group{
		cluster.NewAutoMode(cluster.Place{File: "0.yaml", Line: 4}),
		cluster.NewFargate("jobs", cluster.Place{File: "0.yaml", Line: 5},
			[]cluster.FargateSelector{{Namespace: "batch", Labels: map[string]string{"a": "b"}}}),
	})
	same(t, "Karpenter", c.Versions.Karpenter.String(), "1.5.0")
	same(t, "partial without and with a pool", []bool{c.MayLack(gap.Groups), new(read(t, text, pool(""))).MayLack(gap.Groups)}, []bool{true, false})
}
