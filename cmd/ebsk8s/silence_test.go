package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
)

// manifestsOf returns the documents of a case that consists of plain manifests, or none.
func manifestsOf(t *testing.T, want expectation) []string {
	var documents []string
	for _, input := range want.Inputs {
		if filepath.Ext(input) != ".yaml" {
			return nil
		}
		documents = append(documents, strings.Split(harness.ReadFile(t, input), "\n---\n")...)
	}
	return documents
}

// verdicts words a report without its places.
func verdicts(report jsonReport) []string {
	var lines []string
	for _, f := range report.Findings {
		lines = append(lines, fmt.Sprint(f.Severity, " ", regexp.MustCompile(`[\w/.-]+\.yaml`).ReplaceAllString(f.Message, "")))
	}
	for _, gap := range report.NotChecked {
		lines = append(lines, gap.Rule+" "+regexp.MustCompile(`[\w/.-]+:\d+`).ReplaceAllString(gap.Reason, ""))
	}
	return slices.Sorted(slices.Values(lines))
}

func TestOrderNeverChangesTheResult(t *testing.T) {
	forEachCase(t, func(t *testing.T, want expectation) {
		random := rand.New(rand.NewPCG(9, 1))
		first := want.run(want.Inputs...)
		reversed := slices.Clone(want.Inputs)
		slices.Reverse(reversed)
		if again := want.run(reversed...); again != first {
			t.Errorf("with the arguments reversed:\n%s", cmp.Diff(first.stdout, again.stdout))
		}
		documents := manifestsOf(t, want)
		for round := 0; round < 4 && len(documents) > 1 && first.exit != exitUnusable; round++ {
			random.Shuffle(len(documents), func(i, j int) { documents[i], documents[j] = documents[j], documents[i] })
			folder, cut := t.TempDir(), random.IntN(len(documents))
			for name, part := range map[string][]string{"a.yaml": documents[:cut], "b.yaml": documents[cut:]} {
				if err := os.WriteFile(filepath.Join(folder, name), []byte(strings.Join(part, "\n---\n")), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			if diff := cmp.Diff(verdicts(first.report(t)), verdicts(want.run(folder).report(t))); diff != "" {
				t.Errorf("with the documents shuffled:\n%s", diff)
			}
		}
	})
}

// words match the keys in camel case, and the values of kind, apiVersion and provisioner.
var words = []*regexp.Regexp{
	regexp.MustCompile(`(?m)(?:^|[ {])"?([a-zA-Z]{3,})"?:`),
	regexp.MustCompile(`(?:kind|apiVersion|provisioner): ['"]?([\w./-]+)`),
}

// misspell makes one slip of a typist.
func misspell(word string, random *rand.Rand) string {
	at := 1 + random.IntN(len(word)-1)
	switch random.IntN(4) {
	case 0:
		return word[:at] + word[at+1:]
	case 1:
		return word[:at] + word[at-1:]
	case 2:
		return word[:at-1] + word[at:at+1] + word[at-1:at] + word[at+1:]
	}
	return strings.ToLower(word)
}

func TestNoMisspellingPassesInSilence(t *testing.T) {
	tried := 0
	forEachCase(t, func(t *testing.T, want expectation) {
		text := strings.Join(manifestsOf(t, want), "\n---\n")
		if text == "" || want.Exit != exitFindings {
			return
		}
		random := rand.New(rand.NewPCG(9, 2))
		check := func(text string) outcome {
			return ebsk8s(text, slices.Concat([]string{"check", "--format", "json", "-"}, want.Args)...)
		}
		before := verdicts(check(text).report(t))
		for _, span := range spansOf(text) {
			word := text[span[0]:span[1]]
			if word == "app" {
				continue // a label's key is the user's own
			}
			slip := misspell(word, random)
			tried++
			if o := check(text[:span[0]] + slip + text[span[1]:]); o.exit == exitClean && !speaks(o.report(t), before) {
				t.Errorf("line %d: %s as %s passes in silence", strings.Count(text[:span[0]], "\n")+1, word, slip)
			}
		}
	})
	if tried < 500 {
		t.Errorf("only %d misspellings were tried", tried)
	}
}

func spansOf(text string) [][2]int {
	var spans [][2]int
	for _, pattern := range words {
		for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
			spans = append(spans, [2]int{match[2], match[3]})
		}
	}
	return spans
}

// speaks tells whether a report names a misspelling, or lists something more as not checked.
func speaks(report jsonReport, before []string) bool {
	for _, f := range report.Findings {
		if slices.Contains([]string{"input-misspelled", "values-ignored", "values-invalid"}, f.Rule) {
			return true
		}
	}
	report.Findings = nil
	return slices.ContainsFunc(verdicts(report), func(gap string) bool { return !slices.Contains(before, gap) })
}
