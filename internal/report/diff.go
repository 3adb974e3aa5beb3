package report

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// Edited is a file before and after its edits, or the same of some of its lines.
type Edited struct {
	Path          string
	LinesAbove    int
	Before, After string
}

// replacement puts lines in place of others, of which the first has an index.
type replacement struct {
	at       int
	old, new []string
	// secret holds those of the lines that may hold one.
	secret map[string]bool
}

func (r replacement) end() int { return r.at + len(r.old) }

func (r *replacement) noteSecrets(lines []string, private []bool) {
	for i, line := range lines {
		if private[i] || mayHoldSecret(line) {
			r.secret[line] = true
		}
	}
}

func linesIn(text string) []string { return slices.Collect(strings.Lines(text)) }

// replacements are the fewest that there can be.
func (e Edited) replacements() (all []replacement) {
	// The library compares characters, so each line becomes one, from beyond those that UTF-16 sets aside.
	characters := map[string]rune{}
	characterOf := func(line string) rune {
		if characters[line] == 0 {
			characters[line] = 0xe000 + rune(len(characters))
		}
		return characters[line]
	}
	before, after := linesIn(e.Before), linesIn(e.After)
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0
	at := 0
	for _, d := range differ.DiffMainRunes(list.Map(before, characterOf), list.Map(after, characterOf), false) {
		count := utf8.RuneCountInString(d.Text)
		if d.Type != diffmatchpatch.DiffEqual && (len(all) == 0 || all[len(all)-1].end() < at) {
			all = append(all, replacement{at: at})
		}
		switch last := len(all) - 1; d.Type {
		case diffmatchpatch.DiffDelete:
			all[last].old, at = before[all[last].at:at+count], at+count
		case diffmatchpatch.DiffInsert:
			all[last].new, after = append(all[last].new, after[:count]...), after[count:]
		default:
			at, after = at+count, after[count:]
		}
	}
	all = joined(all, before)
	wasPrivate, isPrivate, grown := privateLines(before), privateLines(linesIn(e.After)), 0
	for i := range all {
		r := &all[i]
		r.secret = map[string]bool{}
		r.noteSecrets(r.old, wasPrivate[r.at:])
		r.noteSecrets(r.new, isPrivate[r.at+grown:])
		grown += len(r.new) - len(r.old)
	}
	return all
}

// joined moves added lines down as far as they repeat the file's, so that a copy shows whole behind its original.
func joined(all []replacement, lines []string) (moved []replacement) {
	for i := 0; i < len(all); i++ {
		r := all[i]
		for len(r.old) == 0 && r.at < len(lines) {
			if i+1 < len(all) && all[i+1].at == r.at {
				r.old, r.new, i = all[i+1].old, append(r.new, all[i+1].new...), i+1
			} else if lines[r.at] == r.new[0] {
				r.at, r.new = r.at+1, append(r.new[1:], r.new[0])
			} else {
				break
			}
		}
		moved = append(moved, r)
	}
	return moved
}

// Unified returns the lines of a diff that patch and git apply take, with up to this many lines around each change.
func (e Edited) Unified(name string, around int) []string {
	name = Printable(filepath.ToSlash(name))
	out := []string{"--- a/" + name, "+++ b/" + name}
	if filepath.IsAbs(name) {
		out = []string{"--- " + name, "+++ " + name}
	}
	lines, all := linesIn(e.Before), e.replacements()
	private := privateLines(lines)
	reach := func(from, step, bound int) int {
		to := from
		for to-from != step*around && to != bound && !private[min(to, to+step)] && e.showsAround(lines, min(to, to+step)) {
			to += step
		}
		return to
	}
	for grown := 0; len(all) > 0; {
		start, count := reach(all[0].at, -1, 0), 1
		for count < len(all) && reach(all[count-1].end(), 1, all[count].at) >= reach(all[count].at, -1, all[count-1].end()) {
			count++
		}
		end := reach(all[count-1].end(), 1, len(lines))
		body, growth := hunkOf(lines[:end], start, all[:count])
		out = append(out, fmt.Sprintf("@@ -%s +%s @@", rangeOf(start, end-start), rangeOf(start+grown, end-start+growth)))
		out, grown, all = append(out, body...), grown+growth, all[count:]
	}
	return out
}

func rangeOf(index, count int) string {
	if count == 0 {
		return fmt.Sprintf("%d,0", index)
	}
	return fmt.Sprintf("%d,%d", index+1, count)
}

// hunkOf returns the lines from an index on, with their changes, and by how many they have grown.
func hunkOf(lines []string, from int, changes []replacement) (body []string, growth int) {
	add := func(sign string, some []string, secret map[string]bool) {
		for _, line := range some {
			text, ends := strings.CutSuffix(line, "\n")
			if secret[line] {
				text = "(a line that may hold a secret)"
			}
			if body = append(body, sign+printableLine(text)); !ends {
				body = append(body, `\ No newline at end of file`)
			}
		}
	}
	for _, c := range changes {
		add(" ", lines[from:c.at], nil)
		add("-", c.old, c.secret)
		add("+", c.new, c.secret)
		from, growth = c.end(), growth+len(c.new)-len(c.old)
	}
	add(" ", lines[from:], nil)
	return body, growth
}

var layoutOfLine = regexp.MustCompile("^\ufeff|\t|\r$")

// printableLine keeps the tabs, the line end and the byte order mark, by which a patch must match.
func printableLine(line string) string {
	var out strings.Builder
	done := 0
	for _, kept := range layoutOfLine.FindAllStringIndex(line, -1) {
		out.WriteString(Printable(line[done:kept[0]]) + line[kept[0]:kept[1]])
		done = kept[1]
	}
	return out.String() + Printable(line[done:])
}

var diffColours = map[byte]string{'-': "31", '+': "32", '@': "36"}

func (p *Page) diff(e Edited) {
	const around = 3
	for _, line := range e.Unified(e.Path, around) {
		p.Line(p.Paint(diffColours[line[0]], line))
	}
}
