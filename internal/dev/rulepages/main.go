// Command rulepages writes a page of the manual for each rule, and their index. It runs in the checkout's top folder.
package main

import (
	_ "embed"
	"log"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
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
	page, err := template.New(name).Funcs(template.FuncMap{"example": example, "cell": cell}).Parse(source)
	if err != nil {
		return err
	}
	var text strings.Builder
	if err := page.Execute(&text, data); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join("docs", "guides", name), []byte(text.String()), 0o644)
}

func example(id, name string) (string, error) {
	text, err := os.ReadFile(filepath.Join("examples", "rules", id, name))
	return strings.TrimSpace(string(text)), err
}

// cell fits messages into a table.
func cell(messages []string) string {
	return strings.NewReplacer("|", `\|`, "\n", "<br><br>").Replace(strings.Join(messages, "\n"))
}
