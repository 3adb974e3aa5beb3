// Command rulepages writes a page of the manual for each rule, and their index. It runs in the checkout's top folder.
package main

import (
	_ "embed"
	"errors"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"text/template"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/report"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

var (
	//go:embed rule.md.tmpl
	rulePage string
	//go:embed index.md.tmpl
	indexPage string
)

type index struct {
	Sections []*section
	Rules    []check.Rule
	Notices  []finding.Notice
	Costs    []check.Cost
}

func main() {
	log.SetFlags(0)
	for _, rule := range check.Rules {
		if err := write("rule-"+rule.ID+".md", rulePage, rule); err != nil {
			log.Fatal(err)
		}
	}
	all := index{bySymptom(check.Rules), check.Rules, finding.Notices, check.Costs}
	if err := write("rules.md", indexPage, all); err != nil {
		log.Fatal(err)
	}
}

func write(name, source string, data any) error {
	page, err := template.New(name).Funcs(template.FuncMap{"fixOf": fixOf, "at": at, "cell": cell}).Parse(source)
	if err != nil {
		return err
	}
	var text strings.Builder
	if err := page.Execute(&text, data); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join("docs", "guides", name), []byte(text.String()), 0o644)
}

// fixOf returns what tells a rule's fixed example from its failing one.
func fixOf(id string) (string, error) {
	failing, errFailing := os.ReadFile(filepath.Join("examples", "rules", id, "failing.tf"))
	fixed, errFixed := os.ReadFile(filepath.Join("examples", "rules", id, "fixed.tf"))
	if err := errors.Join(errFailing, errFixed); err != nil {
		return "", err
	}
	const around, heading = 2, 3
	lines := report.Edited{Before: string(failing), After: string(fixed)}.Unified(id, around)
	return hunkHeader.ReplaceAllString(strings.Join(lines[heading:], "\n"), " ..."), nil
}

var hunkHeader = regexp.MustCompile(`(?m)^@@.*`)

func at(level cluster.Level, rules []check.Rule) []check.Rule {
	return list.Where(rules, func(rule check.Rule) bool { return rule.Level == level })
}

// cell fits messages into a table.
func cell(messages []string) string {
	return strings.NewReplacer("|", `\|`, "\n", "<br><br>").Replace(strings.Join(messages, "\n"))
}
