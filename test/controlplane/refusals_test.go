//go:build e2e

package controlplane

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/chart"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness/kube"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// objects returns a JSON object for each way to take one field from each list. "" leaves the field out.
func objects(choices ...[]string) []string {
	combinations := [][]string{nil}
	for _, fields := range choices {
		var longer [][]string
		for _, combination := range combinations {
			for _, field := range fields {
				longer = append(longer, append(slices.Clone(combination), field))
			}
		}
		combinations = longer
	}
	texts := make([]string, len(combinations))
	for i, fields := range combinations {
		texts[i] = "{" + strings.Join(slices.DeleteFunc(fields, func(field string) bool { return field == "" }), ",") + "}"
	}
	return texts
}

// field gives the choices for a field: absent, or one of these JSON values.
func field(name string, values ...string) []string {
	return append(each(`"`+name+`":%s`, values...), "")
}

func each(format string, values ...string) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = fmt.Sprintf(format, value)
	}
	return texts
}

const (
	requiredKey  = `"requiredDuringSchedulingIgnoredDuringExecution"`
	preferredKey = `"preferredDuringSchedulingIgnoredDuringExecution"`
)

func affinities() []string {
	expressions := objects(field("key", `"tier"`, `"a b"`, `"metadata.name"`),
		field("operator", `"In"`, `"NotIn"`, `"Exists"`, `"Gt"`, `"in"`), field("values", `["1"]`, `["a"]`, `["a","b"]`, `["m5.*"]`, `["A"]`, `[1]`))
	terms := slices.Concat(each(`{"matchExpressions":[%s]}`, expressions...), each(`{"matchFields":[%s]}`, expressions...), []string{"{}"})
	podTerms := slices.Concat(
		objects(field("topologyKey", `"kubernetes.io/hostname"`, `"a b"`), field("labelSelector", selectors...), field("namespaces", `["a"]`, `["A"]`)),
		objects([]string{`"topologyKey":"zone"`}, field("labelSelector", selectors[0]), field("namespaceSelector", selectors...),
			field("matchLabelKeys", `["hash"]`, `["a b"]`), field("mismatchLabelKeys", `["hash"]`, `["other"]`)))
	all := slices.Concat(
		each(`{"nodeAffinity":{`+requiredKey+`:{"nodeSelectorTerms":[%s]}}}`, append(terms, "")...),
		each(`{"nodeAffinity":{`+preferredKey+`:[{"weight":1,"preference":%s}]}}`, terms...),
		each(`{"nodeAffinity":{`+preferredKey+`:[{"weight":%s,"preference":{}}]}}`, "0", "100", "101"))
	for _, kind := range []string{`"podAffinity"`, `"podAntiAffinity"`} {
		all = slices.Concat(all, each(`{`+kind+`:{`+requiredKey+`:[%s]}}`, podTerms...),
			each(`{`+kind+`:{`+preferredKey+`:[{"weight":1,"podAffinityTerm":%s}]}}`, podTerms...),
			each(`{`+kind+`:{`+preferredKey+`:[{"weight":%s,"podAffinityTerm":{"topologyKey":"zone"}}]}}`, "0", "100", "101"))
	}
	return all
}

var selectors = []string{
	`{"matchLabels":{"tier":"a"}}`, `{"matchLabels":{"tier":"a*"}}`,
	`{"matchExpressions":[{"key":"tier","operator":"In"}]}`, `{"matchExpressions":[{"key":"tier","operator":"In","values":["a*"]}]}`,
}

func spreadConstraints() []string {
	const sound = `"maxSkew":1,"topologyKey":"zone","whenUnsatisfiable":"DoNotSchedule"`
	return each("[%s]", slices.Concat(
		objects(field("maxSkew", "0", "1", `"1"`), field("topologyKey", `"zone"`, `"a b"`),
			field("whenUnsatisfiable", `"DoNotSchedule"`, `"ScheduleAnyway"`, `"Never"`), field("minDomains", "0", "2")),
		objects([]string{sound}, field("nodeTaintsPolicy", `"Honor"`, `"Honour"`), field("nodeAffinityPolicy", `"Ignore"`, `"ignore"`)),
		// The chart always supplies a selector.
		objects([]string{sound}, each(`"labelSelector":%s`, selectors...), field("matchLabelKeys", `["hash"]`, `["a b"]`)),
		each("{"+sound+`},{"maxSkew":2,"topologyKey":"zone","whenUnsatisfiable":%q}`, "DoNotSchedule", "ScheduleAnyway"),
	)...)
}

// refuses tells whether a server-side dry run of a DaemonSet fails, and why.
func (s *stage) refuses(object any) (bool, error) {
	s.t.Helper()
	_, err := plane.Request(http.MethodPost, s.apps("daemonsets")+"?dryRun=All", object)
	refused, ok := errors.AsType[*kube.Refusal](err)
	if err != nil && (!ok || refused.Code != http.StatusBadRequest && refused.Code != http.StatusUnprocessableEntity) {
		s.t.Fatal(err)
	}
	return ok, err
}

func callsInvalid(t *testing.T, driver cluster.Driver) bool {
	t.Helper()
	return len(findings(t, &cluster.Cluster{Drivers: []cluster.Driver{driver}}, "values-invalid")) > 0
}

func TestRefusedPlacementAgreesWithADryRun(t *testing.T) {
	for key, parts := range map[string][]string{
		"nodeSelector": objects(field("tier", `"a"`, `""`, `"m5.*"`, "1", "true", `["a"]`), field("a b", `"a"`), field("a.example/b", `"a"`)),
		"tolerations": each("[%s]", objects(field("key", `"a"`, `"a b"`), field("operator", `"Equal"`, `"Exists"`, `"exists"`),
			field("value", `"a"`, `"a b"`, "true"), field("effect", `"NoSchedule"`, `"NoExecute"`, `"NO_SCHEDULE"`), field("tolerationSeconds", "0"))...),
		"affinity":                  affinities(),
		"topologySpreadConstraints": spreadConstraints(),
	} {
		t.Run(key, func(t *testing.T) {
			s, verdicts := newStage(t), map[bool]int{}
			for _, part := range parts {
				object := chart.Values{}
				object.Set(daemonSet("trial", "trial", nil, corev1.PodSpec{}), "set")
				object.Set(json.RawMessage(part), "set", "spec", "template", "spec", key)
				refused, why := s.refuses(object["set"])
				verdicts[refused]++
				if ours := callsInvalid(t, chartWith(t, "", fmt.Sprintf(`{"controller":{%q:%s}}`, key, part))); ours != refused {
					t.Errorf("%s: values-invalid fires: %t; the API server says: %.300v", part, ours, why)
				}
			}
			if t.Logf("%d refused, %d accepted", verdicts[true], verdicts[false]); len(verdicts) < 2 {
				t.Error("both verdicts should occur")
			}
		})
	}
}

func TestRefusedNamesAgreeWithADryRun(t *testing.T) {
	s := newStage(t)
	for name, want := range map[string]bool{
		"m5-large": false, "m5.large": false, "9": false, "-a": false, strings.Repeat("a", 50): false,
		"Large": true, "m5_large": true, "a-": true, "a..b": true, ".a": true, "a b": true, "m5.*": true, strings.Repeat("a", 51): true,
	} {
		driver := chartWith(t, "", fmt.Sprintf(`{"additionalDaemonSets":{%q:{"volumeAttachLimit":9}}}`, name))
		refused := slices.ContainsFunc(chart.Render(driver).Plugins, func(set cluster.Plugin) bool {
			object := daemonSet("trial", "trial", set.Labels, set.Pod)
			object.Name = set.Name
			refused, _ := s.refuses(object)
			return refused
		})
		if ours := callsInvalid(t, driver); ours != want || refused != want {
			t.Errorf("%q: values-invalid fires: %t; the API server refuses: %t; want %t", name, ours, refused, want)
		}
	}
}
