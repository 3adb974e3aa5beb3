package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
)

const needsAWS = "This rule asks EC2, so it runs only with --aws, or with the provider's aws block."

// Rules writes one line for each rule.
func Rules(w io.Writer) error {
	rows := [][]string{{"RULE", "LEVEL", "FINDS"}}
	for _, rule := range check.Rules {
		title := rule.Title
		if rule.NeedsAWS {
			title += " (needs EC2)"
		}
		rows = append(rows, []string{rule.ID, string(rule.Level), title})
	}
	var p Page
	if err := p.table(rows); err != nil {
		return err
	}
	return p.Print(w)
}

// Rule writes all that is said about the rule or the notice with this id.
func Rule(w io.Writer, style Style, id string) error {
	p := &Page{Style: style}
	for _, notice := range finding.Notices {
		if notice.ID == id {
			p.Paragraph("", Plain, fmt.Sprintf("%s (%s): %s", id, cluster.Warning, notice.Title), Bold)
			return p.Print(w)
		}
	}
	rule, err := check.Find(id)
	if err != nil {
		return err
	}
	p.Paragraph("", Plain, fmt.Sprintf("%s (%s): %s", rule.ID, rule.Level, rule.Title), Bold)
	off := fmt.Sprintf("Pass --rule %[1]s=off to ebsk8s check. For one object, write above it:\n"+
		"# ebsk8s:ignore %[1]s REASON", rule.ID)
	if rule.NeedsAWS {
		p.Paragraph("", Plain, needsAWS, Plain)
	}
	sections := [][2]string{{"Symptom", rule.Symptom}, {"Why", rule.Why}, {"Fix", rule.Fix}, {"To switch it off", off}}
	for _, section := range sections {
		if section[1] != "" {
			p.Blank()
			p.Paragraph("", Plain, section[0], Bold)
			for line := range strings.SplitSeq(section[1], "\n") {
				p.Paragraph("  ", Plain, line, Plain)
			}
		}
	}
	return p.Print(w)
}
