package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/aws/ec2test"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/live/livetest"
)

// running is the sample cluster with some of its text replaced, and with all its volumes in the zone of its node.
func running(replacements ...string) string {
	replacements = append(replacements, "zone: us-east-1c", "zone: us-east-1a")
	return strings.NewReplacer(replacements...).Replace(livetest.Dump)
}

func withItems(items string) string { return running("kind: List", items+"\nkind: List") }

const autoscaler = `- {apiVersion: apps/v1, kind: Deployment, metadata: {name: autoscaler, namespace: kube-system},
   spec: {template: {spec: {containers: [{image: "example.com/cluster-autoscaler:v1.33.0"}]}}}}`

func eksctlWith(name, groups string) string {
	return fmt.Sprintf(`---
apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: %s, region: us-east-1, version: "1.33"}
managedNodeGroups: [%s]
`, name, groups)
}

func groupIn(name, zone string) string {
	return fmt.Sprintf("{name: %s, instanceTypes: [m7i.large, m7a.large], availabilityZones: [us-east-1%s]}", name, zone)
}

func rulesOf(t *testing.T, o outcome) string {
	t.Helper()
	var rules []string
	for _, f := range o.report(t).Findings {
		rules = append(rules, f.Rule)
	}
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(rules))), " ")
}

func TestCheckOnARunningCluster(t *testing.T) {
	const declaredLimit = `---
{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: ebs, namespace: kube-system},
 spec: {chart: {spec: {chart: aws-ebs-csi-driver}}, values: {node: {volumeAttachLimit: 17}, controller: {replicaCount: 1}}}}`
	tooHigh := running("limit=17", "limit=24", "count: 17", "count: 24")
	for name, c := range map[string]struct{ cluster, files, flag, rules, says string }{
		"sound":                   {cluster: running(), says: "A group at zero nodes is invisible"},
		"what only EC2 shows":     {cluster: running(), says: `"step": "Add --aws"`},
		"a flag that is too high": {cluster: tooHigh, rules: "attach-limit-too-high", says: "24 volumes on m5d.4xlarge"},
		"a CSINode that is too high, whatever the flag says": {
			cluster: running("count: 17", "count: 20"), rules: "attach-limit-too-high", says: "Restart its pods",
		},
		"the driver's own count":                {cluster: running(", --volume-attach-limit=17", ""), rules: "attach-count-drifts"},
		"the CNI's cap makes it safe":           {cluster: strings.Replace(tooHigh, `ENABLE_POD_ENI, value: "false"`, `MAX_ENI, value: "1"`, 1), rules: "max-pods-exceeds-addresses"},
		"another CNI":                           {cluster: strings.NewReplacer("aws-node", "calico", "amazon-k8s-cni", "calico").Replace(tooHigh), says: "attach-limit-too-high"},
		"declared values win":                   {cluster: tooHigh, files: declaredLimit},
		"a type that is newer than the catalog": {cluster: running("m5d.4xlarge", "z9.large"), says: "The catalog lacks z9.large"},

		"a bound volume that is being deleted": {
			cluster: running("{name: pvc-0}", "{name: pvc-0, deletionTimestamp: '2026-03-01T11:00:00Z'}\n  status: {phase: Bound}"),
			rules:   "volume-being-deleted", says: "shop/data-orders-0",
		},

		"a zone without nodes": {cluster: livetest.Dump, rules: "volume-zone-unserved", says: "1 volume, whose pods would stay Pending: shop/data-orders-1"},
		"which an autoscaler may serve": {
			cluster: strings.Replace(livetest.Dump, "kind: List", autoscaler+"\nkind: List", 1), says: "another group may serve",
		},
		"but it makes no class": {
			cluster: withItems(autoscaler + "\n- {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: new}, spec: {storageClassName: gp4}}"),
			rules:   "storage-class-missing",
		},

		"declared groups that stay":  {cluster: running(), files: eksctlWith("prod", groupIn("db", "a")), says: `"not_checked": []`},
		"declared groups that leave": {cluster: running(), files: eksctlWith("prod", groupIn("db", "b")), rules: "volume-zone-unserved", says: "strands 2 volumes"},
		"a group that is not declared": {
			cluster: running(), files: eksctlWith("prod", groupIn("web", "b")), rules: "volume-zone-unserved", says: "taken as going away",
		},
		"and may be declared elsewhere": {cluster: running(), files: eksctlWith("prod", groupIn("web", "b")), flag: "--partial"},
		"the context picks the cluster": {
			cluster: running(), files: eksctlWith("prod", groupIn("db", "b")) + eksctlWith("test", groupIn("db", "a")),
			rules: "driver-not-installed volume-zone-unserved", says: `"cluster": "prod"`,
		},
		"or none": {
			cluster: running(), files: eksctlWith("blue", groupIn("db", "b")) + eksctlWith("green", groupIn("db", "b")), says: "on its own",
			rules: "driver-not-installed",
		},
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, map[string]string{"prod.yaml": c.cluster, "files.yaml": c.files})
			args := strings.Fields("check --format json " + c.flag)
			if c.files != "" {
				args = append(args, "files.yaml")
			}
			for _, source := range [][]string{{"prod.yaml"}, {"--live", "--kubeconfig", livetest.Start(t, c.cluster).Kubeconfig}} {
				o := ebsk8s("", slices.Concat(args, source)...)
				if got := rulesOf(t, o); got != c.rules || !strings.Contains(o.stdout, c.says) || strings.Contains(o.stdout, "hunter2") {
					t.Errorf("%s: want [%s] and %q, got [%s]:\n%s", source[0], c.rules, c.says, got, o.stdout)
				}
			}
		})
	}
}

// Each flag must make the answer go from one text to the other.
func TestFlagsWinOverARunningCluster(t *testing.T) {
	counting := running(", --volume-attach-limit=17", "", "m5d.4xlarge", "g4dn.xlarge", "v1.64.0", "v1.30.0")
	tooHigh := running("limit=17", "limit=24", "count: 17", "count: 24")
	oldDriver := running("v1.64.0", "v1.20.0", "provisioner: ebs.csi.aws.com", "provisioner: ebs.csi.aws.com\n  parameters: {inodeSize: '512'}")
	shared := running(provisioningOn("node-a", "", "provisioner: ebs.csi.aws.com", "provisioner: ebs.csi.aws.com\n  parameters: {type: io1}")...)
	shared = strings.Replace(shared, "[ReadWriteOnce], storageClassName: gp3}", "[ReadWriteMany], volumeMode: Block, storageClassName: gp3}", 1)
	const findings = "check --format=json"
	for _, c := range []struct{ command, cluster, flags, without, with string }{
		{findings, oldDriver, "--addon-version v1.64.0-eksbuild.1", `"storage-class-parameters"`, `"findings": []`},
		{findings, oldDriver, "--chart-version 2.64.0", `"storage-class-parameters"`, `"findings": []`},
		{findings, counting, "--addon-version v1.31.0-eksbuild.1", "1.30.0", "1.31.0"},
		{findings, running(), "--values values.yaml", `"findings": []`, `"attach-limit-too-high"`},
		{findings, oldDriver, "--values values.yaml", `"storage-class-parameters"`, `"storage-class-parameters"`},
		{findings, tooHigh, "--max-enis 1 --prefix-delegation", `"attach-limit-too-high"`, `"findings": []`},
		{findings, tooHigh, "--cni overlay", `"attach-limit-too-high"`, `"findings": []`},
		{findings, tooHigh, "--instance-type m5d.4xlarge,slots=40", `"attach-limit-too-high"`, `"findings": []`},
		{findings, tooHigh, "--no-ebs db-20260301080000000000000001 --partial", `"attach-limit-too-high"`, `"findings": []`},
		{findings, livetest.Dump, "--partial", `"volume-zone-unserved"`, `"findings": []`},
		{"map", tooHigh, "--max-enis 1", "17 safe", "24 safe"},
		{"why orders-0", running(), "--max-enis 2", "7 further network interfaces = 17", "1 further network interface = 23"},
		{"why orders-0", running(), "--instance-type m5d.4xlarge,slots=40", "25 slots", "40 slots"},
		{"why orders-0", shared, "--addon-version v1.69.0-eksbuild.1", "access-mode-unsupported", "unknown"},
	} {
		t.Run(c.command+" "+c.flags, func(t *testing.T) {
			inFolder(t, map[string]string{"prod.yaml": c.cluster, "values.yaml": "node: {volumeAttachLimit: 24}"})
			dump, live := "prod.yaml", "--live --kubeconfig "
			if strings.HasPrefix(c.command, "why") {
				dump, live = "--from prod.yaml", "--kubeconfig "
			}
			for _, source := range []string{dump, live + livetest.Start(t, c.cluster).Kubeconfig} {
				for flags, want := range map[string]string{"": c.without, c.flags: c.with} {
					if o := ebsk8s("", strings.Fields(c.command+" "+source+" "+flags)...); !strings.Contains(o.stdout, want) {
						t.Errorf("%s %s: want %q in:\n%.900s%s", source, flags, want, o.stdout, o.stderr)
					}
				}
			}
		})
	}
}

func TestAPlanIsJudgedByTheVolumesThatExist(t *testing.T) {
	plan := caseFile(t, "zone-loses-its-group", "plan.json") // it destroys the group b, in us-east-1b
	check := func(replacements ...string) outcome {
		server := livetest.Start(t, running(replacements...))
		return ebsk8s(plan, "check", "--live", "--kubeconfig", server.Kubeconfig, "-")
	}
	const group = "db-20260301080000000000000001"
	check("us-east-1a", "us-east-1b", group, "b").expect(t, exitFindings,
		"zone-abandoned", "would leave us-east-1b", "That strands 1 volume, whose pods would stay Pending: shop/data-orders-0.")
	for name, o := range map[string]outcome{
		"no volume is there":                          check(group, "a"),
		"a group that the plan does not manage stays": check("us-east-1a", "us-east-1b"),
	} {
		if o.exit != exitClean || strings.Contains(o.stdout, "would leave") {
			t.Errorf("%s:\n%s%s", name, o.stdout, o.stderr)
		}
	}
}

func serveEC2(t *testing.T, facts ec2test.Facts) *ec2test.Server {
	server := ec2test.Start(t, facts)
	for name, value := range harness.Offline {
		t.Setenv(name, value)
	}
	t.Setenv("AWS_ENDPOINT_URL", server.URL)
	t.Setenv("AWS_MAX_ATTEMPTS", "1")
	return server
}

// nodeWith has EC2 know the sample's node, with this many disks and all its network interfaces.
func nodeWith(disks int) ec2test.Facts {
	instance := snapshot.Instance{State: "running", Interfaces: 8, HopLimit: 2}
	for i := range disks {
		instance.Devices = append(instance.Devices, snapshot.Device{Volume: fmt.Sprint("vol-disk", i), State: "attached"})
	}
	return ec2test.Facts{
		Instances: map[string]snapshot.Instance{"i-a": instance},
		Volumes:   map[string]snapshot.Disk{"vol-0": {State: "available"}},
		Offerings: map[string][]string{"m5d.4xlarge": {"us-east-1a"}, "z9.large": {"us-east-1a"}},
		Types:     []catalog.InstanceType{{Name: "z9.large", Kind: catalog.Dedicated, Slots: 9, MaxENIs: 8, IPv4PerENI: 30, NetworkCards: 1}},
	}
}

func TestNothingIsAskedWithoutTheFlags(t *testing.T) {
	cluster, ec2 := livetest.Start(t, livetest.Dump), serveEC2(t, nodeWith(1))
	t.Setenv("KUBECONFIG", cluster.Kubeconfig)
	ebsk8s(running("m5d.4xlarge", "z9.large"), "check", "-").expect(t, exitClean)
	ebsk8s(livetest.Dump, "why", "--from", "-").expect(t, exitFindings)
	ebsk8s(livetest.Dump, "check", "--context", "prod", "-").expect(t, exitUnusable, "add that flag")
	if asked := append(cluster.Requests(), ec2.Requests()...); len(asked) > 0 {
		t.Errorf("asked for %s", asked)
	}
}

func TestWhatEC2Adds(t *testing.T) {
	for name, c := range map[string]struct {
		disks       int
		input, args string
		exit        int
		want        string
	}{
		"no free slot":     {18, livetest.Dump, "why --from - orders-0", exitFindings, "25 slots - 18 volumes - 7 further network interfaces = 0 free"},
		"a missing volume": {1, livetest.Dump, "why --from - orders-1", exitFindings, "(vol-1) is not among the volumes of EC2 in us-east-1"},
		"another account":  {1, running("i-a", "i-b"), "why --from -", exitUnusable, "knows none of the cluster's 1 instance"},
		"no instances":     {1, running("aws:///us-east-1a/i-a", "kind://a"), "why --from -", exitUnusable, "No node names an EC2 instance"},

		"a sound cluster":         {1, running(), "check -", exitClean, "no findings"},
		"a second disk":           {2, running(), "check -", exitFindings, "25 slots - 2 system volumes"},
		"a node's new type":       {1, running("m5d.4xlarge", "z9.large"), "check -", exitFindings, "on z9.large, where the safe limit is 8"},
		"a declared new type":     {1, eksctlWith("prod", "{name: db, instanceType: z9.large, availabilityZones: [us-east-1a]}"), "check -", exitClean, "z9.large"},
		"a type that is not sold": {1, eksctlWith("prod", groupIn("db", "e")), "check -", exitFindings, "type-not-offered"},
	} {
		t.Run(name, func(t *testing.T) {
			serveEC2(t, nodeWith(c.disks))
			ebsk8s(c.input, strings.Fields(c.args+" --aws")...).expect(t, c.exit, c.want)
		})
	}
	t.Run("zones that the source does not name", func(t *testing.T) {
		serveEC2(t, nodeWith(1))
		inFolder(t, map[string]string{"main.tf": `
data "aws_availability_zones" "all" {}
resource "aws_subnet" "db" { availability_zone = data.aws_availability_zones.all.names[0] }
resource "aws_eks_node_group" "db" {
  cluster_name = "prod"
  subnet_ids   = [aws_subnet.db.id]
}`})
		ebsk8s("", "check", "--aws", "--verbose").expect(t, exitClean, "type-not-offered", "does not name its zones")
	})
	serveEC2(t, nodeWith(1)).Deny()
	ebsk8s(livetest.Dump, "why", "--from", "-", "--aws").expect(t, exitUnusable, "Allow the IAM action ec2:DescribeInstances")
}

func TestAListWithoutNodesIsManifests(t *testing.T) {
	const list = `{apiVersion: v1, kind: List, metadata: {resourceVersion: ""}, items: [
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: %s}}]}`
	for _, replicas := range []string{`2`, `"2"`} {
		o := ebsk8s("---\n"+fmt.Sprintf(list, replicas), "check", "-")
		if o.expect(t, exitClean, "1 workload"); strings.Contains(o.stdout, "dump") {
			t.Errorf("it is taken for a cluster:\n%s", o.stdout)
		}
	}
}

func TestTheContextPicksAnOverlay(t *testing.T) {
	const base = "resources: [../../base, cluster.yaml]"
	inFolder(t, map[string]string{
		"base/kustomization.yaml":          "resources: [class.yaml]",
		"base/class.yaml":                  "---\n{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: nfs}, provisioner: nfs}",
		"overlays/prod/kustomization.yaml": base, "overlays/prod/cluster.yaml": eksctlWith("shop", groupIn("db", "a")),
		"overlays/test/kustomization.yaml": base, "overlays/test/cluster.yaml": eksctlWith("shop", groupIn("db", "b")),
	})
	o := ebsk8s("", "check", "--live", "--kubeconfig", livetest.Start(t, running()).Kubeconfig, ".")
	if o.expect(t, exitClean, "2 volumes"); strings.Contains(o.stdout, "on its own") {
		t.Errorf("it was not picked:\n%s", o.stdout)
	}
}
