package report

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/files"
)

// InRepository returns a file's path from the repository's root, with slashes, as a pull request names it.
// Outside a repository the working directory stands for the root. It is false for a pipe, and for a file elsewhere.
func (r Run) InRepository(file string) (string, bool) {
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() {
		return "", false
	}
	relative, err := filepath.Rel(cmp.Or(r.Root, files.Real(".")), files.Real(file))
	if err != nil || !filepath.IsLocal(relative) {
		return "", false
	}
	return filepath.ToSlash(relative), true
}
