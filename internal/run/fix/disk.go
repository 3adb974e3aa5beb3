package fix

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/files"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/kube"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/render"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/run"
)

// disk knows which files are the user's own, and what each held when it was read.
type disk struct {
	given   files.Set
	outcome *run.Outcome
	// read holds the files by their real paths.
	read      map[string]original
	unchecked func() []unchecked
}

type original struct{ path, text string }

func newDisk(o *run.Outcome) *disk {
	d := &disk{given: files.New(o.Given()...), outcome: o, read: map[string]original{}}
	d.unchecked = sync.OnceValue(d.findUnchecked)
	return d
}

var (
	notByHand = regexp.MustCompile(`(?im)\A(?:.*\n){0,3}\s*(#|//).*\bdo not (edit|modify)\b`)
	rendered  = regexp.MustCompile(`(?m)^# Source: \S+/templates/`)
	// SOPS signs the plain values of a file too.
	signed = regexp.MustCompile(`(?m)^sops:|"sops": *\{`)
)

// open returns the real path and the bytes of a file that may be edited.
func (d *disk) open(path string) (identity, text string, err error) {
	if identity, err = d.given.Resolve(path); errors.Is(err, os.ErrNotExist) {
		return "", "", errors.New("it is no file on disk")
	} else if err != nil {
		return "", "", err
	}
	if file, isRead := d.read[identity]; isRead {
		return identity, file.text, nil
	}
	if err := d.isOwn(identity); err != nil {
		return "", "", err
	}
	data, err := os.ReadFile(identity)
	switch {
	case err != nil:
		return "", "", files.WithoutPath(err)
	case !utf8.Valid(data):
		return "", "", errors.New("it is not saved as UTF-8")
	case notByHand.Match(data):
		return "", "", errors.New("it says that it is not to be edited")
	case rendered.Match(data):
		return "", "", errors.New("helm template has written it, from values that are elsewhere")
	case signed.Match(data):
		return "", "", errors.New("SOPS has signed it")
	}
	d.read[identity] = original{d.given.Written(identity), string(data)}
	return identity, string(data), nil
}

func (d *disk) isOwn(path string) error {
	info, err := os.Stat(path)
	switch name := filepath.Base(path); {
	case err != nil:
		return files.WithoutPath(err)
	case !info.Mode().IsRegular():
		return errors.New("it is not a regular file")
	case info.Size() > kube.MaxSize:
		return &files.TooLargeError{Limit: kube.MaxSize}
	case info.Mode().Perm()&0o222 == 0:
		return errors.New("it is read-only")
	case strings.HasSuffix(name, ".lock"), strings.HasSuffix(name, ".lock.hcl"):
		return errors.New("it is a lock file")
	case name == render.ChartFile && isBeside(path, "Chart.lock"):
		return errors.New("Helm would reject it until helm dependency update has renewed Chart.lock")
	case d.outcome.OtherCluster(path) != "":
		return errors.New("cluster " + d.outcome.OtherCluster(path) + " shares it")
	case d.isExcluded(path):
		return errors.New("the configuration excludes it")
	}
	if err := d.uncheckedUser(path); err != nil {
		return err
	}
	for ; !slices.Contains(d.given.Roots(), path) && path != filepath.Dir(path); path = filepath.Dir(path) {
		if isFetched(path) {
			return errors.New("it is a copy of what is published elsewhere")
		}
	}
	return nil
}

func isOfTemplates(path string) bool {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if filepath.Base(path) == "templates" && isBeside(path, render.ChartFile) {
			return true
		}
	}
	return false
}

func isBeside(path string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Stat(filepath.Join(filepath.Dir(path), name))
		return err == nil
	})
}

var kustomizations = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// isFetched knows the folders into which Terraform, Terragrunt, Helm and kustomize download.
func isFetched(folder string) bool {
	name := filepath.Base(folder)
	return slices.Contains([]string{".terraform", ".terragrunt-cache", ".terragrunt-stack", "vendor"}, name) ||
		name == "charts" && (isBeside(folder, render.ChartFile) || isBeside(folder, kustomizations...))
}

// Write replaces each file at once. It writes none unless all are as they were read.
func (r Result) Write() error {
	for _, file := range r.Files {
		now, err := os.ReadFile(file.Path)
		if err == nil && string(now) != file.Before {
			err = errors.New("it has changed since it was read")
		}
		if err != nil {
			return cluster.Place{File: file.Path}.Fault(fmt.Errorf("%w, so no file was written", files.WithoutPath(err)))
		}
	}
	for i, file := range r.Files {
		if err := run.ReplaceFile(file.Path, []byte(file.After)); err != nil {
			// The edits were checked together, so they are taken back together.
			for _, written := range r.Files[:i] {
				err = errors.Join(err, run.ReplaceFile(written.Path, []byte(written.Before)))
			}
			return cluster.Place{File: file.Path}.Fault(fmt.Errorf("%w, so no file was changed", files.WithoutPath(err)))
		}
	}
	return nil
}
