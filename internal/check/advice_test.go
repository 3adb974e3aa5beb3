package check_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

const (
	mostCures  = 3
	longestFix = 450
)

// hazards gives, for steps that are known to disrupt, words that their cost must have.
var hazards = map[string]string{
	`hop limit`:            `replaces the nodes; every pod can then use the node's role`,
	`hostNetwork`:          `the node's role`,
	`startupTaints`:        `replaces the nodes`,
	`max pods`:             `replaces the nodes`,
	`Upgrade Karpenter`:    `can replace the nodes`,
	`AMI type|AL2023`:      `needs a new group`,
	`prefix delegation`:    `needs a new group`,
	`subnets_by_zone`:      `needs a new group`,
	`group for each zone`:  `remove it in a later apply`,
	`restore a snapshot`:   `copies data`,
	`claim of its own`:     `copies data`,
	`storageClassName`:     `needs a new claim`,
	`ask for ReadWrite`:    `needs a new claim`,
	`volumeBindingMode`:    `recreates the class`,
	`Recreate`:             `outage`,
	`delete .*(claim|set)`: `delete none that is Bound`,
}

var pricedCure = func() *regexp.Regexp {
	labels := make([]string, len(check.Costs))
	for i, cost := range check.Costs {
		labels[i] = regexp.QuoteMeta(cost.Label)
	}
	return regexp.MustCompile(`(.+?) \(((` + strings.Join(labels, "|") + `)(?:; [^()]+)?)\)\.`)
}()

var listToPaste = regexp.MustCompile(`NotIn \[[^]]*\]`)

// faultOfAdvice says how a Fix fails its reader, or gives "".
func faultOfAdvice(fix string) string {
	cures := pricedCure.FindAllStringSubmatch(fix, -1)
	rest := pricedCure.ReplaceAllString(fix, "")
	switch {
	case len(cures) == 0, rest != "" && !strings.HasPrefix(rest, " If "):
		return "has a cure without a cost; word it with advise"
	case len(cures) > mostCures, len(listToPaste.ReplaceAllString(fix, "")) > longestFix:
		return "is too long"
	}
	least := 0
	for _, cure := range cures {
		step, price, label := cure[1], cure[2], cure[3]
		rank := slices.IndexFunc(check.Costs, func(c check.Cost) bool { return c.Label == label })
		if rank < least {
			return "does not lead with the cure that costs least"
		}
		least = rank
		for hazard, words := range hazards {
			if regexp.MustCompile(`(?i)`+hazard).MatchString(step) && !strings.Contains(price, words) {
				return fmt.Sprintf("understates a cost, which must say %q", words)
			}
		}
	}
	return ""
}

// demandAdviceAndGrounds is asked of every case of every rule's table.
func demandAdviceAndGrounds(t *testing.T, found check.Report) {
	t.Helper()
	for _, d := range found.Findings {
		if fault := faultOfAdvice(d.Fix); fault != "" {
			t.Errorf("the advice of %s %s: %s", d.Rule, fault, d.Fix)
		}
		if _, isUnnamed := found.Grounds[d][""]; isUnnamed || len(found.Grounds[d]) == 0 {
			t.Errorf("%s gives no grounds, so a baseline would hide a worse finding: %s", d.Rule, d.Message)
		}
	}
}

var ofProvider = regexp.MustCompile(`ebsk8s_|uses_ebs|limit_(strategy|overrides)|startup_taint|subnets_by_zone|[a-z]_version|network block|controller_role|aws block`)

// demandNoWordOfTheProvider is asked of every case whose user has only eksctl and manifests.
func demandNoWordOfTheProvider(t *testing.T, found check.Report) {
	t.Helper()
	texts := list.Map(found.Findings, func(f finding.Finding) string { return f.Detail + f.Fix })
	for _, text := range append(texts, list.Map(found.NotChecked, func(g cluster.Gap) string { return g.Reason })...) {
		if ofProvider.MatchString(text) {
			t.Errorf("an eksctl user is told of the provider: %s", text)
		}
	}
}

func TestEveryRuleGivesTheCostOfEachCure(t *testing.T) {
	for _, rule := range check.Rules {
		if fault := faultOfAdvice(rule.Fix); fault != "" {
			t.Errorf("the advice of %s %s: %s", rule.ID, fault, rule.Fix)
		}
	}
}

func TestHarmfulAdviceIsRefused(t *testing.T) {
	for fix, want := range map[string]string{
		"Set a limit.": "without a cost",
		"Set a limit (restarts the plugin). Simpler here: raise the hop limit to 2.": "without a cost",
		"Add a group (adds nodes). Or set a limit (restarts the plugin).":            "does not lead",
		"Raise the hop limit (replaces the nodes).":                                  "understates",
		"Add the taint to startupTaints (restarts nothing).":                         "understates",
		"Delete the claim (restarts the pods).":                                      "understates",
		strings.Repeat("Wait (restarts nothing). ", 3) + "Wait (restarts nothing).":  "too long",
	} {
		if got := faultOfAdvice(fix); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", fix, got, want)
		}
	}
}

func TestAdviceDoesNotCauseAnotherFault(t *testing.T) {
	const blind = large + ", disablePodIMDS: true"
	cases{
		"no limit beside a reserve": {
			scene{group: large, values: "node: {reservedVolumeAttachments: 2}"},
			"in cluster.yaml, and remove every reservedVolumeAttachments",
		},
		"no tiny limit for a wide pool": {inProvider(scene{more: nodePool("")}), "more. Pass your values through ebsk8s_csi_addon"},
		"the host's network is enough":  {scene{kubernetes: "1.34", group: blind, values: "node: {hostNetwork: true}"}, silent},
		"the limit is enough":           {scene{group: blind, values: "node: {volumeAttachLimit: 19}"}, silent},
	}.judge(t, "attach-count-drifts")
}

func TestTheAdviceForAWidePoolWorksWithoutTerraform(t *testing.T) {
	advice := regexp.MustCompile(`the requirement (\S+) NotIn (\[.*\]), and only then set node.volumeAttachLimit to (\d+)`)
	for _, requirement := range []string{"", "{key: karpenter.k8s.aws/instance-family, operator: In, values: [c5, c5d]},"} {
		found, _ := scene{more: nodePool(requirement)}.outcome(t, "attach-count-drifts")
		steps := advice.FindStringSubmatch(strings.Join(found, " "))
		if steps == nil {
			t.Fatal(found)
		}
		followed := scene{
			more:   nodePool(fmt.Sprintf("%s{key: %s, operator: NotIn, values: %s}", requirement, steps[1], steps[2])),
			values: "node: {volumeAttachLimit: " + steps[3] + "}",
		}
		if left := followed.run(t).Findings; len(left) > 0 || len(steps[3]) < 2 {
			t.Errorf("%s leaves %v", steps[0], left)
		}
	}
}
