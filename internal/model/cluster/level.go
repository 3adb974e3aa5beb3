package cluster

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
)

// Level is how much a finding matters.
type Level string

// The levels. A note never fails a run and is never shown as a Terraform diagnostic.
const (
	Off     Level = "off"
	Note    Level = "note"
	Warning Level = "warning"
	Error   Level = "error"
)

// SettableLevels are those that a user can give a rule.
var SettableLevels = []Level{Off, Warning, Error}

// Levels maps rule ids to the levels that a user gave them.
type Levels map[string]Level

// ParseLevel reads the level that a user gives to a rule.
func ParseLevel(id, written string) (Level, error) {
	level := Level(strings.ToLower(strings.TrimSpace(written)))
	if !slices.Contains(SettableLevels, level) {
		return "", fmt.Errorf("The level of %s must be %s.", id, phrase.Or(SettableLevels))
	}
	return level, nil
}
