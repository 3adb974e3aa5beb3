package check_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/iam"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
)

// ofWholeObjects are the rules whose object is itself the line at fault, or has no one setting that is.
var ofWholeObjects = []string{
	"input-misspelled", "secret-in-values", "values-invalid", "values-ignored", "group-destroyed-first", "driver-removed",
	"controller-credentials", "volume-zone-undeclared",
}

// ownLine breaks a text so that a word begins a line.
func ownLine(text, word string) string {
	if word == "" {
		return text
	}
	return strings.Replace(text, word, "\n   "+word, 1)
}

func TestFindingsPointAtTheirSetting(t *testing.T) {
	const (
		addon   = "addons:" // the line of the driver's version and values
		growing = ", minSize: 1, maxSize: 3"
		two     = "instanceTypes: [m7i.4xlarge, m5d.4xlarge]"
		entry   = "additionalDaemonSets: {d: {nodeSelector: {node.kubernetes.io/instance-type: m5d.4xlarge}}}"
		waits   = "volumeBindingMode: WaitForFirstConsumer, "
		startup = "{key: " + cluster.StartupTaintKey + ", effect: NoSchedule}"
	)
	ec2 := &cluster.EC2Facts{Region: "us-east-1", SubnetZones: map[string]string{"subnet-b": "us-east-1b"}}
	inPool := func(old, fields string) string { return strings.Replace(nodePool(""), old, fields+old, 1) }
	isDefault := func(name string) string {
		return strings.Replace(class(name, waits), "name: "+name, "name: "+name+", annotations: {"+cluster.DefaultClassAnnotations[0]+": 'true'}", 1)
	}
	covered := slices.Clone(ofWholeObjects)
	// at and setAt are the words with which those lines begin.
	for _, c := range []struct {
		rule, at, setAt string
		scene
	}{
		{"node-plugin-missing", "{key: b", addon, scene{group: large + ", taints: [{key: CriticalAddonsOnly, effect: NoSchedule}, {key: b, effect: NoSchedule}]", values: picky + "]}"}},
		{"node-plugin-missing", "labels: {a", addon, scene{group: large + ", labels: {a: b}", values: "node: {nodeSelector: {pool: system}}"}},
		{"node-plugin-crashes", "disablePodIMDS", addon, scene{group: large + ", disablePodIMDS: true", values: "node: {metadataSources: imds}"}},
		{"node-plugin-doubled", "m5d.4xlarge", addon, scene{group: two, values: entry}},
		{"attach-limit-conflict", addon, "", scene{values: "node: {volumeAttachLimit: 9, reservedVolumeAttachments: 2}"}},
		{"karpenter-daemonset-overhead", "{key: node.kubernetes.io/instance-type", addon, scene{
			values: entry, more: nodePool("{key: node.kubernetes.io/instance-type, operator: In, values: [m5d.4xlarge]}"),
			change: func(c *cluster.Cluster) { c.Versions.Karpenter = release.Must("1.8.0") },
		}},
		{"driver-not-installed", "provisioner", "", scene{more: class("a", waits), change: func(c *cluster.Cluster) { c.Drivers = nil }}},
		{"driver-known-fault", startup, addon, scene{addon: "v1.43.0-eksbuild.1", group: large + ", taints: [" + startup + "]"}},
		{"attach-limit-too-high", "m5d.4xlarge", addon, scene{group: two, values: "node: {volumeAttachLimit: 25}"}},
		{"attach-count-drifts", "m5d.4xlarge", "", scene{group: two}},
		{"attach-count-drifts", "disablePodIMDS", "", scene{group: two + ", disablePodIMDS: true"}},
		{"driver-miscounts", addon, "", scene{addon: "v1.47.0", group: "instanceTypes: [p5.48xlarge]"}},
		{"no-volume-slots", "d3.8xlarge", "", scene{group: "instanceTypes: [m7i.large, d3.8xlarge]"}},
		{"workload-does-not-fit", "replicas", "", scene{group: large + growing, more: store("a", 400, 1, "")}},
		{"workload-does-not-fit", "volumeClaimTemplates", "", scene{group: large, more: store("a", 1, 40, "")}},
		{"startup-taint-missing", "taints: []", "", scene{group: large + growing + ", taints: []", more: store("a", 40, 1, "")}},
		{"startup-taint-misplaced", startup, "", scene{more: inPool("nodeClassRef", "taints: ["+startup+"], ")}},
		{"max-pods-exceeds-addresses", "maxPodsPerNode", "", scene{group: large + ", maxPodsPerNode: 250"}},
		{"karpenter-label-refused", "labels: {node-role", "", scene{
			more:   inPool("spec: {nodeClassRef", "metadata: {labels: {node-role.kubernetes.io/db: a}}, "),
			change: func(c *cluster.Cluster) { c.Versions.Karpenter = release.Must("1.8.0") },
		}},
		{"group-spans-zones", "availabilityZones: [us-east-1b", "", scene{group: large + ", availabilityZones: [us-east-1b, us-east-1c]"}},
		{"scale-from-zero-labels", "minSize", "", scene{group: large + ", minSize: 0, maxSize: 3, labels: {a: b}", change: autoscaler("1.21.0")}},
		{"asg-tags-missing", "minSize", "", scene{group: large + ", minSize: 0, maxSize: 3", change: func(c *cluster.Cluster) {
			c.Groups[1].Declared = &cluster.Declaration{Group: cluster.Group{Tags: map[string]string{"a": "b"}}}
		}}},
		{"autoscaler-settings", startup, "", scene{group: large + growing + ", taints: [" + startup + "]", more: autoscalerWith("1.33.0", "")}},
		{"volume-zone-unserved", "nodeAffinity", "", scene{more: volumeIn("v", "us-east-1c", "data")}},
		{"volume-being-deleted", "deletionTimestamp", "", scene{more: deletedVolume("2026-03-01T11:00:00Z", "ebs", "Bound")}},
		{"single-instance-type", "m5.4xlarge", "", scene{group: "instanceTypes: [m5.4xlarge]"}},
		{"mixed-instance-sizes", "m7i.large", "", scene{group: "instanceTypes: [m7i.xlarge, m7i.large]" + growing}},
		{"architecture-mismatch", "instanceTypes: [m7g", "", scene{group: "instanceTypes: [m7g.large, m7i.large]"}},
		{"type-not-offered", "instanceType:", "", scene{group: large, ec2: ec2}},
		{"subnet-zone-mismatch", "availabilityZones: [us-east-1c", "", scene{
			group: large + ", availabilityZones: [us-east-1c]", ec2: ec2,
			change: func(c *cluster.Cluster) { c.Groups[1].Subnets = map[string][]string{"us-east-1c": {"subnet-b"}} },
		}},
		{"plan-strands-pods", "instanceType", "", scene{group: searchGroup + "r7i.large", running: searching(t), change: turningOver(cluster.Replaces)}},
		{"zone-abandoned", "availabilityZones: [us-east-1b", "", scene{
			group:  large + ", availabilityZones: [us-east-1b]",
			change: keeping(func(g *cluster.Group) { g.Zones = []string{"us-east-1c"} }),
		}},
		{"pod-volume-zone-conflict", "nodeSelector:", "", scene{
			group: large, others: []string{inZone("b")},
			more: store("a", 1, 1, "nodeSelector: {topology.kubernetes.io/zone: us-east-1a}") + volumesOf("a", "b"),
		}},
		{"rolling-update-deadlock", "strategy", "", scene{group: large + growing, more: dataClaim("") + mounting("Deployment", "web", "strategy: {type: RollingUpdate}", "")}},
		{"claim-shared-across-nodes", "accessModes", "replicas", scene{group: large + growing, more: dataClaim("accessModes: [ReadWriteOnce]") + mounting("Deployment", "web", "replicas: 2", "")}},
		{"access-mode-unsupported", "accessModes", "", scene{more: dataClaim("accessModes: [ReadWriteMany]")}},
		{"storage-class-missing", "storageClassName", "", scene{more: dataClaim("storageClassName: fast")}},
		{"controller-unschedulable", addon, "", scene{values: "controller: {nodeSelector: {a: b}}"}},
		{"kms-key-denied", "kmsKeyId", "", scene{
			more: class("a", "parameters: {encrypted: 'true', kmsKeyId: off-key}"),
			change: func(c *cluster.Cluster) {
				c.Access.Keys = []*iam.Key{{Name: "off", Aliases: []string{"off-key"}, IsDisabled: true}}
			},
		}},
		{"restore-key-denied", "kmsKeyId", "", scene{
			more: class("a", "parameters: {encrypted: 'true', kmsKeyId: k}"),
			change: func(c *cluster.Cluster) {
				account := iam.ServiceAccount{Name: "velero"}
				c.Veleros, c.HasSnapshotLocation = []cluster.Velero{{Account: account}}, true
				c.Accounts, c.Access.Keys = []cluster.Role{{Account: account, Made: &iam.Role{}}}, []*iam.Key{{Aliases: []string{"k"}}}
			},
		}},
		{"storage-class-topology", "allowedTopologies", "", scene{more: class("a", "allowedTopologies: [{matchLabelExpressions: [{key: a, values: [a]}]}]")}},
		{"immediate-binding", "volumeBindingMode", "", scene{others: []string{inZone("b")}, more: class("a", "volumeBindingMode: Immediate")}},
		{"default-storage-class", cluster.DefaultClassAnnotations[0], "", scene{more: isDefault("a") + isDefault("b")}},
		{"storage-class-parameters", "throughput", "", scene{more: class("a", "parameters: {type: gp3, iops: '3000', throughput: fast}")}},
		{"storage-class-parameters", "type: io2", "", scene{more: class("a", "parameters: {encrypted: 'true', type: io2}")}},
		{"provisioner-mismatch", "provisioner", "", scene{more: class("a", "provisioner: "+cluster.AutoModeProvisioner)}},
		{"xfs-old-kernel", "amiFamily", "fsType", scene{group: large + ", amiFamily: AmazonLinux2", more: class("a", "parameters: {fsType: xfs}")}},
		{"claim-does-not-suit-class", "storage: 50Gi", "type: st1", scene{
			more: class("cold", "parameters: {type: st1}") + dataClaim("storageClassName: cold, resources: {requests: {storage: 50Gi}}"),
		}},
	} {
		covered = append(covered, c.rule)
		t.Run(c.rule, func(t *testing.T) {
			c.group, c.more = ownLine(c.group, c.at), ownLine(ownLine(c.more, c.at), c.setAt)
			lines := strings.Split("\n"+c.text(), "\n")
			_, report := c.check(t)
			var got []string
			for _, f := range report.Findings {
				if f.Rule != c.rule {
					continue
				}
				at, setAt := strings.TrimSpace(lines[f.At.Line]), strings.TrimSpace(lines[f.SetAt.Line])
				if strings.HasPrefix(at, c.at) && strings.HasPrefix(cmp.Or(setAt, "-"), cmp.Or(c.setAt, "-")) {
					return
				}
				got = append(got, at, setAt)
			}
			t.Errorf("want %q and %q, got %q", c.at, c.setAt, got)
		})
	}
	for _, rule := range check.Rules {
		if !slices.Contains(covered, rule.ID) {
			t.Errorf("%s points at no setting", rule.ID)
		}
	}
}

func TestASettingThatIsNotWrittenHasNoPlace(t *testing.T) {
	_, report := scene{others: []string{inZone("c")}, more: class("a", "")}.check(t)
	at := slices.IndexFunc(report.Findings, func(f finding.Finding) bool { return f.Rule == "immediate-binding" })
	if at < 0 || report.Findings[at].At != (cluster.Place{}) {
		t.Errorf("got %+v", report.Findings)
	}
}
