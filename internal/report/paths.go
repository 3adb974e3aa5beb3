package report

import (
	"cmp"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/files"
)

// InRepository returns a file's path from the repository's root, with slashes, as a pull request names it.
// Outside a repository the working directory stands for the root. It is false for a pipe, and for a file elsewhere.
func (r Run) InRepository(file string) (string, bool) {
	way, isFolder := files.Under(cmp.Or(r.Root, files.Real(".")), file)
	if isFolder {
		return "", false
	}
	return way, way != ""
}
