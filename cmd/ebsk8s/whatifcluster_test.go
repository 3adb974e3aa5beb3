package main

import (
	"cmp"
	"fmt"
	"strings"
)

// fleet writes the dump of a small cluster. A node is named for its group and its zone, as db-a or db-a2.
type fleet struct {
	items []string
	zones map[string]string
}

func newFleet() *fleet { return &fleet{zones: map[string]string{}} }

func (f *fleet) add(format string, arguments ...any) *fleet {
	f.items = append(f.items, "- "+fmt.Sprintf(format, arguments...))
	return f
}

func (f *fleet) String() string {
	return "apiVersion: v1\nitems:\n" + strings.Join(f.items, "\n") + "\nkind: List\n"
}

type machine struct {
	instanceType, labels, spec string
	// limit is what it advertises, 25 by default. With -1 it has no plugin.
	limit int
}

func (f *fleet) nodes(names ...string) *fleet {
	for _, name := range names {
		f.node(name, machine{})
	}
	return f
}

// node has 4 CPUs.
func (f *fleet) node(name string, m machine) *fleet {
	group, zone, _ := strings.Cut(name, "-")
	f.zones[name] = "us-east-1" + zone[:1]
	drivers := fmt.Sprintf("{name: ebs.csi.aws.com, nodeID: x, allocatable: {count: %d}}", cmp.Or(m.limit, 25))
	if m.limit < 0 {
		drivers = ""
	}
	return f.add(`{apiVersion: v1, kind: Node, metadata: {name: %s, resourceVersion: "1", labels: {%s, kubernetes.io/hostname: %[1]s, `+
		`topology.kubernetes.io/zone: %[3]s, node.kubernetes.io/instance-type: %s}}, spec: {%s}, status: {allocatable: {cpu: "4", pods: "58"}}}`,
		name, cmp.Or(m.labels, "eks.amazonaws.com/nodegroup: '"+group+"'"), f.zones[name], cmp.Or(m.instanceType, "m7i.xlarge"), m.spec,
	).add(`{apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: %s}, spec: {drivers: [%s]}}`, name, drivers)
}

type app struct {
	// kind is StatefulSet by default, whose pods have a volume each.
	kind, cpu, spec, container string
	isUnready, hasLocalVolume  bool
}

// run gives a workload a pod on each of the nodes.
func (f *fleet) run(name string, a app, nodes ...string) *fleet {
	for i, node := range nodes {
		pod, volumes := fmt.Sprint(name, "-", i), ""
		if a.kind != "Deployment" && a.kind != "DaemonSet" {
			volumes = fmt.Sprintf("{name: data, persistentVolumeClaim: {claimName: %s}}", pod)
			f.add(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: %s, namespace: shop}, spec: {volumeName: %[1]s}}`, pod)
			f.add(`{apiVersion: v1, kind: PersistentVolume, metadata: {name: %s}, spec: {csi: {driver: ebs.csi.aws.com, volumeHandle: %[1]s}, `+
				`nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [%s]}]}]}}}}`,
				pod, f.zones[node])
		}
		if a.hasLocalVolume {
			volumes = strings.TrimSuffix(fmt.Sprintf("{name: own, persistentVolumeClaim: {claimName: own-%s}}, %s", pod, volumes), ", ")
			f.add(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: own-%s, namespace: shop}, spec: {volumeName: own-%[1]s}}`, pod)
			f.add(`{apiVersion: v1, kind: PersistentVolume, metadata: {name: own-%s}, spec: {local: {path: /mnt}, `+
				`nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [%s]}]}]}}}}`, pod, node)
		}
		owner, ready := fmt.Sprintf("{kind: %s, name: %s, controller: true}", cmp.Or(a.kind, "StatefulSet"), name), "True"
		if a.kind == "Pod" {
			owner = ""
		}
		if a.isUnready {
			ready = "False"
		}
		f.add(`{apiVersion: v1, kind: Pod, metadata: {name: %s, namespace: shop, labels: {app: %s}, ownerReferences: [%s]}, `+
			`spec: {nodeName: %s, volumes: [%s], containers: [{resources: {requests: {cpu: %q}}, %s}], %s}, `+
			`status: {phase: Running, conditions: [{type: Ready, status: %q}]}}`,
			pod, name, owner, node, volumes, cmp.Or(a.cpu, "100m"), a.container, a.spec, ready)
	}
	return f
}

func (f *fleet) budget(name, of, spec string) *fleet {
	return f.add(`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: %s, namespace: shop}, `+
		`spec: {selector: {matchLabels: {app: %s}}, %s}}`, name, of, spec)
}

// pool is a NodePool named k, with its class.
func (f *fleet) pool(limits, requirements string) *fleet {
	return f.add(`{apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {name: k}, spec: {amiFamily: AL2023}}`).
		add(`{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: k}, spec: {limits: {%s}, `+
			`template: {spec: {nodeClassRef: {name: k}, requirements: [%s]}}}}`, limits, requirements)
}

func (f *fleet) autoscaler() *fleet {
	f.items = append(f.items, autoscaler)
	return f
}

// managed declares a group of one m7i.xlarge.
func managed(name, zones string, most int) string {
	return fmt.Sprintf("{name: %q, instanceTypes: [m7i.xlarge], availabilityZones: [%s], minSize: 1, desiredCapacity: 1, maxSize: %d}",
		name, zones, most)
}
