// Package terragrunt finds Terragrunt's units, and the modules that they call.
package terragrunt

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/files"
)

// unitSource matches the source of a unit, and takes what follows the last interpolation in it.
var unitSource = regexp.MustCompile(`(?m)^\s*source\s*=\s*"(?:.*\})?([^"?]*)[^"]*"`)

// Wrapped are the ends of the paths of the modules that Terragrunt calls with inputs of its own.
type Wrapped []string

// Has tells whether a folder, given with slashes, is one of them.
func (w Wrapped) Has(folder string) bool {
	return slices.ContainsFunc(w, func(end string) bool { return strings.HasSuffix("/"+folder, end) })
}

// Skip names Terragrunt's units as not read.
func Skip(in *files.Input) Wrapped {
	var units []string
	var wrapped Wrapped
	for f := range in.Untaken() {
		if name := filepath.Base(f.Path); name != "terragrunt.hcl" && name != "terragrunt.stack.hcl" {
			continue
		}
		text, _ := in.Text(f) // it is named as not read either way
		in.Take(f)
		units = append(units, f.Path)
		for _, match := range unitSource.FindAllSubmatch(text, -1) {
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
		in.Skip(gap.Terragrunt, "Terragrunt is not read: "+phrase.And(units)+". "+
			"Run terragrunt plan -out=tfplan, and pipe terragrunt show -json tfplan into the check.")
	}
	return wrapped
}
