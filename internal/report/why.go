package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/explain"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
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

// shownPods is how many pods that are alike are named, beside any whose messages differ. JSON has them all.
const shownPods = 10

// passage is what is said once of pods that are alike.
type passage struct {
	// pods has a line for each pod that is shown, and one for the rest.
	pods     []string
	inferred bool
	summary  string
	evidence []string
	// fix has the commands of all the pods that it covers.
	fix explain.Fix
}

// byCause hands on a title and the passages of each cause that a pod has.
func (y Why) byCause(each func(cause *explain.Cause, title string, passages []passage)) {
	for _, cause := range explain.Causes {
		if stuck := list.Where(y.Stuck, func(s explain.Stuck) bool { return s.Cause == cause }); len(stuck) > 0 {
			title := fmt.Sprintf("%s (%s)", cause.Title, phrase.Count(len(stuck), "pod"))
			each(cause, title, list.Map(list.Group(stuck, sharedWords), passageOf))
		}
	}
}

// sharedWords leaves out the commands, in which pods that are alike differ. Of an unknown cause, the evidence is all
// that is known.
func sharedWords(s explain.Stuck) string {
	words := []string{s.Summary, strconv.FormatBool(s.Inferred)}
	for _, step := range s.Fix {
		words = append(words, step.Text)
	}
	if s.Cause == explain.Unknown {
		words = append(words, s.Evidence...)
	}
	return strings.Join(words, "\n")
}

func passageOf(alike []explain.Stuck) passage {
	p := passage{inferred: alike[0].Inferred, summary: alike[0].Summary}
	var shown []explain.Stuck
	gists := map[string]bool{}
	for _, s := range alike {
		if len(shown) < shownPods || !gists[s.Gist] {
			shown, gists[s.Gist] = append(shown, s), true
			p.pods = append(p.pods, fmt.Sprintf("%s, %s for %s", s.Pod, s.State, explain.Span(s.Age)))
			p.evidence = appendNew(p.evidence, s.Evidence)
		}
	}
	if more := len(alike) - len(shown); more > 0 {
		p.pods = append(p.pods, fmt.Sprintf("and %d more, which --format json lists", more))
	}
	covered := fmt.Sprintf("the %d pods that are named", len(shown))
	// Each pod needs its own values.
	if shown[0].Fix.HasVariables() {
		shown, covered = shown[:1], shown[0].Pod.String()
	}
	hasCommands := false
	for i, step := range shown[0].Fix {
		step.Commands = nil
		for _, s := range shown {
			step.Commands = appendNew(step.Commands, s.Fix[i].Commands)
		}
		p.fix, hasCommands = append(p.fix, step), hasCommands || len(step.Commands) > 0
	}
	if hasCommands && len(shown) < len(alike) {
		p.fix = append(p.fix, explain.Step{Text: "These commands are for " + covered + " only. Ask again for the others."})
	}
	return p
}

func appendNew(lines, more []string) []string {
	for _, line := range more {
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// Text writes the stuck pods by cause, and within a cause those together of which the same is said.
func (y Why) Text(w io.Writer, style Style) error {
	p := &Page{Style: style}
	y.byCause(func(cause *explain.Cause, title string, passages []passage) {
		colour := LevelColours[cluster.Error]
		if cause == explain.NotEBS {
			colour = LevelColours[cluster.Note]
		}
		p.Blank()
		p.Paragraph(cause.ID+": ", colour, title, Bold)
		for _, said := range passages {
			p.Blank()
			p.passage(said)
		}
	})
	p.liveGaps(y.gaps())
	p.Blank()
	p.Paragraph("", Plain, y.summary(), Bold)
	return p.Print(w)
}

func (p *Page) passage(said passage) {
	for _, line := range said.pods {
		p.Paragraph("  ", Plain, line, Bold)
	}
	label := "    "
	if said.inferred {
		label += "Inferred: "
	}
	p.Paragraph(label, LevelColours[cluster.Warning], said.summary, Plain)
	for _, line := range said.evidence {
		p.Paragraph("    - ", Plain, line, Faint)
	}
	const indent = "         "
	label = "    Fix: "
	for _, step := range said.fix {
		p.Paragraph(label, Bold, step.Text, Plain)
		label = indent
		// A command is never wrapped, so that it can be pasted.
		for _, command := range step.Commands {
			p.out.WriteString(indent + "  " + Printable(command) + "\n")
		}
	}
}

func (y Why) gaps() []liveGap {
	gaps := unseenGaps(y.Unseen)
	for _, alike := range list.Group(y.Waiting, func(w explain.Waiting) string { return w.Reason }) {
		gap := liveGap{Step: "Ask again in a few minutes, or judge them now with --min-age 0"}
		for _, waiting := range alike {
			gap.Pods = append(gap.Pods, waiting.Pod.String())
		}
		gap.Reason = fmt.Sprintf("It is too early to judge pods %s: %s.", alike[0].Reason, phrase.And(gap.Pods))
		gaps = append(gaps, gap)
	}
	if len(y.Crashing) > 0 {
		pods := list.Map(y.Crashing, snapshot.Name.String)
		gaps = append(gaps, liveGap{
			Pods: pods, Reason: "These pods crash, and their status does not point at a volume: " + phrase.And(pods) + ".",
			Step: "Read their logs, with kubectl logs --previous. A full or damaged volume may show only there",
		})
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
		cmp.Or(y.Source, "this cluster"), minuteOf(y.Now), found)
	if len(y.Crashing) == 1 {
		line += " 1 crashes, for a reason that was not seen."
	} else if len(y.Crashing) > 1 {
		line += fmt.Sprintf(" %d crash, for reasons that were not seen.", len(y.Crashing))
	}
	if len(y.Unseen) > 0 {
		line += " Not fully checked: " + phrase.Count(len(y.Unseen), "kind") + " of object."
	}
	return line
}

func minuteOf(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 MST") }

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
		NotChecked []liveGap   `json:"not_checked"`
	}{stuck, y.gaps()})
}
