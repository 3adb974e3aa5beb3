package eksmodule

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
)

// Version is a major version of the module.
type Version int

// The versions that can be read.
const (
	V18 Version = 18 + iota
	V19
	V20
	V21
)

var pinnedMajor = regexp.MustCompile(`^\s*(?:=|~>)?\s*[vV]?(\d{1,4})(?:\.\d+){0,2}\s*$`)

// ParseVersion reads "21", "v20.37.2", or a constraint such as "~> 20.0" that leaves one major version.
func ParseVersion(text string) (Version, error) {
	parts := pinnedMajor.FindStringSubmatch(text)
	if parts == nil {
		return 0, errors.New(`give the module's major version, such as "21", or its whole version, such as "20.37.2"`)
	}
	major, _ := strconv.Atoi(parts[1]) // at most four digits
	version := Version(major)
	if version < V18 || version > V21 {
		return 0, fmt.Errorf("versions %d to %d of terraform-aws-modules/eks can be read, and no other", V18, V21)
	}
	return version, nil
}

// isTyped tells whether the module declares the type of its groups. It then has no argument for defaults,
// takes a null for an absent key, and takes no list in place of a map.
func (v Version) isTyped() bool { return v >= V21 }

// hopLimit is that of a group without metadata_options.
func (v Version) hopLimit() int {
	if v >= V21 {
		return 1
	}
	return 2
}
