// Package terragrunt finds Terragrunt's units, and the modules that they call.
package terragrunt

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/files"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/unread"
)

var (
	// unitSource matches the source of a unit, and takes what follows the last interpolation in it.
	unitSource = regexp.MustCompile(`(?m)^\s*source\s*=\s*"(?:.*\})?([^"?]*)[^"]*"`)
	// chosenSource takes the last path of a source that is one of several.
	chosenSource = regexp.MustCompile(`(?m)^\s*source\s*=.*\?.*:\s*"([^"$?]+)"`)
	inputs       = regexp.MustCompile(`(?ms)^inputs\s*=.*`)
	inputName    = regexp.MustCompile(`(?m)^[ \t]{1,4}(\w+)\s*=`)
	reference    = regexp.MustCompile(`\b(dependency|local|include)(\.[\w-]+)+`)
	provider     = regexp.MustCompile(`provider\s+"(\w+)"`)
	isCaller     = regexp.MustCompile(`(?m)^\s*(include|unit|stack)\b`)
)

// Wrapped are the ends of the paths of the modules that Terragrunt calls with inputs of its own.
type Wrapped []string

// Has tells whether a folder, given with slashes, is one of them.
func (w Wrapped) Has(folder string) bool {
	return slices.ContainsFunc(w, func(end string) bool { return strings.HasSuffix("/"+folder, end) })
}

// Code judges the modules of the input that a unit in a folder may call. It is false if there is none.
type Code func(folder string, called Wrapped) (gap.Guess, bool)

// Skip names Terragrunt's units as not read. It also tells whether there are any.
func Skip(in *files.Input, code Code) (wrapped Wrapped, isUsed bool) {
	var units []*files.File
	holdsUnits := map[string]bool{}
	for f := range in.Untaken() {
		if name := filepath.Base(f.Path); name == "terragrunt.hcl" || name == "terragrunt.stack.hcl" {
			units = append(units, f)
			for dir := filepath.Dir(f.Identity); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
				holdsUnits[filepath.Dir(dir)] = true
			}
		}
	}
	for _, f := range units {
		data, err := in.Text(f)
		in.Take(f)
		text, folder := string(data), filepath.Dir(f.Path)
		wrapped = append(wrapped, endsOf(submatches(unitSource, text))...)
		guess := gap.InDoubt
		if err == nil {
			guess = judge(folder, text, holdsUnits[filepath.Dir(f.Identity)], code)
		}
		g := cluster.Unread(gap.Terragrunt, guess, "%s: Terragrunt is not read.", f.Path)
		in.NotRead = append(in.NotRead, g.Of(gap.TerragruntUnit, folder).In(folder))
	}
	return wrapped, len(units) > 0
}

func submatches(pattern *regexp.Regexp, text string) []string {
	var all []string
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		all = append(all, match[1])
	}
	return all
}

func endsOf(sources []string) (ends Wrapped) {
	for _, source := range sources {
		if end := path.Clean("/" + source); end != "/" && !strings.Contains(end, ":") {
			ends = append(ends, end)
		}
	}
	return ends
}

// judge goes by the code of the unit's module where the input has that, and else by the call.
func judge(folder, text string, holdsUnits bool, code Code) gap.Guess {
	sources := submatches(chosenSource, text)
	if sources == nil {
		sources = submatches(unitSource, text)
	}
	// A unit may generate resources too.
	all := unread.Code(text)
	given := inputs.FindString(text)
	call := unread.Call{
		Label: filepath.Base(folder), Arguments: submatches(inputName, given),
		References: reference.FindAllString(given, -1), Texts: []string{given},
		// What it includes may generate any provider.
		InheritsKubernetes: isCaller.MatchString(text) || slices.ContainsFunc(submatches(provider, text), unread.IsKubernetes),
	}
	for _, call.Source = range sources {
		guess, isLocal := code("", endsOf([]string{call.Source}))
		if !isLocal {
			call.Source = strings.TrimPrefix(strings.TrimPrefix(call.Source, "tfr://"), "/")
			guess = unread.Module(call)
		}
		all = all.Or(guess)
	}
	beside, hasCode := code(folder, nil)
	// Without a module it takes one from what it includes, or else is what the units below it include.
	if sources == nil && !hasCode && (!holdsUnits || isCaller.MatchString(text)) {
		return all.Or(unread.Module(call))
	}
	return all.Or(beside)
}
