package manifest

import (
	"bytes"
	"regexp"
	"strings"
)

var kindField = regexp.MustCompile(`kind["']?[ \t]*:[ \t]*["']?([A-Za-z0-9]+)`)

// Recognize tells whether a text seems to hold a kind that Set reads. It does not parse,
// so that it also tells a broken file or a template of ours from one that is not our concern.
func Recognize(text []byte) bool {
	named := map[string]bool{}
	for _, match := range kindField.FindAllSubmatch(text, -1) {
		named[string(bytes.TrimSuffix(match[1], []byte("List")))] = true
	}
	for known := range kinds {
		// kOps also reads its group without the domain.
		if named[known.name] && bytes.Contains(text, []byte(strings.TrimSuffix(known.group, ".k8s.io"))) {
			return true
		}
	}
	return false
}
