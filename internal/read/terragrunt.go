package read

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
)

// terragruntSource matches the source of a unit, and takes what follows the last interpolation in it.
var terragruntSource = regexp.MustCompile(`(?m)^\s*source\s*=\s*"(?:.*\})?([^"?]*)[^"]*"`)

// wrappedModules are the ends of the paths of the modules that Terragrunt calls with inputs of its own.
type wrappedModules []string

func (w wrappedModules) isWrapped(folder string) bool {
	return slices.ContainsFunc(w, func(end string) bool { return strings.HasSuffix("/"+filepath.ToSlash(folder), end) })
}

// skipTerragrunt names Terragrunt's units as not read.
func (s *scan) skipTerragrunt() wrappedModules {
	var units []string
	var wrapped wrappedModules
	for f := range s.untaken() {
		if name := filepath.Base(f.path); name != "terragrunt.hcl" && name != "terragrunt.stack.hcl" {
			continue
		}
		text, _ := s.read(f) // it is named as not read either way
		s.take(f)
		units = append(units, f.path)
		for _, match := range terragruntSource.FindAllSubmatch(text, -1) {
			if end := path.Clean("/" + string(match[1])); end != "/" && !strings.Contains(end, ":") {
				wrapped = append(wrapped, end)
			}
		}
	}
	const mostNamed = 5
	if len(units) > mostNamed {
		units = append(units[:mostNamed-1], fmt.Sprintf("%d more", len(units)-mostNamed+1))
	}
	if len(units) > 0 {
		s.skip(gap.Terragrunt, "Terragrunt is not read: "+phrase.And(units)+". "+
			"Run terragrunt plan -out=tfplan, and pipe terragrunt show -json tfplan into the check.")
	}
	return wrapped
}
