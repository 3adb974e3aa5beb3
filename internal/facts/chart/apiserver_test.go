package chart

import (
	"encoding/json"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

// These pin the wording. The tests in test/controlplane hold the verdicts against a real API server.
func TestRefusalSaysWhatIsWrongAndWhere(t *testing.T) {
	const required, preferred = `"requiredDuringSchedulingIgnoredDuringExecution"`, `"preferredDuringSchedulingIgnoredDuringExecution"`
	const spread = `{"maxSkew":1,"topologyKey":"zone","whenUnsatisfiable":"DoNotSchedule"`
	expression := func(text string) string {
		return `"affinity":{"nodeAffinity":{` + required + `:{"nodeSelectorTerms":[{"matchExpressions":[` + text + `]}]}}}`
	}
	for _, c := range []struct{ fields, want string }{
		{expression(`{"key":"a","operator":"Gt","values":["b"]}`), ""},
		{expression(`{"key":"a","operator":"In"}`), "In the required node affinity, element 0, the operator In for a takes at least one value"},
		{expression(`{"key":"a","operator":"In","values":["m5.*"]}`), "a value is not valid for the label a"},
		{`"affinity":{"nodeAffinity":{` + required + `:{}}}`, "A required node affinity needs at least one term"},
		{`"affinity":{"podAntiAffinity":{` + preferred + `:[{}]}}`, "In the preferred pod anti-affinity, element 0, the weight must be from 1 to 100"},
		{`"affinity":{"podAffinity":{` + required + `:[{}]}}`, "In the required pod affinity, element 0, topologyKey is missing"},
		{`"nodeSelector":{"a":"z*","b":"y*"}`, "nodeSelector: Invalid value: a valid label"},
		{`"tolerations":[{"operator":"Exists"},{"key":"a","value":"b c"}]`, "In element 1, the value is not valid"},
		{`"topologySpreadConstraints":[` + spread + `,"nodeTaintsPolicy":"Honour"}]`, "must be Honor or Ignore"},
		{`"topologySpreadConstraints":[` + spread + `},` + spread + `}]`, "In element 1, zone with DoNotSchedule comes a second time"},
	} {
		var pod corev1.PodSpec
		if err := json.Unmarshal([]byte("{"+c.fields+"}"), &pod); err != nil {
			t.Fatal(err)
		}
		got := refusal(&pod.NodeSelector) + refusal(&pod.Affinity) + refusal(&pod.Tolerations) + refusal(&pod.TopologySpreadConstraints)
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", c.fields, got, c.want)
		}
	}
}
