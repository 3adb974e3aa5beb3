//go:build e2e

package controlplane

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/chart"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

const (
	zoneConflict = "pod-volume-zone-conflict"
	zoneUnserved = "volume-zone-unserved"
)

// store is a StatefulSet whose replicas have their volumes already, on groups of a fixed size.
type store struct {
	groups    []cluster.Group
	replicas  int
	templates []string
	// zones gives the zone of each claim's volume.
	zones map[string]string
	// wishes choose nodes, and pod adds at most one constraint among pods to them.
	wishes, pod corev1.PodSpec
}

func (d dice) store() store {
	s := store{replicas: 1 + d.IntN(4), templates: []string{"data", "logs"}[:pick(d, 1, 1, 1, 2)], zones: map[string]string{}}
	for i := range 2 + d.IntN(3) {
		g := cluster.Group{
			Name: fmt.Sprint("g", i), Manager: cluster.Self, Zones: []string{pick(d, zones...)}, InstanceTypes: types[:1],
			Labels: map[string]string{"tier": pick(d, tiers...)}, Start: pick(d, 1, 1, 2),
		}
		g.Min, g.Max = g.Start, g.Start
		if d.oneIn(4) {
			g.Taints = []corev1.Taint{{Key: pick(d, taintKeys[:2]...), Effect: pick(d, effects...)}}
		}
		s.groups = append(s.groups, g)
	}
	for ordinal := range s.replicas {
		zone := pick(d, s.groups...).Zones[0]
		for _, template := range s.templates {
			if d.oneIn(5) {
				zone = pick(d, zones...)
			}
			s.zones[fmt.Sprintf("%s-app-%d", template, ordinal)] = zone
		}
	}
	s.wishes = d.wishes()
	s.pod = d.amongPods(*s.wishes.DeepCopy())
	return s
}

func (d dice) wishes() corev1.PodSpec {
	wishes := corev1.PodSpec{Affinity: &corev1.Affinity{}}
	if d.oneIn(4) {
		wishes.NodeSelector = map[string]string{"tier": pick(d, tiers...)}
	}
	if d.oneIn(2) {
		wishes.Tolerations = []corev1.Toleration{{Key: pick(d, "", taintKeys[0]), Operator: corev1.TolerationOpExists}}
	}
	if d.oneIn(8) {
		avoids := []corev1.NodeSelectorRequirement{chart.NotIn(corev1.LabelTopologyZone, pick(d, zones...))}
		wishes.Affinity.NodeAffinity = &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
			NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: avoids}},
		}}
	}
	return wishes
}

func (d dice) amongPods(pod corev1.PodSpec) corev1.PodSpec {
	own := metav1.SetAsLabelSelector(map[string]string{roleLabel: "app"})
	key := pick(d, corev1.LabelTopologyZone, corev1.LabelTopologyZone, corev1.LabelHostname)
	terms := []corev1.PodAffinityTerm{{TopologyKey: key, LabelSelector: own}}
	policies := []*corev1.NodeInclusionPolicy{nil, nil, new(corev1.NodeInclusionPolicyHonor), new(corev1.NodeInclusionPolicyIgnore)}
	switch d.IntN(8) {
	case 0:
		pod.Affinity.PodAffinity = &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: terms}
	case 1:
		pod.Affinity.PodAntiAffinity = &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: terms}
	case 2, 3, 4, 5:
		spread := corev1.TopologySpreadConstraint{
			MaxSkew: 1, TopologyKey: key, LabelSelector: own, WhenUnsatisfiable: corev1.DoNotSchedule,
			NodeAffinityPolicy: pick(d, policies...), NodeTaintsPolicy: pick(d, policies...),
		}
		// With more skew over hosts, the outcome would depend on which host the scheduler happens to pick.
		if key != corev1.LabelHostname && d.oneIn(3) {
			spread.MaxSkew = 2
		}
		if d.oneIn(5) {
			spread.MinDomains = new(int32(2 + d.IntN(2)))
		}
		pod.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{spread}
	}
	return pod
}

func (s store) object(namespace string) appsv1.StatefulSet {
	set := appsv1.StatefulSet{
		TypeMeta:   metav1.TypeMeta{APIVersion: "apps/v1", Kind: "StatefulSet"},
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "app"},
		Spec: appsv1.StatefulSetSpec{
			Replicas: new(int32(s.replicas)), PodManagementPolicy: appsv1.ParallelPodManagement,
			Selector: metav1.SetAsLabelSelector(map[string]string{setLabel: "app"}), Template: template("app", "app", nil, s.pod),
		},
	}
	for _, name := range s.templates {
		_, claim := (&stage{}).volumeAndClaim(name, "")
		set.Spec.VolumeClaimTemplates = append(set.Spec.VolumeClaimTemplates, claim)
	}
	return set
}

// Run one cluster again with -run 'TestZoneVerdicts/seed=17$'.
func TestZoneVerdictsEqualThoseOfTheRealScheduler(t *testing.T) {
	plane.Start(t)
	tally := map[string]int{}
	for seed := range *clusters {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			app, s := dice{rand.New(rand.NewPCG(seed, 1))}.store(), newStage(t)
			s.launch(app.groups...)
			objects := append(s.bind(app.zones), app.object(s.namespace))
			c := declare(t, app.groups, objects...)
			stranded, conflicts := s.observeZones(app)

			if ours := blamed(t, c, zoneUnserved); !slices.Equal(ours, stranded) {
				t.Errorf("%s: the model blames %q, Kubernetes %q", zoneUnserved, ours, stranded)
			}
			if ours := findings(t, c, zoneConflict); len(ours) > 0 != (len(conflicts) > 0) {
				t.Errorf("%s: the model says %v, Kubernetes %q", zoneConflict, ours, conflicts)
			}
			if t.Failed() {
				pod, _ := json.Marshal(app.pod)
				t.Logf("%svolumes: %v\npod: %s", describe(c), app.zones, pod)
			}
			tally["tried"]++
			tally[zoneUnserved] += min(len(stranded), 1)
			tally[zoneConflict] += min(len(conflicts), 1)
			tally["sound"] += 1 - min(len(stranded)+len(conflicts), 1)
		})
	}
	t.Log(tally)
	for _, outcome := range []string{zoneUnserved, zoneConflict, "sound"} {
		if tried := tally["tried"]; tried >= 200 && tally[outcome] < tried/10 {
			t.Errorf("%s occurs %d times in %d, which proves too little", outcome, tally[outcome], tried)
		}
	}
}

// observeZones returns the volumes, sorted, that no node can have, and the symptoms of the pods that are kept from theirs.
func (s *stage) observeZones(app store) (stranded, conflicts []string) {
	// A pod that asks for nothing but one volume shows whether any node can have that.
	for claim := range app.zones {
		s.create(s.core("pods"), barePod(claim, "probe", corev1.PodSpec{Tolerations: tolerateAll, Volumes: []corev1.Volume{mounted(claim)}}))
	}
	// One without volumes shows whether the workload's wishes fail on their own.
	s.create(s.core("pods"), barePod("twin", "twin", app.wishes))
	s.create(s.apps("statefulsets"), app.object(s.namespace))

	isStranded := map[string]bool{}
	for _, probe := range s.judged("probe", len(app.zones)) {
		if probe.Spec.NodeName == "" {
			isStranded[probe.Name] = true
			stranded = append(stranded, s.namespace+"-"+probe.Name)
		}
	}
	runsWithoutVolumes := len(bound(s.settled("twin", 1))) == 1
	for _, pod := range s.stuck(app.replicas) {
		first := app.templates[0] + "-" + pod.Name
		isTorn := app.zones[first] != app.zones[app.templates[len(app.templates)-1]+"-"+pod.Name]
		if isTorn || runsWithoutVolumes && !isStranded[first] {
			conflicts = append(conflicts, pod.Name+": "+symptom(pod))
		}
	}
	return slices.Sorted(slices.Values(stranded)), conflicts
}

// judged is settled, once the scheduler has seen the claims as the binder left them.
func (s *stage) judged(role string, count int) []corev1.Pod {
	s.t.Helper()
	var pods []corev1.Pod
	isPremature := func(pod corev1.Pod) bool {
		return pod.Spec.NodeName == "" && (strings.Contains(symptom(pod), "unbound") || strings.Contains(symptom(pod), "not found"))
	}
	await(s.t, "the scheduler to see the claims", func() bool {
		pods = s.settled(role, count)
		return !slices.ContainsFunc(pods, isPremature)
	})
	return pods
}

// stuck returns the replicas that stay Pending for good. A pod that is placed can make room for one that was refused,
// so the refused ones are made anew until a round places no more.
func (s *stage) stuck(replicas int) []corev1.Pod {
	s.t.Helper()
	for placed := -1; ; {
		pods := s.judged("app", replicas)
		pending := keep(pods, func(pod corev1.Pod) bool { return pod.Spec.NodeName == "" })
		if len(pending) == 0 || len(pending) == replicas || replicas-len(pending) == placed {
			return pending
		}
		placed = replicas - len(pending)
		for _, pod := range pending {
			send(s.t, http.MethodDelete, s.core("pods/"+pod.Name)+now, nil)
		}
	}
}
