package schedule

import (
	"encoding/json"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

func podSpec(t *testing.T, text string) corev1.PodSpec {
	t.Helper()
	documents, err := value.Parse("{" + text + "}")
	if err != nil {
		t.Fatal(err)
	}
	encoded, _ := json.Marshal(documents[0].Plain())
	var spec corev1.PodSpec
	if err := json.Unmarshal(encoded, &spec); err != nil {
		t.Fatal(err)
	}
	return spec
}

// nodeIn returns an m5.large with the label tier=db. An empty zone is unknown.
func nodeIn(t *testing.T, zone string, taints ...string) cluster.Node {
	t.Helper()
	group := &cluster.Group{Manager: cluster.Self, InstanceTypes: []string{"m5.large"}, Labels: map[string]string{"tier": "db"}}
	if zone != "" {
		group.Zones = []string{zone}
	}
	for _, text := range taints {
		taint, err := cluster.ParseTaint(text)
		if err != nil {
			t.Fatal(err)
		}
		group.Taints = append(group.Taints, taint)
	}
	row, err := catalog.Embedded().Lookup("m5.large")
	if err != nil {
		t.Fatal(err)
	}
	return cluster.Node{Group: group, Type: &row, Zone: zone}
}

func nodeTerms(list string) string {
	return "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [" + list + "]}}}"
}

func TestSelects(t *testing.T) {
	const (
		db     = "{key: tier, operator: In, values: [db]}"
		web    = "{key: tier, operator: In, values: [web]}"
		inZone = "{key: topology.kubernetes.io/zone, operator: In, values: [us-east-1a]}"
	)
	for name, c := range map[string]struct {
		spec string
		want verdict.Verdict
		asks []string
	}{
		"no wishes":                    {"", verdict.Yes, nil},
		"a selector that matches":      {"nodeSelector: {tier: db, node.kubernetes.io/instance-type: m5.large}", verdict.Yes, nil},
		"another value":                {"nodeSelector: {tier: web}", verdict.No, nil},
		"an empty value needs the key": {`nodeSelector: {rank: ""}`, verdict.No, nil},
		"another manager's label":      {"nodeSelector: {karpenter.sh/nodepool: a}", verdict.No, nil},
		"an unknown zone":              {"nodeSelector: {topology.kubernetes.io/zone: us-east-1a}", verdict.Maybe, []string{corev1.LabelTopologyZone}},
		"any term will do":             {nodeTerms("{matchExpressions: [" + web + "]}, {matchExpressions: [" + db + "]}"), verdict.Yes, nil},
		"a term needs all":             {nodeTerms("{matchExpressions: [" + db + ", " + web + "]}"), verdict.No, nil},
		"selector and affinity":        {"nodeSelector: {tier: db}, " + nodeTerms("{matchExpressions: ["+web+"]}"), verdict.No, nil},
		"NotIn takes a missing label":  {nodeTerms("{matchExpressions: [{key: rank, operator: NotIn, values: [a]}]}"), verdict.Yes, nil},
		"an empty term":                {nodeTerms("{}"), verdict.No, nil},
		"unknown and yes":              {nodeTerms("{matchExpressions: [" + inZone + ", " + db + "]}"), verdict.Maybe, []string{corev1.LabelTopologyZone}},
		"unknown and no":               {nodeTerms("{matchExpressions: [" + inZone + ", " + web + "]}"), verdict.No, []string{corev1.LabelTopologyZone}},
		"a node's name":                {nodeTerms("{matchFields: [{key: metadata.name, operator: In, values: [a]}]}"), verdict.Maybe, nil},
	} {
		pod, node := NewPod(podSpec(t, c.spec)), nodeIn(t, "")
		if got, asks := pod.Selects(node), pod.Asks(node); got != c.want || !slices.Equal(asks, c.asks) {
			t.Errorf("%s: got %d and asks %q, want %d and %q", name, got, asks, c.want, c.asks)
		}
	}
}

func TestTaints(t *testing.T) {
	const briefly, forGood = "{operator: Exists, effect: NoExecute, tolerationSeconds: 300}", "{key: a, operator: Exists}"
	for name, c := range map[string]struct {
		taint, spec string
		fits, stays verdict.Verdict
	}{
		"not tolerated":             {"a:NoSchedule", "", verdict.No, verdict.No},
		"only preferred":            {"a:PreferNoSchedule", "", verdict.Yes, verdict.Yes},
		"lifted at start-up":        {cluster.StartupTaintKey + ":NoExecute", "", verdict.Yes, verdict.Yes},
		"the value":                 {"a=b:NoSchedule", "tolerations: [{key: a, value: b}]", verdict.Yes, verdict.Yes},
		"another value":             {"a=b:NoSchedule", "tolerations: [{key: a, value: c}]", verdict.No, verdict.No},
		"another effect":            {"a:NoSchedule", "tolerations: [" + briefly + "]", verdict.No, verdict.No},
		"the first match evicts":    {"a:NoExecute", "tolerations: [" + briefly + ", " + forGood + "]", verdict.Yes, verdict.No},
		"the first match keeps":     {"a:NoExecute", "tolerations: [" + forGood + ", " + briefly + "]", verdict.Yes, verdict.Yes},
		"a daemon ignores a cordon": {corev1.TaintNodeUnschedulable + ":NoSchedule", "", verdict.Yes, verdict.Yes},
		"no pod network":            {corev1.TaintNodeNetworkUnavailable + ":NoSchedule", "", verdict.No, verdict.No},
		"the host's network":        {corev1.TaintNodeNetworkUnavailable + ":NoSchedule", "hostNetwork: true", verdict.Yes, verdict.Yes},
	} {
		pod, node := NewDaemonPod(podSpec(t, c.spec)), nodeIn(t, "", c.taint)
		if fits, stays := pod.Fits(node), pod.Stays(node); fits != c.fits || stays != c.stays {
			t.Errorf("%s: fits %d and stays %d, want %d and %d", name, fits, stays, c.fits, c.stays)
		}
	}
}

func TestUnknownTaintsLeaveDoubtUnlessAllAreTolerated(t *testing.T) {
	node := nodeIn(t, "")
	node.Group.Unknown |= cluster.Taints
	for spec, want := range map[string]verdict.Verdict{"": verdict.Maybe, "tolerations: [{operator: Exists}]": verdict.Yes, "nodeSelector: {tier: web}": verdict.No} {
		if got := NewPod(podSpec(t, spec)).Stays(node); got != want {
			t.Errorf("%q: got %d, want %d", spec, got, want)
		}
	}
}

func TestOnFargate(t *testing.T) {
	labels := map[string]string{"app.kubernetes.io/name": "aws-ebs-csi-driver"}
	for _, c := range []struct {
		selector cluster.FargateSelector
		want     bool
	}{
		{cluster.FargateSelector{Namespace: "kube-system"}, true},
		{cluster.FargateSelector{Namespace: "kube-?ys*"}, true},
		{cluster.FargateSelector{Namespace: "default"}, false},
		{cluster.FargateSelector{Namespace: "*", Labels: map[string]string{"app*": "aws-*"}}, true},
		{cluster.FargateSelector{Namespace: "*", Labels: map[string]string{"app.kubernetes.io/name": "coredns"}}, false},
	} {
		profile := cluster.NewFargate("profile", cluster.Place{}, []cluster.FargateSelector{c.selector})
		if got := OnFargate(&profile, "kube-system", labels); got != verdict.Of(c.want) {
			t.Errorf("%v: got %s", c.selector, got)
		}
	}
}
