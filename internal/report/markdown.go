package report

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// GitHub refuses a comment of more than 65,536 characters. These are the bytes that each section may take.
const (
	roomForFindings = 34_000
	roomForDiff     = 6_000
	roomForGaps     = 10_000
	roomForAccepted = 5_000
)

// Markdown writes the run as a comment for a pull request.
func (r Run) Markdown(w io.Writer) error {
	heading := "### ebsk8s: passed"
	if r.Failure != "" {
		heading = "### ebsk8s: failed"
	}
	blocks := append([]string{heading}, r.markdownOpening()...)
	plans, findings := r.markdownPlans(), fit(list.Map(r.once(), r.markdownFinding), roomForFindings)
	if len(plans) > 0 && len(findings) > 0 {
		plans = append(plans, "#### Findings")
	}
	blocks = slices.Concat(blocks, plans, findings)
	if offer := r.offer(); offer != "" {
		blocks = append(append(blocks, asMarkdown(offer)), r.markdownDiff()...)
	}
	blocks = append(blocks, r.markdownClosing()...)
	_, err := io.WriteString(w, strings.Join(blocks, "\n\n")+"\n")
	return err
}

func (r Run) markdownFinding(t told) string {
	var places []string
	for _, place := range append([]cluster.Place{t.SetAt}, t.places...) {
		if file, ok := r.InRepository(place.File); ok {
			place.File = file
		}
		place = shortPlace(place)
		if text := asCode(Printable(place.String())); place.String() != "" && !slices.Contains(places, text) {
			places = append(places, text)
		}
	}
	rule := t.Rule
	if page := pageOf(t.Rule); page != "" {
		rule = fmt.Sprintf("[%s](%s)", t.Rule, page)
	}
	where := strings.TrimSpace(strings.TrimSpace(phrase.And(places)+" "+asMarkdown(t.in(phrase.And))) + " (" + rule + ")")
	if t.Severity == cluster.Note {
		return fmt.Sprintf("- **Note:** %s %s", asMarkdown(t.Summary+". "+cmp.Or(t.Condition, t.Detail)), where)
	}
	if names := t.atRisk(phrase.And); names != "" && t.hasOthers {
		t.Detail += " At risk: " + names + "."
	}
	severity := phrase.Capitalized(string(t.Severity))
	return fmt.Sprintf("- **%s:** %s\\\n  %s\n\n  %s\n\n  **Fix:** %s",
		severity, asMarkdown(t.Summary), where, asMarkdown(t.Detail), asMarkdown(t.Fix))
}

// pageOf returns the address of a rule's page in the manual. A notice has none.
func pageOf(id string) string {
	if _, err := check.Find(id); err != nil {
		return ""
	}
	return homePage + "/blob/main/docs/guides/rule-" + id + ".md"
}

// fit keeps as many blocks as there is room for, and says how many are left.
func fit(blocks []string, room int) []string {
	for i, block := range blocks {
		if room -= len(block) + len("\n\n"); room < 0 {
			return append(blocks[:i], fmt.Sprintf("And %d more. `ebsk8s check --verbose` lists them.", len(blocks)-i))
		}
	}
	return blocks
}

func folded(title string, blocks []string) []string {
	if len(blocks) == 0 {
		return nil
	}
	return slices.Concat([]string{"<details><summary>" + title + "</summary>"}, blocks, []string{"</details>"})
}

var (
	// plainWord has nothing that Markdown, GitHub or GitLab acts on: no emphasis, link, tag, mention or reference.
	plainWord = regexp.MustCompile(`^[\pL\pN.,;'"()/=+-]*$`)
	// linkedWord is plain, and still becomes a link.
	linkedWord = regexp.MustCompile(`(?i)www\.|gh-\d`)
	// wordParts keeps the punctuation of a sentence apart from its word.
	wordParts = regexp.MustCompile(`^(\(?)(.*?)(\)?[.,;:?]?)$`)
	backticks = regexp.MustCompile("`+")
)

// asMarkdown returns text that shows as it is. Backslashes do not stop a mention, so risky words become code.
func asMarkdown(text string) string {
	words := strings.Fields(Printable(text))
	for i, word := range words {
		parts := wordParts.FindStringSubmatch(word)
		beginsBlock := i == 0 && !unicode.IsLetter([]rune(word)[0]) && !startsProse.MatchString(word)
		switch {
		case beginsBlock:
			words[i] = asCode(word)
		case !plainWord.MatchString(parts[2]) || linkedWord.MatchString(word):
			words[i] = parts[1] + asCode(parts[2]) + parts[3]
		}
	}
	return strings.Join(words, " ")
}

// startsProse matches a first word that is no letter, and yet begins no list, rule or quick action.
var startsProse = regexp.MustCompile(`^(\d+$|["(])`)

// fenceFor returns more backticks than a text has in a row.
func fenceFor(text string) string {
	fence := "`"
	for _, run := range backticks.FindAllString(text, -1) {
		fence = max(fence, run+"`")
	}
	return fence
}

func asCode(text string) string {
	fence := fenceFor(text)
	if fence != "`" {
		text = " " + text + " "
	}
	return fence + text + fence
}
