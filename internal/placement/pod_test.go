package placement

import (
	"encoding/json"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/yamldoc"
)

func podSpec(t *testing.T, text string) corev1.PodSpec {
	t.Helper()
	documents, err := yamldoc.Parse("{" + text + "}")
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
	nodes, err := group.Nodes(catalog.Embedded())
	if err != nil {
		t.Fatal(err)
	}
	return nodes[0]
}

func terms(list string) string {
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
		want Verdict
		asks []string
	}{
		"no wishes":                    {"", Yes, nil},
		"a selector that matches":      {"nodeSelector: {tier: db, node.kubernetes.io/instance-type: m5.large}", Yes, nil},
		"another value":                {"nodeSelector: {tier: web}", No, nil},
		"an empty value needs the key": {`nodeSelector: {rank: ""}`, No, nil},
		"another manager's label":      {"nodeSelector: {karpenter.sh/nodepool: a}", No, nil},
		"an unknown zone":              {"nodeSelector: {topology.kubernetes.io/zone: us-east-1a}", Maybe, []string{corev1.LabelTopologyZone}},
		"any term will do":             {terms("{matchExpressions: [" + web + "]}, {matchExpressions: [" + db + "]}"), Yes, nil},
		"a term needs all":             {terms("{matchExpressions: [" + db + ", " + web + "]}"), No, nil},
		"selector and affinity":        {"nodeSelector: {tier: db}, " + terms("{matchExpressions: ["+web+"]}"), No, nil},
		"NotIn takes a missing label":  {terms("{matchExpressions: [{key: rank, operator: NotIn, values: [a]}]}"), Yes, nil},
		"an empty term":                {terms("{}"), No, nil},
		"unknown and yes":              {terms("{matchExpressions: [" + inZone + ", " + db + "]}"), Maybe, []string{corev1.LabelTopologyZone}},
		"unknown and no":               {terms("{matchExpressions: [" + inZone + ", " + web + "]}"), No, []string{corev1.LabelTopologyZone}},
		"a node's name":                {terms("{matchFields: [{key: metadata.name, operator: In, values: [a]}]}"), Maybe, nil},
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
		fits, stays Verdict
	}{
		"not tolerated":             {"a:NoSchedule", "", No, No},
		"only preferred":            {"a:PreferNoSchedule", "", Yes, Yes},
		"lifted at start-up":        {cluster.StartupTaintKey + ":NoExecute", "", Yes, Yes},
		"the value":                 {"a=b:NoSchedule", "tolerations: [{key: a, value: b}]", Yes, Yes},
		"another value":             {"a=b:NoSchedule", "tolerations: [{key: a, value: c}]", No, No},
		"another effect":            {"a:NoSchedule", "tolerations: [" + briefly + "]", No, No},
		"the first match evicts":    {"a:NoExecute", "tolerations: [" + briefly + ", " + forGood + "]", Yes, No},
		"the first match keeps":     {"a:NoExecute", "tolerations: [" + forGood + ", " + briefly + "]", Yes, Yes},
		"a daemon ignores a cordon": {corev1.TaintNodeUnschedulable + ":NoSchedule", "", Yes, Yes},
		"no pod network":            {corev1.TaintNodeNetworkUnavailable + ":NoSchedule", "", No, No},
		"the host's network":        {corev1.TaintNodeNetworkUnavailable + ":NoSchedule", "hostNetwork: true", Yes, Yes},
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
	for spec, want := range map[string]Verdict{"": Maybe, "tolerations: [{operator: Exists}]": Yes, "nodeSelector: {tier: web}": No} {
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
		if got := OnFargate(&profile, "kube-system", labels); got != c.want {
			t.Errorf("%v: got %t", c.selector, got)
		}
	}
}
