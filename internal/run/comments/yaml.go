package comments

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/run/accept"
)

var (
	// yamlComment takes what stands before a # that is outside quotes, and what follows it.
	yamlComment = regexp.MustCompile(`^((?:[^"'#]|"(?:[^"\\]|\\.)*"|'[^']*'|\w'|[^\s"']#)*?\s|)#+(.*)$`)
	lineEnds    = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	documentEnd = regexp.MustCompile(`^(---|\.\.\.)(\s|$)`)
	noData      = regexp.MustCompile(`^\s*($|#|%|\{\{)|^(---|\.\.\.)(\s|$)`)
	// headKey matches the keys that name an object, and so stand for all of it.
	headKey = regexp.MustCompile(`^["']?(apiVersion|kind|metadata)["']?\s*:`)
)

// yamlLines are read by their indentation alone, so that a chart's templates can have comments too.
type yamlLines []string

func inYAML(text []byte) []comment {
	lines := yamlLines(strings.Split(lineEnds.Replace(string(text)), "\n"))
	var found []comment
	for i, line := range lines {
		if !strings.Contains(line, "#") || !strings.Contains(strings.ToLower(line), "ebsk8s") {
			continue
		}
		if match := yamlComment.FindStringSubmatch(line); match != nil {
			found = append(found, comment{match[2], i + 1, func() accept.Span { return lines.below(i) }})
		}
	}
	return found
}

// isData tells a line of YAML from a blank one, a comment, a separator and a template's action.
func isData(line string) bool {
	return !noData.MatchString(line)
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

func isItem(line string) bool {
	text := strings.TrimSpace(line)
	return text == "-" || strings.HasPrefix(text, "- ")
}

// below returns the lines of the value that begins on the comment's own line, or else on the next with data.
func (l yamlLines) below(at int) accept.Span {
	for at < len(l) && !isData(l[at]) {
		at++
	}
	if at == len(l) {
		return accept.Span{First: at + 1}
	}
	if l.standsForObject(at) {
		first, end := l.document(at)
		return accept.Span{First: first + 1, Last: end}
	}
	end := at + 1
	for end < len(l) && !documentEnd.MatchString(l[end]) && (!isData(l[end]) || isWithin(l[end], l[at])) {
		end++
	}
	return accept.Span{First: at + 1, Last: end}
}

// isWithin allows for a list that is indented no further than its key.
func isWithin(line, head string) bool {
	return indentOf(line) > indentOf(head) || indentOf(line) == indentOf(head) && isItem(line) && !isItem(head)
}

// document returns the index of the first line of the document around a line, and that after its last.
func (l yamlLines) document(at int) (first, end int) {
	for first = at; first > 0 && !documentEnd.MatchString(l[first]); {
		first--
	}
	for end = at; end < len(l) && !documentEnd.MatchString(l[end]); {
		end++
	}
	return first, end
}

// standsForObject tells whether a line is the first of a Kubernetes object, or one that names it.
func (l yamlLines) standsForObject(at int) bool {
	if headKey.MatchString(l[at]) {
		return true
	}
	for above := at - 1; above >= 0 && !documentEnd.MatchString(l[above]); above-- {
		if isData(l[above]) {
			return false
		}
	}
	_, end := l.document(at)
	return slices.ContainsFunc(l[at:end], headKey.MatchString)
}
