package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/manifest"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/tfplan"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/yamldoc"
)

const stdinPath = "-"

var (
	dataExtensions      = []string{".yaml", ".yml", ".json"}
	templateExtensions  = []string{".tpl", ".tmpl", ".tftpl", ".gotmpl", ".j2", ".template"}
	jsonnetExtensions   = []string{".jsonnet", ".libsonnet"}
	terraformExtensions = []string{".tf", ".tofu"}

	errConfiguration = errors.New("this is Terraform code: run terraform plan -out=tfplan, then terraform show -json tfplan | ebsk8s check -")
	errJsonnet       = fmt.Errorf("Jsonnet is not read; %w", yamldoc.ErrTemplate)
)

// input gathers what files, folders and standard input say.
type input struct {
	stdin     io.Reader
	manifests manifest.Set
	parts     []cluster.Cluster
	skipped   []cluster.Gap
	// seen keeps a file that is named twice, or named and in a folder, from counting twice.
	seen map[string]bool
}

func placeOf(path string) cluster.Place {
	if path == stdinPath {
		return cluster.Place{File: "stdin"}
	}
	return cluster.Place{File: path}
}

func hasExtension(path string, extensions ...[]string) bool {
	return slices.Contains(slices.Concat(extensions...), strings.ToLower(filepath.Ext(path)))
}

func (in *input) clusters(paths []string) ([]cluster.Cluster, error) {
	for _, path := range paths {
		add := in.addFile
		if info, err := os.Stat(path); path != stdinPath && err == nil && info.IsDir() {
			add = in.addFolder
		}
		if err := add(path); err != nil {
			return nil, err
		}
	}
	parts, err := in.manifests.Parts()
	in.parts = append(in.parts, parts...)
	return cluster.Assemble(in.parts), err
}

// addFile takes in a file that the user named, which must be readable.
func (in *input) addFile(path string) error {
	if in.repeats(path) {
		return nil
	}
	data, err := in.read(path, tfplan.MaxSize)
	if err != nil {
		return err
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return placeOf(path).Fault(errors.New("it is empty"))
	}
	if err := in.add(path, data); err != nil {
		return err
	}
	if !tfplan.Recognize(data) && !manifest.Recognize(data) {
		in.skipped = append(in.skipped, cluster.Gap{
			Rule: cluster.AllRules, Reason: placeOf(path).File + " holds no kind that the rules read. Helm values go after --values.",
		})
	}
	return nil
}

// addFolder takes in the files that look like ours. Templates are listed, as a repository is often full of them.
func (in *input) addFolder(folder string) error {
	return fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(folder, name)
		switch {
		case err != nil:
			return placeOf(path).Fault(withoutPath(err))
		case entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case !hasExtension(name, dataExtensions, templateExtensions, jsonnetExtensions) || !isFile(path) || in.repeats(path):
			return nil
		}
		data, err := in.head(path, tfplan.MaxSize)
		if err != nil || !tfplan.Recognize(data) && !manifest.Recognize(data) {
			return err
		}
		err = in.add(path, data)
		if errors.Is(err, yamldoc.ErrTemplate) || err != nil && !hasExtension(name, dataExtensions) {
			in.skipped = append(in.skipped, cluster.Gap{Rule: cluster.AllRules, Reason: path + " looks like a template: render it first."})
			return nil
		}
		return err
	})
}

func (in *input) add(path string, data []byte) error {
	place := placeOf(path)
	switch {
	case hasExtension(path, jsonnetExtensions):
		return place.Fault(errJsonnet)
	case hasExtension(path, terraformExtensions):
		return place.Fault(errConfiguration)
	case tfplan.Recognize(data):
		parts, err := tfplan.Read(place.File, data)
		in.parts = append(in.parts, parts...)
		return place.Fault(err)
	}
	return in.manifests.Add(place, string(data))
}

func (in *input) values(paths []string) ([]cluster.ValuesFile, error) {
	var all []cluster.ValuesFile
	for _, path := range paths {
		if path == stdinPath && in.repeats(path) {
			return nil, errors.New("standard input can be read only once")
		}
		data, err := in.read(path, manifest.MaxValuesSize)
		if err != nil {
			return nil, err
		}
		files, err := manifest.ReadValues(placeOf(path), string(data))
		if err != nil {
			return nil, err
		}
		all = append(all, files...)
	}
	return all, nil
}

func (in *input) repeats(path string) bool {
	if absolute, err := filepath.Abs(path); err == nil && path != stdinPath {
		path = absolute
	}
	seen := in.seen[path]
	in.seen[path] = true
	return seen
}

// read returns a whole input, and refuses one of more than limit bytes.
func (in *input) read(path string, limit int) ([]byte, error) {
	data, err := in.head(path, limit)
	if len(data) > limit {
		return nil, placeOf(path).Fault(fmt.Errorf("it is larger than the limit of %d MiB", limit>>20))
	}
	return data, err
}

// head returns an input as UTF-8, up to one byte past the limit.
func (in *input) head(path string, limit int) ([]byte, error) {
	source, size := in.stdin, 0
	if path != stdinPath {
		file, err := os.Open(path)
		if err != nil {
			return nil, placeOf(path).Fault(withoutPath(err))
		}
		defer func() { _ = file.Close() }()
		if info, err := file.Stat(); err == nil {
			size = int(min(info.Size(), int64(limit)))
		}
		source = file
	}
	// Sized in advance, a large plan is held once.
	buffer := bytes.NewBuffer(make([]byte, 0, size+2*bytes.MinRead))
	_, err := buffer.ReadFrom(io.LimitReader(transform.NewReader(source, unicode.BOMOverride(transform.Nop)), int64(limit)+1))
	return buffer.Bytes(), placeOf(path).Fault(withoutPath(err))
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func withoutPath(err error) error {
	if withPath, ok := errors.AsType[*fs.PathError](err); ok {
		return withPath.Err
	}
	return err
}

// nothingToCheck says what was looked for, and why anything was passed over.
func (in *input) nothingToCheck(paths []string) error {
	var files []string
	for _, path := range paths {
		files = append(files, placeOf(path).File)
	}
	message := phrase.And(files) + ": Nothing to check: no node group, EBS CSI driver, storage class, workload or volume was found."
	gaps := in.skipped
	for _, c := range in.parts {
		gaps = append(gaps, c.Gaps...)
	}
	if len(gaps) > 0 {
		message += " " + gaps[0].Reason
	}
	return errors.New(message)
}
