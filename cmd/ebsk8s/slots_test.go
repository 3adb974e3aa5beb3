package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/live/livetest"
)

// slotsNode is a ready node in a zone of us-east-1. Its labels end in a comma. A limit of 0 leaves out its CSINode.
func slotsNode(name, zone, instanceType, labels string, limit int) string {
	items := fmt.Sprintf(`- {apiVersion: v1, kind: Node, status: {conditions: [{type: Ready, status: "True"}]}, metadata: {name: %q,
   labels: {%s topology.kubernetes.io/zone: us-east-1%s, node.kubernetes.io/instance-type: %q}}}
`, name, labels, zone, instanceType)
	driver := "ebs.csi.aws.com"
	if strings.Contains(labels, "auto") {
		driver = "ebs.csi.eks.amazonaws.com"
	}
	if limit > 0 {
		items += fmt.Sprintf(`- {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: %q},
   spec: {drivers: [{name: efs.csi.aws.com, allocatable: {count: 1}}, {name: %s, allocatable: {count: %d}}]}}
`, name, driver, limit)
	}
	return items
}

// attachedTo has no pod use the volumes, as when they fail to detach.
func attachedTo(node, driver string, volumes int) (items string) {
	for i := range volumes {
		items += fmt.Sprintf(`- {apiVersion: storage.k8s.io/v1, kind: VolumeAttachment, metadata: {name: %s-%s-%d},
   spec: {attacher: %[2]s, nodeName: %[1]s, source: {persistentVolumeName: %[1]s-%[2]s-%[3]d}}}
`, node, driver, i)
	}
	return items
}

func withoutKinds(dump string, kinds ...string) string {
	return regexp.MustCompile(`(?m)^  kind: (`+strings.Join(kinds, "|")+`)$`).ReplaceAllString(dump, "  kind: Other")
}

// slotsOf returns the rows of the JSON as "name used advertised safe free", and its gaps as their kinds or nodes.
func slotsOf(t *testing.T, o outcome) (nodes, zones, gaps string) {
	t.Helper()
	var got map[string][]map[string]any
	if err := json.Unmarshal([]byte(o.stdout), &got); err != nil {
		t.Fatal(err, o)
	}
	show := func(list string, keys ...string) string {
		var rows []string
		for _, row := range got[list] {
			var words []string
			for _, key := range keys {
				if value, has := row[key]; has {
					words = append(words, strings.Replace(fmt.Sprint(value), "<nil>", "null", 1))
				}
			}
			rows = append(rows, strings.Join(words, " "))
		}
		return strings.Join(rows, "; ")
	}
	figures := []string{"name", "used", "advertised", "safe", "free"}
	return show("nodes", figures...), show("zones", figures...), show("not_checked", "kind", "nodes")
}

const computeType = "eks.amazonaws.com/compute-type: "

var mixedCluster = withItems(
	slotsNode("over", "a", "m5d.4xlarge", "karpenter.sh/nodepool: db,", 24) + attachedTo("over", "ebs.csi.aws.com", 19) +
		slotsNode("low", "b", "m7i.large", "", 10) + attachedTo("low", "ebs.csi.aws.com", 8) + attachedTo("low", "efs.csi.aws.com", 5) +
		strings.Replace(slotsNode("closed", "b", "m7i.large", "", 31), "kind: Node,", "kind: Node, spec: {unschedulable: true},", 1) +
		slotsNode("new-type", "b", "z9.large", "", 20) + slotsNode("fargate", "b", "", computeType+"fargate,", 0))

func TestSlotsForPeople(t *testing.T) {
	const want = `  FREE    USED  ADVERTISED    SAFE  ZONE        TYPE         NODE
    -2      19          24      17  us-east-1a  m5d.4xlarge  over
     2       8          10      31  us-east-1b  m7i.large    low
    16       1          17      17  us-east-1a  m5d.4xlarge  node-a
     ?       0          20       ?  us-east-1b  z9.large     new-type
    31       0          31      31  us-east-1b  m7i.large    closed (takes no new pods)

  FREE    USED  ADVERTISED    SAFE  ZONE        NODES
    16      20          41      34  us-east-1a  2
    2+       8          61     62+  us-east-1b  3

Not checked
  - The catalog lacks the instance type of new-type.
    Fix: Add --aws, or describe these types with --instance-type
  - No EBS volume attaches to Fargate or hybrid nodes, so the totals and --min-free leave out fargate.
    Fix: Keep pods with EBS volumes off these nodes
  - Only EC2 shows disks beside the image's own, each of which would lower the safe limit of closed and 3 other nodes.
    Fix: Add --aws

Looked at 6 nodes in prod, as of 2026-03-01 12:00 UTC. The advertised limit is above the safe one on 1 node: ebsk8s check --live has the fix. Below --min-free 3: over and 1 other node. Not checked against --min-free 3: new-type.
`
	t.Setenv("KUBECONFIG", livetest.Start(t, mixedCluster).Kubeconfig)
	o := ebsk8s("", "slots", "--min-free", "3")
	o.expect(t, exitFindings)
	if diff := cmp.Diff(want, o.stdout); diff != "" {
		t.Error(diff)
	}
	ebsk8s("", "slots").expect(t, exitClean)
}

func TestSlotsForPrograms(t *testing.T) {
	o := ebsk8s(mixedCluster, "slots", "--format=json", "-")
	o.expect(t, exitClean, `"instance_type": "m5d.4xlarge",
      "group": "db",
      "schedulable": true,`, `"group": null,
      "schedulable": false,`, `"nodes": 3,`)
	if _, zones, _ := slotsOf(t, o); zones != "us-east-1a 20 41 34 16; us-east-1b 8 61 null null" {
		t.Errorf("the zones are %s", zones)
	}
}

func TestSlotsKnowsWhatItDoesNotKnow(t *testing.T) {
	const sound, disks = "node-a 1 17 17 16", "[node-a]"
	listsVolume := running("    nodeInfo:", "    volumesAttached: [{name: kubernetes.io/csi/ebs.csi.aws.com^vol-0}]\n    nodeInfo:")
	for name, c := range map[string]struct {
		dump, flags, nodes, gaps string
		exit                     int
	}{
		"just enough":       {running(), "--min-free 16", sound, disks, exitClean},
		"one too few":       {running(), "--min-free 17", sound, disks, exitFindings},
		"past the limit":    {withItems(attachedTo("node-a", "ebs.csi.aws.com", 17)), "--min-free 0", "node-a 18 17 17 -1", disks, exitFindings},
		"stated interfaces": {running("count: 17", "count: 24"), "--max-enis 2", "node-a 1 24 23 22", disks, exitClean},
		"the CNI's own":     {running(`ENABLE_POD_ENI, value: "false"`, `MAX_ENI, value: "2"`), "", "node-a 1 17 23 16", disks, exitClean},
		"two system disks":  {running("Amazon Linux 2023", "Bottlerocket OS 1"), "", "node-a 1 17 16 15", disks, exitClean},

		"an unknown type":          {running("m5d.4xlarge", "z9.large"), "", "node-a 1 17 null null", "[node-a]", exitUnusable},
		"full by one limit":        {running("m5d.4xlarge", "z9.large", "count: 17", "count: 1"), "", "node-a 1 1 null null", "[node-a]", exitFindings},
		"a described type":         {running("m5d.4xlarge", "z9.large"), "--instance-type z9.large,attachment_kind=xen,slots=9", "node-a 1 17 8 7", disks, exitClean},
		"no type":                  {running("node.kubernetes.io/instance-type", "other"), "", "node-a 1 17 null null", "[node-a]", exitUnusable},
		"no plugin":                {running("{name: ebs.csi.aws.com, nodeID", "{name: efs.csi.aws.com, nodeID"), "", "node-a 1 null 17 null", "[node-a]; " + disks, exitUnusable},
		"a plugin without a limit": {running(", allocatable: {count: 17}", ""), "", "node-a 1 null 17 null", "[node-a]; " + disks, exitUnusable},
		"no CSINode":               {withItems(slotsNode("b", "a", "m7i.large", "", 0)), "", sound + "; b 0 null 31 null", "[b]; [b node-a]", exitUnusable},
		"Auto Mode": {
			withItems(slotsNode("b", "a", "m7i.large", computeType+"auto,", 30) + attachedTo("b", "ebs.csi.eks.amazonaws.com", 2)),
			"", sound + "; b 2 30 null null", "[b]; " + disks, exitUnusable,
		},
		"Fargate": {withItems(slotsNode("b", "a", "", computeType+"fargate,", 0)), "", sound + "; b null null null null", "[b]; " + disks, exitClean},
		"hybrid":  {withItems(slotsNode("b", "a", "", computeType+"hybrid,", 0)), "", sound + "; b null null null null", "[b]; " + disks, exitClean},

		"CSINodes not read":    {withoutKinds(running(), "CSINode"), "", "node-a 1 null 17 null", "CSINode; " + disks, exitUnusable},
		"pods not read":        {withoutKinds(running(), "Pod"), "", "node-a null 17 17 null", "Pod; " + disks, exitUnusable},
		"claims not read":      {withoutKinds(running(), "PersistentVolumeClaim"), "", "node-a null 17 17 null", "PersistentVolumeClaim; " + disks, exitUnusable},
		"volumes not read":     {withoutKinds(running(), "PersistentVolume"), "", sound, "PersistentVolume; " + disks, exitClean},
		"attachments not read": {withoutKinds(listsVolume, "VolumeAttachment"), "", "node-a null 17 17 null", "VolumeAttachment; " + disks, exitUnusable},
		"nothing attached":     {withoutKinds(running(), "VolumeAttachment"), "", sound, "VolumeAttachment; " + disks, exitClean},
		"events do not matter": {withoutKinds(running(), "Event"), "", sound, disks, exitClean},
	} {
		t.Run(name, func(t *testing.T) {
			o := ebsk8s(c.dump, strings.Fields("slots - --format json --min-free 1 "+c.flags)...)
			if nodes, _, gaps := slotsOf(t, o); nodes != c.nodes || gaps != c.gaps || o.exit != c.exit {
				t.Errorf("got nodes %q, gaps %q and exit %d; want %q, %q and %d", nodes, gaps, o.exit, c.nodes, c.gaps, c.exit)
			}
			if strings.Contains(o.stderr, "1 node are unknown") != (c.exit == exitUnusable) {
				t.Errorf("it says %q", o.stderr)
			}
		})
	}
}

func TestSlotsWithANarrowRole(t *testing.T) {
	server := livetest.Start(t, running())
	server.Intercept = func(w http.ResponseWriter, r *http.Request) bool {
		isForbidden := strings.HasSuffix(r.URL.Path, "/pods")
		if isForbidden {
			w.WriteHeader(http.StatusForbidden)
		}
		return isForbidden
	}
	o := ebsk8s("", "slots", "--kubeconfig", server.Kubeconfig, "--min-free", "1")
	if o.exit != exitUnusable || !strings.Contains(o.stdout, "?      1+") || !strings.Contains(o.stdout, "You may not list pods") {
		t.Errorf("got %+v", o)
	}
}

func TestSlotsWithEC2(t *testing.T) {
	for name, c := range map[string]struct {
		dump, flags string
		disks       int
		want        string
	}{
		"further disks":                     {running(), "", 3, "node-a 1 17 15 14"},
		"a new type":                        {running("m5d.4xlarge", "z9.large"), "", 1, "node-a 1 17 8 7"},
		"more interfaces than the CNI adds": {running(), "--max-enis 2", 1, "node-a 1 17 17 16"},
	} {
		t.Run(name, func(t *testing.T) {
			serveEC2(t, nodeWith(c.disks))
			nodes, _, gaps := slotsOf(t, ebsk8s(c.dump, strings.Fields("slots - --format json --aws "+c.flags)...))
			if nodes != c.want || gaps != "" {
				t.Errorf("got %q and the gaps %q, want %q", nodes, gaps, c.want)
			}
		})
	}
}

func TestSlotsFitsAScreen(t *testing.T) {
	var items strings.Builder
	for i := range 500 {
		name, zone := fmt.Sprintf("ip-10-120-200-%d.ap-southeast-2.compute.internal", i), string(rune('a'+i%6))
		labels := map[int]string{0: computeType + "auto,", 1: computeType + "fargate,"}[i]
		items.WriteString(slotsNode(name, zone, []string{"m5d.4xlarge", "z9.large"}[i%2], labels, i%25))
	}
	dump := withItems(items.String())
	o := ebsk8s(dump, "slots", "-", "--min-free=2")
	o.expect(t, exitFindings, "and 490 more")
	lines := 0
	for line := range strings.Lines(o.stdout) {
		lines += 1 + max(len(line)-2, 0)/80
	}
	if lines > 60 {
		t.Errorf("it takes %d lines:\n%s", lines, o.stdout)
	}
	if all := ebsk8s(dump, "slots", "-", "--verbose").stdout; strings.Count(all, ".internal\n") != 499 {
		t.Errorf("--verbose leaves nodes out:\n%s", all)
	}
}

func TestSlotsForPrometheus(t *testing.T) {
	o := ebsk8s(mixedCluster, "slots", "-", "--format=prometheus")
	const over, newType = `{node="over",zone="us-east-1a",instance_type="m5d.4xlarge",group="db"} `,
		`{node="new-type",zone="us-east-1b",instance_type="z9.large",group=""} `
	o.expect(t, exitClean, "# TYPE ebsk8s_node_slots_used gauge\nebsk8s_node_slots_used"+over+"19\n",
		"_advertised"+over+"24\n", "_safe"+over+"17\n", "_free"+over+"-2\n", "_unknown"+over+"0\n",
		"_advertised"+newType+"20\n", "_unknown"+newType+"1\n", "# Not checked: The catalog lacks",
		`ebsk8s_zone_slots_free{zone="us-east-1a"} 16`, fmt.Sprintln("ebsk8s_slots_timestamp_seconds", livetest.Now.Unix()))
	for _, unknown := range []string{"_safe" + newType, "_free" + newType, `_free{zone="us-east-1b"}`, `node="fargate"`} {
		if strings.Contains(o.stdout, unknown) {
			t.Errorf("there is a sample with %s", unknown)
		}
	}
}

func TestSlotsPrintsTheClustersTextAsText(t *testing.T) {
	hostile := withItems(slotsNode("a\"\\\n\t\x1b ##[error]", "a", "z9.large", "", 0))
	for format, want := range map[string]string{
		"text": `  a"\\n\t\x1b #\x23[error]`, "json": `"a\"\\\n\t\u001b #\u0023[error]"`, "prometheus": `node="a\"\\\\n\\t\\x1b #\\x23[error]"`,
	} {
		o := ebsk8s(hostile, "slots", "-", "--format", format)
		if o.expect(t, exitClean, want); strings.ContainsAny(o.stdout, "\t\x1b") || strings.Contains(o.stdout, "##[") {
			t.Errorf("%s has raw text: %q", format, o.stdout)
		}
		expectNoPassword(t, "node-a", livetest.Dump, "slots", "-", "--format", format)
	}
}

func TestSlotsRefusesWhatItCannotAnswer(t *testing.T) {
	for args, want := range map[string]string{
		"- --min-free -1":  "0 or more",
		"- --min-free few": "invalid argument",
		"- --format sarif": "text, json or prometheus",
		"- --context prod": "not both",
		"a b":              "at most 1 arg",
		"no-such-file":     "no-such-file: ",
		"main_test.go":     "main_test.go:",
	} {
		t.Run(args, func(t *testing.T) {
			ebsk8s(livetest.Dump, strings.Fields("slots "+args)...).expect(t, exitUnusable, want)
		})
	}
	ebsk8s(running("    name: node-a\n", ""), "slots", "-").expect(t, exitUnusable, "A node has no name")
	ebsk8s("", "slots", "").expect(t, exitUnusable, "name is empty")
	for _, dump := range []string{"", withoutKinds(running(), "Node")} {
		ebsk8s(dump, "slots", "-").expect(t, exitUnusable, "No node was read", "kubectl get pods,")
	}
	empty := livetest.Start(t, withoutKinds(running(), "Node"))
	ebsk8s("", "slots", "--kubeconfig", empty.Kubeconfig).expect(t, exitUnusable, "The cluster has no node")
}
