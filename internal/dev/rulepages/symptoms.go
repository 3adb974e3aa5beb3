package main

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
)

// section is one way in which trouble shows, with the messages that go with it.
type section struct {
	Heading string
	// matches picks its messages. The first section that matches a message has it.
	matches *regexp.Regexp
	Rows    []*row
}

// row holds messages that the same rules explain.
type row struct {
	Messages []string
	Rules    []string
}

func bySymptom(rules []check.Rule) []*section {
	sections := []*section{
		{Heading: "No node arrives", matches: regexp.MustCompile(
			`scale-up|InsufficientInstanceCapacity|not supported in your|no instance type|valid instance type|CSINode object|is restricted`)},
		{Heading: "A pod stays Pending", matches: regexp.MustCompile(`nodes are available|node\(s\)|pod has unbound`)},
		{Heading: "A pod hangs in ContainerCreating", matches: regexp.MustCompile(
			`[aA]ttach(ing|ment\b|mentLimit|Volume|er| error)|ContainerCreating|sandbox|format|mount|CSINode \S+ does not|registered CSI`)},
		{Heading: "A claim stays Pending", matches: regexp.MustCompile(
			`(?i)provision|topolog|claim|storageclass|create ?volume|volume to (be )?create|capabilities|idempotent`)},
		{Heading: "The driver does not install or run", matches: regexp.MustCompile(
			`ebs-csi-|Add-On|ConfigurationValue|--volume-attach-limit|credentials`)},
		{Heading: "Other signs", matches: regexp.MustCompile(``)},
	}
	var messages []string
	explainedBy := map[string][]string{}
	for _, rule := range rules {
		for message := range strings.SplitSeq(rule.Symptom, "\n") {
			if explainedBy[message] == nil {
				messages = append(messages, message)
			}
			explainedBy[message] = append(explainedBy[message], rule.ID)
		}
	}
	for _, message := range messages {
		at := slices.IndexFunc(sections, func(s *section) bool { return s.matches.MatchString(message) })
		sections[at].add(message, explainedBy[message])
	}
	return slices.DeleteFunc(sections, func(s *section) bool { return len(s.Rows) == 0 })
}

// preamble is what many messages begin with. Without it, a search finds them whatever the counts and ids.
var preamble = regexp.MustCompile(`^(\d+/\d+ nodes are available: (\d+ )?|AttachVolume.Attach failed for volume "[^"]*" ?: )?(rpc error: code = \w+ desc = )?`)

func (s *section) add(message string, rules []string) {
	message = preamble.ReplaceAllString(message, "")
	at := slices.IndexFunc(s.Rows, func(r *row) bool { return slices.Equal(r.Rules, rules) })
	if at < 0 {
		s.Rows = append(s.Rows, &row{Messages: []string{message}, Rules: rules})
		return
	}
	if !slices.Contains(s.Rows[at].Messages, message) {
		s.Rows[at].Messages = append(s.Rows[at].Messages, message)
	}
}
