package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
)

// promised is what the first release did. To add a call, list its arguments in promised.json,
// and run this test with EBSK8S_RELEASED naming a build of commit 988479e.
type promised struct {
	// Rules gives each rule's level, and Flags each command's flags.
	Rules map[string]string   `json:"rules"`
	Flags map[string][]string `json:"flags"`
	Calls []call              `json:"calls"`
}

type call struct {
	Args string `json:"args"`
	Exit int    `json:"exit"`
	// Output is what was printed as JSON, with all prose blanked.
	Output any `json:"output,omitempty"`
}

var prose = []string{"message", "summary", "fix", "reason", "explanation", "text"}

// readPromised also makes a copy of the inputs the working directory.
func readPromised(t *testing.T) promised {
	folder := filepath.Join(harness.Root(), "cmd", "ebsk8s", "testdata", "released")
	inFolder(t, tree{"plan.json": caseFile(t, "plan-first-apply", "plan.json")})
	if err := os.CopyFS(".", os.DirFS(folder)); err != nil {
		t.Fatal(err)
	}
	var p promised
	if err := json.Unmarshal([]byte(harness.ReadFile(t, "promised.json")), &p); err != nil {
		t.Fatal(err)
	}
	if binary := os.Getenv("EBSK8S_RELEASED"); binary != "" {
		p.record(t, binary)
		text, _ := json.MarshalIndent(p, "", " ")
		write(t, filepath.Join(folder, "promised.json"), string(text)+"\n")
	}
	return p
}

func (p *promised) record(t *testing.T, binary string) {
	for i, c := range p.Calls {
		command := exec.Command(binary, strings.Fields(c.Args)...)
		command.Stdin = strings.NewReader(harness.ReadFile(t, "eksctl.yaml"))
		stdout, _ := command.Output()
		p.Calls[i] = call{c.Args, command.ProcessState.ExitCode(), lasting(string(stdout), p.Rules)}
	}
}

// lasting decodes output without what may change: prose, lines, the tool's own description, later rules and most gaps.
func lasting(stdout string, rules map[string]string) any {
	var output any
	_ = json.Unmarshal([]byte(stdout), &output) // text has no fields to keep
	var prune func(any) any
	prune = func(value any) any {
		switch v := value.(type) {
		case []any:
			v = slices.DeleteFunc(v, func(item any) bool {
				fields, _ := item.(map[string]any)
				id, isOfRule := fields["rule"].(string)
				return isOfRule && id != "*" && rules[id] == ""
			})
			for i := range v {
				v[i] = prune(v[i])
			}
			// Within a level, findings are in the order of their harm, which changes with what is known of it.
			slices.SortStableFunc(v, func(a, b any) int { return strings.Compare(orderOf(a), orderOf(b)) })
			return v
		case map[string]any:
			delete(v, "tool")
			delete(v, "invocations")
			if _, isNumber := v["driver_default"].(float64); isNumber {
				v["driver_default"] = 0.0 // it follows the driver's releases
			}
			// What cannot be checked changes with what is read. The fields of one gap do not.
			if gaps, ok := v["not_checked"].([]any); ok {
				v["not_checked"] = slices.DeleteFunc(gaps, func(gap any) bool {
					return gap.(map[string]any)["rule"] != "*"
				})
			}
			for key, field := range v {
				if text, _ := field.(string); text != "" && slices.Contains(prose, key) {
					v[key] = "..."
				} else if line, isNumber := field.(float64); isNumber && (key == "line" || key == "startLine") {
					v[key] = min(line, 1) // a later release may find a closer one
				} else {
					v[key] = prune(field)
				}
			}
		}
		return value
	}
	return prune(output)
}

func orderOf(item any) string {
	if fields, _ := item.(map[string]any); fields["severity"] != nil {
		return fmt.Sprint(fields["rule"], fields["subject"])
	}
	return ""
}

// asIn drops the fields that a later release has added.
func asIn(want, got any) any {
	switch g := got.(type) {
	case map[string]any:
		fields, _ := want.(map[string]any)
		for key := range g {
			if _, isKept := fields[key]; !isKept && fields != nil {
				delete(g, key)
			} else {
				g[key] = asIn(fields[key], g[key])
			}
		}
	case []any:
		items, _ := want.([]any)
		for i := range min(len(g), len(items)) {
			g[i] = asIn(items[i], g[i])
		}
	}
	return got
}

func TestTheReleasedInterfaceStillWorks(t *testing.T) {
	p := readPromised(t)
	for id, level := range p.Rules {
		if rule, err := check.Find(id); err != nil || string(rule.Level) != level {
			t.Errorf("want %s at %s, got %s, %v", id, level, rule.Level, err)
		}
	}
	for _, rule := range check.Rules {
		if p.Rules[rule.ID] == "" && rule.Level == "error" {
			t.Errorf("%s is new, and would fail a check that passed", rule.ID)
		}
	}
	for command, flags := range p.Flags {
		for _, flag := range flags {
			if !slices.ContainsFunc(p.Calls, func(c call) bool {
				return strings.HasPrefix(c.Args, command) && slices.Contains(strings.Fields(strings.ReplaceAll(c.Args, "=", " ")), flag)
			}) {
				t.Errorf("no call tries %s %s", command, flag)
			}
		}
	}
	for _, c := range p.Calls {
		t.Run(c.Args, func(t *testing.T) {
			args := strings.Fields(c.Args)
			if args[0] == "check" {
				args = slices.Insert(args, 1, "--rule", "attach-count-drifts=warning") // the changelog's upgrade step
			}
			o := ebsk8s(harness.ReadFile(t, "eksctl.yaml"), args...)
			o.expect(t, c.Exit)
			stored, _ := json.Marshal(c.Output)
			want := lasting(string(stored), p.Rules)
			if diff := cmp.Diff(want, asIn(want, lasting(o.stdout, p.Rules))); diff != "" {
				t.Error(diff)
			}
		})
	}
}
