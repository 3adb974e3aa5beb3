package report_test

import (
	"fmt"
	"html"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/report"
)

// oddNames would be markup or commands, if they were written as they are.
var oddNames = []string{
	"*a*", "_a_ b_c_", "~~a~~", "a`b", "``a` b``", "`", "[a](b)", "![a](b)", "<b>a</b>", "</details>", "<!-- a", "&amp;",
	`a\`, "a|b", "# a", "1. a", "1) a", "- a", "+ a", "---", "===", "> a", "/close", "@team", "#12", "!12", "GH-12", ":tada:",
	"$a$", "https://example.com", "www.example.com", "a@example.com", "a\n\n# b", "a\r::error::b", "100%0A", "{0}", "(", ":",
}

// everywhere puts a name in each place that comes from the input.
func everywhere(name string) report.Run {
	d := diagnosed(cluster.Error, name, cluster.Place{File: name, Line: 1})
	d.Detail, d.Fix = name, name
	run := runOf(d)
	run.Results[0].Cluster.Name = name
	run.Results = append(run.Results, report.Result{Cluster: &cluster.Cluster{Name: "other"}})
	run.Skipped = []cluster.Gap{{Rule: cluster.AllRules, Reason: name, Step: gap.Fix}}
	run.Accepted = []report.Accepted{{Finding: d, Reason: name, By: cluster.Place{File: name}}}
	run.Baseline.Written = name
	return run
}

func rendered(t *testing.T, run report.Run) string {
	return written(t, func(w io.Writer) error {
		return goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(written(t, run.Markdown)), w)
	})
}

func TestNamesStayTextInMarkdown(t *testing.T) {
	tag, code := regexp.MustCompile(`<[^>]*>`), regexp.MustCompile(`<code>.*?</code>`)
	structure := func(page string) []string { return tag.FindAllString(code.ReplaceAllString(page, ""), -1) }
	plain := structure(rendered(t, everywhere("a")))
	for _, name := range oddNames {
		t.Run(name, func(t *testing.T) {
			page := rendered(t, everywhere(name))
			if diff := cmp.Diff(plain, structure(page)); diff != "" {
				t.Errorf("%s\n%s", diff, page)
			}
			holds(t, html.UnescapeString(tag.ReplaceAllString(page, "")), "Fix: "+report.Printable(name)+"\n")
			// GitHub and GitLab act on these after rendering, anywhere but in code.
			text := html.UnescapeString(tag.ReplaceAllString(code.ReplaceAllString(page, "x"), ""))
			if acted := regexp.MustCompile(`(?m)[@#!$]\w|GH-\d|:\w+:|^/`).FindString(text); acted != "" {
				t.Errorf("%q in %s", acted, page)
			}
		})
	}
}

func TestMarkdownFitsInAComment(t *testing.T) {
	var all []finding.Finding
	for i := range 2000 {
		d := diagnosed(cluster.Warning, "a", cluster.Place{})
		d.Detail = fmt.Sprint("Number ", i)
		all = append(all, d)
	}
	run := runOf(all...)
	for _, d := range all {
		run.Skipped = append(run.Skipped, cluster.Gap{Rule: cluster.AllRules, Reason: d.Detail})
		run.Accepted = append(run.Accepted, report.Accepted{Finding: d, InBaseline: true})
	}
	run.Results = append(run.Results, runOf(diagnosed(cluster.Error, "last", cluster.Place{})).Results...)
	output := written(t, run.Markdown)
	holds(t, output, "1 error and 2000 warnings", `Node group "last"`, " more. `ebsk8s check --verbose` lists them.")
	if len(output) > 65536 || strings.Count(output, "</details>") != 2 {
		t.Errorf("got %d bytes", len(output))
	}
}

func TestGitHub(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("a,b%.yaml", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	run := runOf(
		diagnosed(cluster.Error, "50%", cluster.Place{File: "a,b%.yaml", Line: 7}),
		diagnosed(cluster.Note, "db", cluster.Place{File: "stdin", Line: 2}),
	)
	const rest = "%0AA pod could wait for a node.%0AFix: Split it."
	want := []string{
		`::error file=a%2Cb%25.yaml,line=7,title=ebsk8s group-spans-zones::Node group "50%25" spans zones%0Aa,b%25.yaml:7` + rest,
		`::notice title=ebsk8s group-spans-zones::Node group "db" spans zones%0Astdin:2` + rest,
		"::notice title=ebsk8s not checked::Cluster demo: 2 node groups, no driver, 1 class, no workload.%0A" +
			"Not checked%0A  - a.yaml is a template.%0A  - one, two: No version.",
	}
	if diff := cmp.Diff(want, strings.Split(written(t, run.GitHub), "\n")[:3]); diff != "" {
		t.Error(diff)
	}
}

func TestNamesStayTextInAnnotations(t *testing.T) {
	unescape := strings.NewReplacer("%0A", "\n", "%25", "%")
	for _, name := range append(slices.Clone(oddNames), "##[error]a") {
		t.Run(name, func(t *testing.T) {
			output := written(t, everywhere(name).GitHub)
			lines := strings.FieldsFunc(output, func(r rune) bool { return r == '\n' || r == '\r' })
			if len(lines) != 3 || !strings.HasPrefix(lines[2], "Checked ") || strings.Contains(output, "##[") {
				t.Fatal(output)
			}
			holds(t, unescape.Replace(lines[0])+"\n", "\nFix: "+report.Printable(name)+"\n")
		})
	}
}

func TestNamesStayTextInSARIF(t *testing.T) {
	holds(t, asSARIF(t, everywhere("{0} [a](1)")), `Node group \"{{0}} [a] (1)\" spans zones`)
}
