package read

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/files"
)

const (
	stdinPath = "-"
	// maxFileSize is that of the largest plan. Other readers have lower limits of their own.
	maxFileSize = 200 << 20
)

// file is a file of the input, or standard input.
type file struct {
	// path is as the user wrote it, or begins so.
	path string
	// identity is the same for all paths to one file.
	identity string
	// named is set for a file that the user named, as opposed to one in a folder.
	named bool
	link  bool
	// text is kept for a named file, which may be a pipe.
	text []byte
}

func placeOf(path string) cluster.Place {
	if path == stdinPath {
		return cluster.Place{File: "stdin"}
	}
	return cluster.Place{File: path}
}

// isNamed tells whether the user named the file of a place.
func (s *scan) isNamed(file string) bool {
	return slices.ContainsFunc(s.Paths, func(path string) bool { return placeOf(path).File == file })
}

func (f *file) place() cluster.Place { return placeOf(f.path) }

func (f *file) hasExtension(extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(f.path)))
}

// untaken yields the files that no reader has taken yet. Of several paths to one file it yields the most direct.
func (s *scan) untaken() iter.Seq[*file] {
	direct := map[string]*file{}
	for _, f := range s.files {
		if other := direct[f.identity]; other == nil || f.isMoreDirect(other) {
			direct[f.identity] = f
		}
	}
	return func(yield func(*file) bool) {
		for _, f := range s.files {
			if direct[f.identity] == f && !s.taken[f.identity] && !yield(f) {
				return
			}
		}
	}
}

func (f *file) isMoreDirect(other *file) bool {
	if f.named != other.named {
		return f.named
	}
	return other.link && !f.link
}

// take keeps later readers from a file.
func (s *scan) take(f *file) {
	s.taken[f.identity] = true
	f.text = nil
}

// read returns a file's text as UTF-8.
func (s *scan) read(f *file) ([]byte, error) {
	if !f.named {
		return s.folders.ReadFile(f.path, maxFileSize)
	}
	if f.text == nil {
		text, err := s.readNamed(f.path, maxFileSize)
		if err != nil {
			return nil, err
		}
		f.text = text
	}
	if len(bytes.TrimSpace(f.text)) == 0 {
		return nil, errors.New("it is empty")
	}
	return f.text, nil
}

func (s *scan) readNamed(path string, limit int) ([]byte, error) {
	if path == stdinPath {
		return files.ReadText(s.Stdin, limit)
	}
	return files.ReadNamed(path, limit)
}

// fail takes a file that cannot be read. It returns the error if the user named the file, and else lists it.
func (s *scan) fail(f *file, err error) error {
	s.take(f)
	err = f.place().Fault(err)
	switch {
	case f.named:
		return err
	case errors.Is(err, files.ErrOutside):
		s.skipLink(f.path)
	default:
		s.skip(gap.Mend, phrase.Sentence(err.Error()))
	}
	return nil
}

func (s *scan) skipLink(path string) {
	s.skip(gap.Include, fmt.Sprintf("%s is a link that leads out of the checked folders: name it too.", path))
}
