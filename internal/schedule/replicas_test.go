package schedule

import (
	"fmt"
	"testing"
)

func spreadOver(key, more string) string {
	return fmt.Sprintf("topologySpreadConstraints: [{topologyKey: %s, labelSelector: {matchLabels: {app: a}}, %s}]", key, more)
}

func apartBy(key, app string) string {
	return fmt.Sprintf("affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "+
		"[{topologyKey: %s, labelSelector: {matchLabels: {app: %s}}}]}}", key, app)
}

func TestSchedule(t *testing.T) {
	const host, zone, hard = "kubernetes.io/hostname", "topology.kubernetes.io/zone", "maxSkew: 1, whenUnsatisfiable: DoNotSchedule"
	a, b, anywhere := Host{Node: nodeIn(t, "us-east-1a")}, Host{Node: nodeIn(t, "us-east-1b")}, Host{Node: nodeIn(t, "")}
	tainted := Host{Node: nodeIn(t, "us-east-1b", "dedicated:NoSchedule")}
	occupied := Host{Node: a.Node, Pods: []map[string]string{{"app": "other"}}}
	inZoneA := ", nodeSelector: {" + zone + ": us-east-1a}"
	for name, c := range map[string]struct {
		count int
		spec  string
		hosts []Host
		want  Outcome
	}{
		"no host":                           {2, "", nil, Outcome{0, true}},
		"all on one host":                   {3, "", []Host{a}, Outcome{3, true}},
		"only a tainted host":               {2, "", []Host{tainted}, Outcome{0, true}},
		"one domain spreads freely":         {2, spreadOver(host, hard), []Host{a}, Outcome{2, true}},
		"a tainted host is an empty domain": {2, spreadOver(host, hard), []Host{a, tainted}, Outcome{1, true}},
		"a second worker":                   {2, spreadOver(host, hard), []Host{a, a, tainted}, Outcome{2, true}},
		"three on two workers":              {3, spreadOver(host, hard), []Host{a, a, tainted}, Outcome{2, true}},
		"taints honoured":                   {2, spreadOver(host, hard+", nodeTaintsPolicy: Honor"), []Host{a, tainted}, Outcome{2, true}},
		"too few domains":                   {2, spreadOver(host, hard+", minDomains: 2"), []Host{a}, Outcome{1, true}},
		"soft spreading":                    {2, spreadOver(host, "maxSkew: 1, whenUnsatisfiable: ScheduleAnyway"), []Host{a, tainted}, Outcome{2, true}},
		"more skew":                         {3, spreadOver(host, "maxSkew: 2, whenUnsatisfiable: DoNotSchedule"), []Host{a, tainted}, Outcome{2, true}},
		"an unselected host is no domain":   {2, spreadOver(zone, hard) + inZoneA, []Host{a, b}, Outcome{2, true}},
		"unless the selector is ignored":    {2, spreadOver(zone, hard+", nodeAffinityPolicy: Ignore") + inZoneA, []Host{a, b}, Outcome{1, true}},
		"spreading needs the label":         {1, spreadOver("rack", hard), []Host{a}, Outcome{0, true}},
		"one for each host":                 {3, apartBy(host, "a"), []Host{a, a}, Outcome{2, true}},
		"one for each zone":                 {3, apartBy(zone, "a"), []Host{a, a, b}, Outcome{2, true}},
		"anti-affinity needs no label":      {2, apartBy("rack", "a"), []Host{a}, Outcome{2, true}},
		"another pod closes its zone":       {1, apartBy(zone, "other"), []Host{occupied, a}, Outcome{0, true}},
		"unknown zones may differ":          {2, apartBy(zone, "a"), []Host{anywhere, anywhere}, Outcome{2, false}},
		"but are too few in any case":       {3, apartBy(zone, "a"), []Host{anywhere, anywhere}, Outcome{2, true}},
		"an unknown zone may be selected":   {1, inZoneA[2:], []Host{anywhere}, Outcome{1, false}},
	} {
		replicas := Replicas{Count: c.count, Labels: map[string]string{"app": "a"}, Spec: podSpec(t, c.spec)}
		if got := replicas.Schedule(c.hosts); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
