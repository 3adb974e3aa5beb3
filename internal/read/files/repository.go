package files

import (
	"os"
	"path/filepath"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/layout"
)

// Real returns a path as an absolute one, without links as far as it exists.
func Real(path string) string {
	resolved, _ := realPath(path)
	return resolved
}

// Repository returns the real path of the top folder of the Git checkout around a path, or "".
func Repository(path string) string {
	for folder := Real(path); ; folder = filepath.Dir(folder) {
		// In a worktree or a submodule, .git is a file.
		if _, err := os.Lstat(filepath.Join(folder, ".git")); err == nil {
			return folder
		}
		if folder == filepath.Dir(folder) {
			return ""
		}
	}
}

// Top returns the real path from which the set's paths count: the repository's root or, outside one, the folder
// that holds all of the set's folders.
func (s Set) Top() string {
	var repositories, folders []string
	for _, root := range s.roots {
		if info, err := os.Stat(root); err != nil || !info.IsDir() {
			continue
		}
		if repository := Repository(root); repository != "" {
			repositories = append(repositories, repository)
		}
		folders = append(folders, root)
	}
	if len(repositories) > 0 {
		return commonFolder(repositories)
	}
	if len(folders) == 0 {
		return Real(".")
	}
	// The name of a folder such as clusters says what those in it are.
	top := commonFolder(folders)
	if layout.HoldsClusters(filepath.Base(top)) {
		return filepath.Dir(top)
	}
	return top
}

func commonFolder(folders []string) string {
	common := folders[0]
	for _, folder := range folders {
		for !Holds(common, folder) && common != filepath.Dir(common) {
			common = filepath.Dir(common)
		}
	}
	return common
}

// From returns the way from a real folder to a path, with slashes.
func From(top, path string) string {
	if relative, err := filepath.Rel(top, Real(path)); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

// Under is From for a file or a folder that exists within top. For anything else, such as a pipe, it returns "".
func Under(top, path string) (way string, isFolder bool) {
	info, err := os.Stat(path)
	if way = From(top, path); err != nil || !info.IsDir() && !info.Mode().IsRegular() || !filepath.IsLocal(way) {
		return "", false
	}
	return way, info.IsDir()
}
