package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/explain"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// Why is what ebsk8s why found.
type Why struct {
	explain.Result
	// Source names the context or the dump, and Now is the time by which ages were measured.
	Source string
	Now    time.Time
}

// How much of a long list the text shows. JSON has all of it.
const (
	shownPods     = 10
	shownEvidence = 12
)

// Text writes the stuck pods by cause, and within a cause those together of which the same is said.
func (y Why) Text(w io.Writer, style Style) error {
	p := &Page{Style: style}
	for _, cause := range explain.Causes {
		stuck := slices.DeleteFunc(slices.Clone(y.Stuck), func(s explain.Stuck) bool { return s.Cause != cause })
		if len(stuck) == 0 {
			continue
		}
		colour := LevelColours[cluster.Error]
		if cause == explain.NotEBS {
			colour = LevelColours[cluster.Note]
		}
		p.Blank()
		p.Paragraph(cause.ID+": ", colour, fmt.Sprintf("%s (%s)", cause.Title, phrase.Count(len(stuck), "pod")), Bold)
		for _, alike := range list.Group(stuck, sharedWords) {
			p.Blank()
			p.stuckPods(alike)
		}
	}
	if gaps := y.gaps(); len(gaps) > 0 {
		p.Blank()
		p.Paragraph("", Plain, "Not checked", Bold)
		for _, same := range list.Group(gaps, func(gap whyGap) string { return gap.Step }) {
			for _, gap := range same {
				p.Paragraph("  - ", Plain, gap.Reason, Plain)
			}
			p.Paragraph("    Fix: ", Bold, same[0].Step, Plain)
		}
	}
	p.Blank()
	p.Paragraph("", Plain, y.summary(), Bold)
	return p.Print(w)
}

func (p *Page) stuckPods(alike []explain.Stuck) {
	shown := alike[:min(len(alike), shownPods)]
	var evidence []string
	for _, s := range shown {
		p.Paragraph("  ", Plain, fmt.Sprintf("%s, %s for %s", s.Pod, s.State, explain.Span(s.Age)), Bold)
		for _, line := range s.Evidence {
			if !slices.Contains(evidence, line) && (len(evidence) < shownEvidence || s.Pod == shown[0].Pod) {
				evidence = append(evidence, line)
			}
		}
	}
	if more := len(alike) - len(shown); more > 0 {
		p.Paragraph("  ", Plain, fmt.Sprintf("and %d more, which --format json lists", more), Bold)
	}
	label := "    "
	if slices.ContainsFunc(alike, func(s explain.Stuck) bool { return s.Inferred }) {
		label += "Inferred: "
	}
	p.Paragraph(label, LevelColours[cluster.Warning], alike[0].Summary, Plain)
	for _, line := range evidence {
		p.Paragraph("    - ", Plain, line, Faint)
	}
	// Each pod needs its own values.
	if shown[0].Fix.HasVariables() {
		shown = shown[:1]
	}
	p.steps(shown)
	hasCommands := func(step explain.Step) bool { return len(step.Commands) > 0 }
	if len(shown) < len(alike) && slices.ContainsFunc(shown[0].Fix, hasCommands) {
		covered := fmt.Sprintf("the first %d pods", len(shown))
		if len(shown) == 1 {
			covered = shown[0].Pod.String()
		}
		p.Paragraph(stepIndent, Plain, "These commands are for "+covered+" only. Ask again for the others.", Plain)
	}
}

// sharedWords leaves out the commands, in which pods that are alike differ.
func sharedWords(s explain.Stuck) string {
	text := s.Summary
	for _, step := range s.Fix {
		text += "\n" + step.Text
	}
	return text
}

const stepIndent = "         "

// steps writes each step once, with the commands of all the pods. A command is never wrapped, so that it can be pasted.
func (p *Page) steps(alike []explain.Stuck) {
	label := "    Fix: "
	for i, step := range alike[0].Fix {
		p.Paragraph(label, Bold, step.Text, Plain)
		label = stepIndent
		var written []string
		for _, s := range alike {
			for _, command := range s.Fix[i].Commands {
				if !slices.Contains(written, command) {
					written = append(written, command)
					p.out.WriteString(stepIndent + "  " + Printable(command) + "\n")
				}
			}
		}
	}
}

type whyGap struct {
	// One of Kind and Pods is set.
	Kind   string   `json:"kind,omitempty"`
	Pods   []string `json:"pods,omitempty"`
	Reason string   `json:"reason"`
	Step   string   `json:"fix"`
}

func (y Why) gaps() []whyGap {
	gaps := []whyGap{}
	for _, unseen := range y.Unseen {
		gaps = append(gaps, whyGap{Kind: string(unseen.Kind), Reason: unseen.Reason, Step: unseen.Step.String()})
	}
	for _, alike := range list.Group(y.Waiting, func(w explain.Waiting) string { return w.Reason }) {
		gap := whyGap{Step: "Ask again in a few minutes, or judge them now with --min-age 0"}
		for _, waiting := range alike {
			gap.Pods = append(gap.Pods, waiting.Pod.String())
		}
		gap.Reason = fmt.Sprintf("It is too early to judge pods %s: %s.", alike[0].Reason, phrase.And(gap.Pods))
		gaps = append(gaps, gap)
	}
	return gaps
}

func (y Why) summary() string {
	found := "none is stuck"
	if len(y.Stuck) == 1 {
		found = "1 is stuck"
	} else if len(y.Stuck) > 1 {
		found = fmt.Sprintf("%d are stuck", len(y.Stuck))
	}
	if len(y.Stuck) > 0 && !y.IsAboutEBS() {
		found += ", but not because of EBS"
	}
	if len(y.Waiting) > 0 {
		found += fmt.Sprintf(", and %d may yet come right", len(y.Waiting))
	}
	line := fmt.Sprintf("Looked at %s with EBS volumes in %s, as of %s: %s.", phrase.Count(y.Pods, "pod"),
		cmp.Or(y.Source, "this cluster"), y.Now.UTC().Format("2006-01-02 15:04 MST"), found)
	if len(y.Unseen) > 0 {
		line += " Not fully checked: " + phrase.Count(len(y.Unseen), "kind") + " of object."
	}
	return line
}

type jsonStuck struct {
	Pod      string     `json:"pod"`
	Cause    string     `json:"cause"`
	Certain  bool       `json:"certain"`
	Summary  string     `json:"summary"`
	Evidence []string   `json:"evidence"`
	Fix      string     `json:"fix"`
	Steps    []jsonStep `json:"steps"`
}

type jsonStep struct {
	Text     string   `json:"text"`
	Commands []string `json:"commands"`
}

// JSON writes the same for other programs.
func (y Why) JSON(w io.Writer) error {
	stuck := []jsonStuck{}
	for _, s := range y.Stuck {
		var steps []jsonStep
		for _, step := range s.Fix {
			steps = append(steps, jsonStep{step.Text, append([]string{}, step.Commands...)})
		}
		stuck = append(stuck, jsonStuck{
			Pod: s.Pod.String(), Cause: s.Cause.ID, Certain: !s.Inferred,
			Summary: s.Summary, Evidence: append([]string{}, s.Evidence...), Fix: s.Fix.String(), Steps: steps,
		})
	}
	return writeJSON(w, struct {
		Stuck      []jsonStuck `json:"stuck"`
		NotChecked []whyGap    `json:"not_checked"`
	}{stuck, y.gaps()})
}
