package main

import (
	"os"
	"strings"
	"testing"
)

// eksCluster has two groups of m7i.xlarge, on which 31 volumes are safe.
const eksCluster = `apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: demo, version: "1.33"}
managedNodeGroups:
- {name: a, instanceTypes: [m7i.xlarge, m7a.xlarge], availabilityZones: [us-east-1a], maxSize: 3}
- {name: b, instanceTypes: [m7i.xlarge, m7a.xlarge], availabilityZones: [us-east-1b], maxSize: 3}
`

const withAddon = "iam: {withOIDC: true}\naddons: [{name: aws-ebs-csi-driver}]\n"

const driverObjects = `apiVersion: apps/v1
kind: DaemonSet
metadata: {name: ebs-csi-node, namespace: kube-system}
spec:
  template:
    spec:
      tolerations: [{operator: Exists}]
      containers: [{name: ebs-plugin, image: "example.com/aws-ebs-csi-driver:v1.50.0", args: [node]}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: ebs-csi-controller, namespace: kube-system}
spec:
  template:
    spec:
      serviceAccountName: ebs-csi-controller-sa
      containers: [{name: ebs-plugin, image: "example.com/aws-ebs-csi-driver:v1.50.0", args: [controller]}]
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: ebs-csi-controller-sa, namespace: kube-system, annotations: {eks.amazonaws.com/role-arn: "arn:aws:iam::1:role/a"}}
`

const nodeLocalVolume = `
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: a}, spec: {csi: {driver: ebs.csi.aws.com, volumeHandle: "local-ebs://dev/xvdbz"}}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a}, spec: {volumeName: a, accessModes: [ReadWriteMany]}}`

func TestDriverAsObjects(t *testing.T) {
	for name, test := range map[string]struct {
		cluster, from, to string
		exit              int
		want              []string
	}{
		"sound": {want: []string{"the objects of the driver 1.50.0: no findings"}},
		"limit": {from: "[node]", to: "[node, --volume-attach-limit, '40']", exit: exitFindings,
			want: []string{"Lower --volume-attach-limit of DaemonSet ebs-csi-node to 31"}},
		"both flags": {from: "[node]", to: "[node, --volume-attach-limit=9, --reserved-volume-attachments=2]", exit: exitFindings,
			want: []string{"driver.yaml:1 (attach-limit-conflict)"}},
		"a limit from a variable": {from: "[node]", to: "[node, '--volume-attach-limit=$(LIMIT)']", want: []string{"Not fully checked"}},
		"no role": {from: "eks.amazonaws.com/role-arn", to: "note", exit: exitFindings,
			want: []string{"driver.yaml:10 (controller-credentials)"}},
		"an account made elsewhere": {from: "kind: ServiceAccount", to: "kind: Namespace", want: []string{"no findings"}},
		"no node for the controller": {from: "serviceAccountName: ebs-csi-controller-sa", to: "nodeSelector: {a: b}", exit: exitFindings,
			want: []string{"driver.yaml:10 (controller-unschedulable)"}},
		"the twin for Windows alone": {from: "name: ebs-csi-node,", to: "name: ebs-csi-node-windows,",
			want: []string{"does not show all of the driver"}},
		"a node's own disk": {from: "[node]}]", to: "[node]}]" + nodeLocalVolume, want: []string{"no findings"}},
		"beside the add-on": {cluster: withAddon, exit: exitFindings, want: []string{"installed 2 times"}},
		"as the add-on runs": {cluster: withAddon, from: "name: ebs-csi-node,", to: "name: ebs-csi-node, uid: a,",
			want: []string{"add-on", "no findings"}},
	} {
		t.Run(name, func(t *testing.T) {
			objects := strings.Replace(driverObjects, test.from, test.to, 1)
			inFolder(t, map[string]string{"cluster.yaml": eksCluster + test.cluster, "driver.yaml": objects})
			ebsk8s("", "check", ".").expect(t, test.exit, test.want...)
		})
	}
}

func TestLinks(t *testing.T) {
	inFolder(t, map[string]string{
		"repo/eks/cluster.yaml": eksCluster + withAddon,
		"elsewhere/class.yaml":  "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: a}, provisioner: b}",
	})
	for link, target := range map[string]string{
		"repo/again.yaml": "eks/cluster.yaml", "repo/eks/up": "..", "repo/shared": "../elsewhere", "repo/gone.txt": "absent",
	} {
		if err := os.Symlink(target, link); err != nil {
			t.Fatal(err)
		}
	}
	ebsk8s("", "check", "repo").expect(t, exitClean, "Checked 2 node groups and add-on", "shared is a link that leads out")
	ebsk8s("", "check", "repo", "elsewhere").expect(t, exitClean, "Checked 2 node groups, 1 storage class and add-on")
}

func TestWhatIsNoPlan(t *testing.T) {
	inFolder(t, map[string]string{
		"cluster.yaml":  eksCluster + withAddon,
		"versions.json": `{"terraform_version": "1.9.0"}`,
		"log.txt":       "Acquiring state lock.\n" + caseFile(t, "plan-sound", "plan.json"),
	})
	ebsk8s("", "check", ".").expect(t, exitClean, "no findings.\n")
	ebsk8s("", "check", "log.txt").expect(t, exitUnusable, "log.txt", "before")
}

func TestValuesAsUsersHaveThem(t *testing.T) {
	const off, on = "aws-ebs-csi-driver: {enabled: false, node: {volumeAttachLimit: 40}}", "aws-ebs-csi-driver: {enabled: true}"
	inFolder(t, map[string]string{"cluster.yaml": eksCluster + withAddon, "on.yaml": on})
	check := func(values string, more ...string) outcome {
		return ebsk8s(values, append([]string{"check", "cluster.yaml", "--values", "-"}, more...)...)
	}
	check("USER-SUPPLIED VALUES:\r\nnull\r\n").expect(t, exitClean, "no findings.\n")
	check("COMPUTED VALUES:\nnode:\n  volumeAtachLimit: 4\n").expect(t, exitFindings, "stdin:3 (values-invalid)")
	check("node:\n  volumeAttachLimit: ${limit}\n").expect(t, exitClean, "placeholders")
	check(off).expect(t, exitClean, "stdin:1 switches the driver's subchart off")
	check(off, "--values", "on.yaml").expect(t, exitFindings, "attach-limit-too-high")
}

func TestCNIReleaseOfNoCluster(t *testing.T) {
	const cni = `{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: aws-node}, spec: {template: {spec: {containers: [
  {image: "example.com/amazon-k8s-cni:v1.20.0", env: [{name: MAX_ENI, value: "2"}]}]}}}}`
	one := strings.ReplaceAll(eksCluster, "m7i.xlarge, m7a.xlarge", "m5.xlarge, m5a.xlarge") +
		"iam: {withOIDC: true}\naddons: [{name: aws-ebs-csi-driver, configurationValues: 'node: {volumeAttachLimit: 25}'}]\n"
	inFolder(t, map[string]string{"a.yaml": one, "b.yaml": strings.Replace(one, "demo", "other", 1), "cni.yaml": cni})
	ebsk8s("", "check", "a.yaml").expect(t, exitFindings, "attach-limit-too-high")
	ebsk8s("", "check", "a.yaml", "cni.yaml").expect(t, exitClean, "have addresses for 30")
	ebsk8s("", "check", ".").expect(t, exitClean, "(Cluster demo and 1 more)", "attach-limit-too-high")
}

func agentAsking(cpu string) string {
	return `{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: agent}, spec: {template: {spec: {containers: [
  {name: a, image: a, resources: {requests: {cpu: ` + cpu + `}}}]}}}}`
}

func TestADaemonSetWithoutVolumesIsNothingToCheck(t *testing.T) {
	inFolder(t, map[string]string{"eks/cluster.yaml": eksCluster + withAddon, "agents/agent.yaml": agentAsking("1")})
	ebsk8s("", "check", ".").expect(t, exitClean, "Checked 2 node groups and add-on")
	ebsk8s("", "check", "agents").expect(t, exitUnusable)
}

func TestDaemonSetsTakeRoomOnANewNode(t *testing.T) {
	const app = `{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: a}, provisioner: ebs.csi.aws.com,
  volumeBindingMode: WaitForFirstConsumer}
---
{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {replicas: 40,
  template: {spec: {containers: [{name: a, image: a, resources: {requests: {cpu: 100m}}}]}},
  volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: a}}]}}`
	// A node has 3920m. That holds 38 pods beside the small agent, and 19 beside the large one.
	for cpu, floods := range map[string]bool{"100m": true, "2": false} {
		inFolder(t, map[string]string{
			"eks/cluster.yaml": eksCluster + withAddon, "app/db.yaml": app, "agents/agent.yaml": agentAsking(cpu),
		})
		if said := ebsk8s("", "check", ".").stdout; strings.Contains(said, "startup-taint-missing") != floods {
			t.Errorf("beside an agent of %s CPU:\n%s", cpu, said)
		}
	}
}
