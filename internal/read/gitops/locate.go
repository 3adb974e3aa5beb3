package gitops

import (
	"encoding/base64"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/layout"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/files"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/kube"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// locate finds a path that starts at the top of the repository that holds a place.
// The top is not known, so it tries each folder above the place: first the checked ones, from the outermost.
func (r *Reader) locate(from cluster.Place, path string) (string, bool) {
	file, err := r.Folders.Resolve(from.File)
	if roots := r.Folders.Roots(); err != nil && len(roots) > 0 {
		file = filepath.Join(roots[0], from.File) // standard input
	}
	if file == "" || !isSettled(path) {
		return "", false
	}
	var within, above []string
	for dir := filepath.Dir(file); ; dir = filepath.Dir(dir) {
		if r.isChecked(dir) {
			within = slices.Insert(within, 0, dir)
		} else {
			above = append(above, dir)
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	for _, top := range slices.Concat(within, above) {
		if found, ok := r.find(top, path); ok {
			return found, true
		}
	}
	return "", false
}

// find resolves a path that starts at a folder.
func (r *Reader) find(dir, path string) (string, bool) {
	joined := filepath.Join(dir, path)
	if !r.isChecked(joined) || !isSettled(path) {
		return "", false
	}
	resolved, err := r.Folders.Resolve(joined)
	return resolved, err == nil
}

func (r *Reader) isChecked(path string) bool {
	return slices.ContainsFunc(r.Folders.Roots(), func(root string) bool { return files.Holds(root, path) })
}

// isTop tells whether a path is the top of a repository, which every repository has.
func isTop(path string) bool { return strings.Trim(path, "./") == "" }

func isSettled(text string) bool {
	return !cluster.IsUnknown(text) && !strings.Contains(text, "${") && !strings.Contains(text, "{{")
}

// orUnknown makes a text that waits for a substitution unknown.
func orUnknown(text string) string {
	if isSettled(text) {
		return text
	}
	return cluster.UnknownText
}

// shown returns a name or a URL as it may be printed.
func shown(text string) string {
	if cluster.IsUnknown(text) {
		return "(unknown)"
	}
	return phrase.URL(text)
}

// lookUp returns the object that another names: from its own tree, or else the nearest among the neighbours.
func (t *Tree) lookUp(from kube.Deferred, kind, namespace, name string) (kube.Deferred, bool) {
	matches := func(d kube.Deferred) bool {
		inNamespace := namespace == "" || namespaceOf(d.Node) == "" || namespaceOf(d.Node) == namespace
		return d.Kind == kind && nameOf(d.Node) == name && inNamespace
	}
	candidates := slices.DeleteFunc(slices.Clone(t.referred), func(d kube.Deferred) bool { return !matches(d) })
	if len(candidates) > 0 {
		return nearest(from.Place.File, candidates)
	}
	own := t.layoutName(from)
	for _, neighbour := range t.reader.Neighbours {
		for _, d := range neighbour.referred {
			if !matches(d) || neighbour.isAlternativeTo(t) {
				continue
			}
			if theirs := neighbour.layoutName(d); theirs == "" || theirs == own {
				candidates = append(candidates, d)
			}
		}
	}
	return nearest(t.home(from), candidates)
}

// home returns the entry point that leads to an object or, for Terraform's and those of named files, its own file.
func (t *Tree) home(d kube.Deferred) string {
	if filepath.IsAbs(t.Entry) {
		return t.Entry
	}
	return d.Place.File
}

// layoutName is that of the cluster whose folder holds an object's home, or "".
func (t *Tree) layoutName(d kube.Deferred) string {
	name, _ := layout.Cluster(files.From(t.reader.Top, t.home(d)))
	return name
}

func (t *Tree) isAlternativeTo(other *Tree) bool {
	return slices.ContainsFunc(t.Bases, func(base string) bool { return slices.Contains(other.Bases, base) })
}

// nearest returns the object whose file shares the most folders with a path, if just one does.
func nearest(path string, candidates []kube.Deferred) (best kube.Deferred, found bool) {
	folders := func(file string) []string { return layout.Segments(filepath.ToSlash(files.Real(file))) }
	most, own := -1, folders(path)
	for _, d := range candidates {
		shared := layout.Shared(own, folders(d.Place.File))
		if shared > most {
			best, most, found = d, shared, true
		} else if shared == most && d.Place != best.Place {
			found = false
		}
	}
	return best, found
}

// isEncrypted tells a document that SOPS has written.
func isEncrypted(document *value.Node) bool { return document.At("sops") != nil }

// entryOf returns a value of a ConfigMap or a Secret, if it is there and not encrypted.
func entryOf(d kube.Deferred, key string) (*value.Node, bool) {
	if isEncrypted(d.Node) {
		return nil, false
	}
	v := d.At("data", key)
	if d.Kind != kube.Secret {
		return v, v != nil && !v.IsUnknown()
	}
	if plain := d.At("stringData", key); plain != nil || v == nil {
		return plain, plain != nil && !plain.IsUnknown()
	}
	decoded, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(v.Text), ""))
	return &value.Node{Kind: value.Text, Origin: v.LineOfText(0), Text: string(decoded)}, err == nil
}
