package read

import (
	"bytes"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/files"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/unread"
)

var (
	namedRelease = regexp.MustCompile(`(?m)^[ -]+(name|inherit|<<):`)
	releaseChart = regexp.MustCompile(`(?m)^[ -]+chart:[ \t]*["']?([^\s"']*)`)
	// bringsMore matches the keys by which a Helmfile takes releases or values from other files, or runs commands.
	bringsMore = regexp.MustCompile(`(?m)^[ -]*(bases|helmfiles|hooks|secrets|dependencies):|^ +- +\S+\.(ya?ml|gotmpl)\b`)
)

// isHelmfile tells one from any other list of releases, such as one that Terraform's code decodes.
func (s *scan) isHelmfile(f *files.File, text []byte) bool {
	if strings.Contains(strings.ToLower(f.Path), "helmfile") {
		return true
	}
	namesIt := func(code *files.File) bool {
		if !isTerraformCode(code) || code.IsNamed {
			return false
		}
		text, _ := s.Text(code) // Terraform's reader has named what cannot be read
		return bytes.Contains(text, []byte(filepath.Base(f.Path))) && bytes.Contains(text, []byte("yamldecode"))
	}
	return namedRelease.Match(text) && !s.opened[f.Identity] && !slices.ContainsFunc(s.Files, namesIt)
}

// installsOnlyStateless tells a Helmfile that shows all that it installs, of which nothing bears on volumes.
func installsOnlyStateless(text []byte) bool {
	mayHold := func(match [][]byte) bool {
		chart := string(match[1])
		return strings.HasPrefix(chart, ".") || !unread.IsStatelessByDefault(path.Base(chart))
	}
	return !bringsMore.Match(text) && unread.Template(string(text)).IsUnrelated() &&
		!slices.ContainsFunc(releaseChart.FindAllSubmatch(text, -1), mayHold)
}
