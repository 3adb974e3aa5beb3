package schedule

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

func spreadOver(key, more string) string {
	return fmt.Sprintf("topologySpreadConstraints: [{topologyKey: %s, labelSelector: {matchLabels: {app: a}}, %s}]", key, more)
}

func apartBy(key, app string) string {
	return fmt.Sprintf("affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "+
		"[{topologyKey: %s, labelSelector: {matchLabels: {app: %s}}}]}}", key, app)
}

// host is a node, and the labels of a pod that it has.
type host struct {
	cluster.Node
	pod map[string]string
}

func TestTry(t *testing.T) {
	const hostname, zone, hard = "kubernetes.io/hostname", "topology.kubernetes.io/zone", "maxSkew: 1, whenUnsatisfiable: DoNotSchedule"
	a, b, anywhere := host{Node: nodeIn(t, "us-east-1a")}, host{Node: nodeIn(t, "us-east-1b")}, host{Node: nodeIn(t, "")}
	tainted := host{Node: nodeIn(t, "us-east-1b", "dedicated:NoSchedule")}
	occupied := host{Node: a.Node, pod: map[string]string{"app": "other"}}
	inZoneA := ", nodeSelector: {" + zone + ": us-east-1a}"
	for name, c := range map[string]struct {
		count int
		spec  string
		hosts []host
		want  Outcome
	}{
		"no host":                           {2, "", nil, Outcome{0, true}},
		"all on one host":                   {3, "", []host{a}, Outcome{3, true}},
		"only a tainted host":               {2, "", []host{tainted}, Outcome{0, true}},
		"one domain spreads freely":         {2, spreadOver(hostname, hard), []host{a}, Outcome{2, true}},
		"a tainted host is an empty domain": {2, spreadOver(hostname, hard), []host{a, tainted}, Outcome{1, true}},
		"a second worker":                   {2, spreadOver(hostname, hard), []host{a, a, tainted}, Outcome{2, true}},
		"three on two workers":              {3, spreadOver(hostname, hard), []host{a, a, tainted}, Outcome{2, true}},
		"taints honoured":                   {2, spreadOver(hostname, hard+", nodeTaintsPolicy: Honor"), []host{a, tainted}, Outcome{2, true}},
		"too few domains":                   {2, spreadOver(hostname, hard+", minDomains: 2"), []host{a}, Outcome{1, true}},
		"soft spreading":                    {2, spreadOver(hostname, "maxSkew: 1, whenUnsatisfiable: ScheduleAnyway"), []host{a, tainted}, Outcome{2, true}},
		"more skew":                         {3, spreadOver(hostname, "maxSkew: 2, whenUnsatisfiable: DoNotSchedule"), []host{a, tainted}, Outcome{2, true}},
		"an unselected host is no domain":   {2, spreadOver(zone, hard) + inZoneA, []host{a, b}, Outcome{2, true}},
		"unless the selector is ignored":    {2, spreadOver(zone, hard+", nodeAffinityPolicy: Ignore") + inZoneA, []host{a, b}, Outcome{1, true}},
		"spreading needs the label":         {1, spreadOver("rack", hard), []host{a}, Outcome{0, true}},
		"one for each host":                 {3, apartBy(hostname, "a"), []host{a, a}, Outcome{2, true}},
		"one for each zone":                 {3, apartBy(zone, "a"), []host{a, a, b}, Outcome{2, true}},
		"anti-affinity needs no label":      {2, apartBy("rack", "a"), []host{a}, Outcome{2, true}},
		"another pod closes its zone":       {1, apartBy(zone, "other"), []host{occupied, a}, Outcome{0, true}},
		"unknown zones may differ":          {2, apartBy(zone, "a"), []host{anywhere, anywhere}, Outcome{2, false}},
		"but are too few in any case":       {3, apartBy(zone, "a"), []host{anywhere, anywhere}, Outcome{2, true}},
		"an unknown zone may be selected":   {1, inZoneA[2:], []host{anywhere}, Outcome{1, false}},
	} {
		var nodes Cluster
		for _, h := range c.hosts {
			nodes.NewNode(h.Node).Add(&Pod{Labels: h.pod})
		}
		pod := podOf(t, "a", c.spec)
		if got := nodes.Try(pod, c.count); got != c.want || nodes.Try(pod, c.count) != got {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestReplicasThatKeepTogetherTryTheNodeWithMostRoom(t *testing.T) {
	var nodes Cluster
	nodes.NewNode(nodeIn(t, "a")).Allocatable = map[corev1.ResourceName]Range{corev1.ResourcePods: Exactly(1)}
	nodes.NewNode(nodeIn(t, "a"))
	pod := podOf(t, "a", strings.Replace(apartBy(hostKey, "a"), "podAntiAffinity", "podAffinity", 1))
	if got := nodes.Try(pod, 3); got != (Outcome{3, true}) {
		t.Errorf("got %+v", got)
	}
}
