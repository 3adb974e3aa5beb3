package files

import (
	"os"
	"path/filepath"
)

// Real returns a path as an absolute one, without links as far as it exists.
func Real(path string) string {
	resolved, _ := realPath(path)
	return resolved
}

// Relative returns the way from the working directory to a real path.
func Relative(path string) string {
	if relative, err := filepath.Rel(Real("."), path); err == nil {
		return relative
	}
	return path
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
