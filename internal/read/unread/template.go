package unread

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

var (
	// splices matches where a template takes in more than a word: another file, a tree, a key or whole lines.
	splices = regexp.MustCompile(`(?mi)\{[{%]-?\s*(include|template|import|extends|tpl)\b|to_?(nice_)?(yaml|json)|` +
		`(yaml|json)encode|indent|\bimport(str)? +["']|^[\s-]*(\$|\{\{)|\b(spec|template)"?:[ \t]*"?(\$|\{\{)`)
	// spelledVolume matches the lines of a list of volumes whose keys are all written out, and make no claim.
	spelledVolume = regexp.MustCompile(`^(volumes|secret|configMap|projected|sources|items|hostPath):$|^emptyDir:( \{\})?$|` +
		`^(name|secretName|key|path|type|optional|defaultMode|mode|medium|sizeLimit): `)
	// withoutVolumes are the keys under which no volume can be declared.
	withoutVolumes = []string{"labels:", "annotations:", "matchLabels:", "containers:", "initContainers:"}
)

// Template judges a file of manifests whose other parts, if it has any, are not at hand.
func Template(text string) gap.Guess {
	guess := guessBy(inManifests, text)
	if splices.MatchString(text) || leavesRoomForClaims(text) {
		guess.May |= gap.Workloads
	}
	return guess
}

// leavesRoomForClaims goes by indentation, as the text need not parse.
func leavesRoomForClaims(text string) bool {
	type parent struct {
		indent int
		line   string
	}
	var parents []parent
	isUnder := func(keys ...string) bool {
		return slices.ContainsFunc(parents, func(p parent) bool { return slices.Contains(keys, p.line) })
	}
	for written := range strings.Lines(text) {
		line := strings.TrimLeft(written, " -")
		indent := len(written) - len(line)
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		parents = slices.DeleteFunc(parents, func(p parent) bool { return p.indent >= indent })
		parents = append(parents, parent{indent, line})
		switch {
		case isUnder(withoutVolumes...):
		case isUnder("volumes:"):
			if !spelledVolume.MatchString(line) {
				return true
			}
		case ofClaims.isIn(strings.ToLower(line)), value.StandsForLines(written):
			return true
		}
	}
	return false
}
