package comments_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/run/accept"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/run/comments"
)

const rule = "group-spans-zones"

// read puts an ignore's words in the place of each @.
func read(file, text string) ([]accept.Entry, error) {
	return comments.Read(file, []byte(strings.ReplaceAll(text, "@", "ebsk8s:ignore "+rule+" stateless")))
}

func accepts(entries []accept.Entry, place cluster.Place) bool {
	_, ignored := new(accept.List).Sift(entries, []finding.Finding{{Rule: rule, Object: cluster.Object{Place: place}}})
	return len(ignored) > 0
}

func TestWhatACommentCovers(t *testing.T) {
	for name, c := range map[string]struct {
		file, text string
		want       []int
	}{
		"an item":             {"a.yaml", "groups:\n  # @\n  - name: a\n    zones:\n    - x\n  - name: b", []int{3, 4, 5}},
		"an item, trailing":   {"a.yaml", "groups:\n- name: a # @\n  size: 1\n- name: b", []int{2, 3}},
		"a key with its list": {"a.yaml", "kind: A\n# @\ngroups:\n- a\n- b\nother: 1", []int{3, 4, 5}},
		"past other comments": {"a.yaml", "a: 1\n# @\n\n# more\nb: 1\nc: 1", []int{5}},
		"an object":           {"a.yaml", "kind: A\n---\n# @\nspec: {}\nkind: B\n---\nkind: C", []int{2, 3, 4, 5}},
		"above the separator": {"a.yaml", "kind: A\n# @\n---\nkind: B\nspec: {}", []int{3, 4, 5}},
		"above metadata":      {"a.yaml", "kind: A\n# @\nmetadata: {}\nspec: {}\n---\nkind: B", []int{1, 2, 3, 4}},
		"the first value":     {"a.yaml", "# @\nnode:\n  a: 1\ncontroller: {}", []int{2, 3}},
		"a template":          {"a.yaml", "# @\n{{- if .Values.a }}\nkind: A\n{{- end }}", []int{1, 2, 3, 4}},
		"after quotes":        {"a.yaml", "a: \"x # y\" # @\nb: it's # @\nc: x#y # @\nd: 1", []int{1, 2, 3}},
		"within quotes":       {"a.yaml", "a: \"x # @\"\nb: 'x # @'\nc: x#@", nil},
		"lone returns":        {"a.yaml", "# @\ra: 1\rb: 1", []int{2}},
		"at the end":          {"a.yaml", "a: 1\n# @", nil},

		"a block":           {"a.tf", "# @\nresource \"a\" \"b\" {\nc = {\n}\n}\nlocals {}", []int{2, 3, 4, 5}},
		"an element":        {"a.tf", "locals {\n// @\na = merge({\nb = \"}${1}\"\n}, {\n})\nc = {}\n}", []int{3, 4, 5, 6}},
		"a block, trailing": {"a.tf", "locals {\na = { /* @ */\n}\nb = 1\n}", []int{2, 3}},
		"one line":          {"a.TF", "locals {\na = 1 # @\nb = 1\n}", []int{2}},
		"a heredoc":         {"a.tf", "locals {}\nresource \"a\" \"b\" {\nc = <<E\n# @\nkind: A\nE\n}\nlocals {}", []int{2, 3, 4, 5, 6, 7}},
		"a string":          {"a.tf", "locals {\na = \"# @\"\n}", nil},
		"after all code":    {"a.tf", "locals {}\n# @", nil},
	} {
		for ending, text := range map[string]string{"": c.text, ", CRLF": strings.ReplaceAll(c.text, "\n", "\r\n")} {
			t.Run(name+ending, func(t *testing.T) {
				entries, err := read(c.file, text)
				var got []int
				for line := range strings.Count(text, "\n") + 3 {
					if accepts(entries, cluster.Place{File: "./" + c.file, Line: line}) {
						got = append(got, line)
					}
					if accepts(entries, cluster.Place{File: "other", Line: line}) {
						t.Error("it covers another file")
					}
				}
				if err != nil || !slices.Equal(got, c.want) || len(entries) > 0 && entries[0].Reason != "stateless" {
					t.Errorf("want lines %v, got %v of %+v, %v", c.want, got, entries, err)
				}
			})
		}
	}
}

func TestABlockCoversItsAddressInItsOwnModule(t *testing.T) {
	entries, err := read("eks/main.tf", "# @\nmodule \"eks\" {}\n# @\nresource \"aws_eks_node_group\" \"db\" {}")
	if err != nil {
		t.Fatal(err)
	}
	for place, want := range map[cluster.Place]bool{
		{File: "eks/locals.tf", Line: 9, Address: `module.eks.module.group["a"].x.y`}:     true,
		{File: "eks/locals.tf", Line: 9, Address: `module.all.aws_eks_node_group.db[0]`}:  true,
		{File: "eks/locals.tf", Line: 9, Address: `module.eks2.aws_eks_node_group.db2`}:   false,
		{File: "other/locals.tf", Line: 9, Address: `module.eks.aws_eks_node_group.this`}: false,
	} {
		if accepts(entries, place) != want {
			t.Errorf("%s: want %v", place, want)
		}
	}
}

func TestWording(t *testing.T) {
	for text, want := range map[string]string{
		"#ebsk8s:ignore group-spans-zones why":                 "group-spans-zones=why ",
		"## EBSK8S: Ignore  group-spans-zones: why":            "group-spans-zones=why ",
		"# ebsk8s-ignore group-spans-zones -- why not":         "group-spans-zones=why not ",
		"# ebsk8s:ignore group-spans-zones,xfs-old-kernel why": "group-spans-zones=why xfs-old-kernel=why ",
		"# ebsk8s: checks this file":                           "",
		"# ebsk8s-generated":                                   "",
		"# write ebsk8s:ignore RULE REASON here":               "",

		"# ebsk8s:ignore":                                       "a.yaml:2: An ignore needs the id of a rule.",
		"# ebsk8s:ignore group-spans-zones":                     "a.yaml:2: " + accept.ErrNoReason.Error(),
		"# ebsk8s:ignore group-span-zones why":                  `a.yaml:2: There is no rule "group-span-zones". Did you mean group-spans-zones?`,
		"# ebsk8s:ignore group-spans-zones, xfs-old-kernel why": "a.yaml:2: Join the rules with commas and no blanks, and give the reason after them.",
		"# ebsk8s:skip group-spans-zones why":                   "a.yaml:2: There is no ebsk8s:skip. Write ebsk8s:ignore RULE REASON.",
		"# ebsk8s: ignroe group-spans-zones why":                "a.yaml:2: There is no ebsk8s:ignroe. Write ebsk8s:ignore RULE REASON.",
	} {
		t.Run(text, func(t *testing.T) {
			entries, err := read("a.yaml", "a: 1\n"+text+"\nb: 1\n")
			got := ""
			for _, e := range entries {
				got += e.Rule + "=" + e.Reason + " "
			}
			if err != nil {
				got = err.Error()
			}
			if got != want {
				t.Errorf("got %q", got)
			}
		})
	}
}

func FuzzRead(f *testing.F) {
	f.Add("kind: A\n---\n# @\n- a: 'b' # @\n")
	f.Add("# @\nmodule \"a\" {\nb = <<E\n# @\nE\n} /* @ */")
	f.Fuzz(func(t *testing.T, text string) {
		for _, file := range []string{"a.tf", "a.yaml"} {
			if _, err := read(file, text); err != nil && !strings.HasPrefix(err.Error(), file+":") {
				t.Errorf("%v has no place", err)
			}
		}
	})
}
