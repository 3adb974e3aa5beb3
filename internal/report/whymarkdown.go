package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/explain"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// Markdown writes what Text does, for a ticket. The last line comes first.
func (y Why) Markdown(w io.Writer) error {
	blocks := []string{"### ebsk8s why", asMarkdown(y.summary())}
	y.byCause(func(cause *explain.Cause, title string, passages []passage) {
		blocks = append(blocks, "#### "+asCode(cause.ID)+": "+asMarkdown(title))
		for _, said := range passages {
			blocks = append(blocks, said.markdown()...)
		}
	})
	for i, same := range byStep(y.gaps()) {
		if i == 0 {
			blocks = append(blocks, "#### Not checked")
		}
		reasons := list.Map(same, func(gap liveGap) string { return gap.Reason })
		blocks = append(blocks, bullets(reasons), "**Fix:** "+asMarkdown(same[0].Step))
	}
	_, err := io.WriteString(w, strings.Join(blocks, "\n\n")+"\n")
	return err
}

func (p passage) markdown() []string {
	summary := asMarkdown(p.summary)
	if p.inferred {
		summary = "*Inferred:* " + summary
	}
	pods := list.Map(p.pods, func(line string) string { return "**" + asMarkdown(line) + "**" })
	blocks := []string{strings.Join(pods, "\\\n"), summary}
	if len(p.evidence) > 0 {
		blocks = append(blocks, bullets(p.evidence))
	}
	blocks = append(blocks, "**Fix:**")
	for i, step := range p.fix {
		number := fmt.Sprintf("%d. ", i+1)
		blocks = append(blocks, number+asMarkdown(step.Text))
		if len(step.Commands) > 0 {
			// No command can close the block: each is one line, and begins with a program's name.
			lines := append(append([]string{"```shell"}, list.Map(step.Commands, Printable)...), "```")
			indent := strings.Repeat(" ", len(number))
			blocks = append(blocks, indent+strings.Join(lines, "\n"+indent))
		}
	}
	return blocks
}

func bullets(lines []string) string { return "- " + strings.Join(list.Map(lines, asMarkdown), "\n- ") }
