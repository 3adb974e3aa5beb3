package render

import (
	"errors"
	"io/fs"
	"path/filepath"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/files"
)

var errReadOnly = errors.New("files can only be read whole")

// confined is the file system that kustomize sees: the checked folders, read-only, with some files replaced.
type confined struct {
	folders  files.Set
	replaced map[string][]byte
	// top is a folder that exists only here.
	top string
}

func (c confined) ReadFile(path string) ([]byte, error) {
	if data, ok := c.replaced[path]; ok {
		return data, nil
	}
	data, err := c.folders.ReadFile(path, sizeLimit)
	if err != nil {
		return nil, &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return data, nil
}

func (c confined) IsDir(path string) bool {
	info, err := c.folders.Stat(path)
	return path == c.top || err == nil && info.IsDir()
}

func (c confined) Exists(path string) bool {
	_, err := c.folders.Stat(path)
	return path == c.top || err == nil || c.replaced[path] != nil
}

func (c confined) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	resolved := filepath.Clean(path)
	if resolved != c.top && c.replaced[resolved] == nil {
		var err error
		if resolved, err = c.folders.Resolve(path); err != nil {
			return "", "", &fs.PathError{Op: "read", Path: path, Err: err}
		}
	}
	if c.IsDir(resolved) {
		return filesys.ConfirmedDir(resolved), "", nil
	}
	return filesys.ConfirmedDir(filepath.Dir(resolved)), filepath.Base(resolved), nil
}

func (confined) Create(string) (filesys.File, error)  { return nil, errReadOnly }
func (confined) Open(string) (filesys.File, error)    { return nil, errReadOnly }
func (confined) Mkdir(string) error                   { return errReadOnly }
func (confined) MkdirAll(string) error                { return errReadOnly }
func (confined) RemoveAll(string) error               { return errReadOnly }
func (confined) WriteFile(string, []byte) error       { return errReadOnly }
func (confined) ReadDir(string) ([]string, error)     { return nil, errReadOnly }
func (confined) Glob(string) ([]string, error)        { return nil, errReadOnly }
func (confined) Walk(string, filepath.WalkFunc) error { return errReadOnly }
