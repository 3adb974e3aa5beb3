package render

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// configuration matches where kustomize dumps all the settings of a step, before it says what is wrong with them.
var configuration = regexp.MustCompile("(?s) with config: `.*?\n`")

// overlayComplaints go from the particular to the general, as kustomize wraps the one in the other.
var overlayComplaints = []complaint{
	{`cycle detected`, "its bases include each other in a circle"},
	{`kustomization.yaml is empty`, "it is empty"},
	{`already registered id`, "an object is included twice"},
	{`no matches for Id|unique target for patch|no resource matches|does not match a config|cannot merge`,
		"it changes an object that is not among its own"},
}

// The errors for an overlay that may well be sound.
var (
	ErrPlugin = errors.New("it needs a plugin, and none is run")
	ErrRemote = errors.New("it is remote, and nothing is fetched")
)

var (
	needsPlugin = regexp.MustCompile(`external plugin|loading generator plugins`)
	needsRemote = regexp.MustCompile(`nothing is fetched|no 'git' program|URL is a git repository`)
)

// overlayFault describes what kustomize complains of.
func (r *Renderer) overlayFault(complaint string, overlay Overlay, included []*Kustomization) error {
	k, rest := innermost(configuration.ReplaceAllString(complaint, ""), included)
	wording := reword(rest, overlayComplaints)
	cause := errors.New(cmp.Or(wording, r.refusal(overlay)))
	if needsRemote.MatchString(rest) {
		cause = ErrRemote
	} else if wording == "" && needsPlugin.MatchString(rest) {
		cause = ErrPlugin
	}
	fault := r.unsoundFile(rest, overlay, included, k)
	if k != nil {
		return cmp.Or(fault, r.placeWithin(k, rest).Fault(cause))
	}
	for _, file := range overlay.Resources {
		if !r.IsFolder(file) && strings.Contains(rest, file+"'") {
			return cmp.Or(fault, r.placeOf(file).Fault(cause))
		}
	}
	return cmp.Or(fault, cause)
}

// refusal stands for a complaint of no known kind.
func (r *Renderer) refusal(overlay Overlay) string {
	const refused = "kustomize rejects it, in words that may quote a secret"
	if dir := overlay.First(); r.Kustomization(dir) != nil && overlay.IsPlain() {
		return refused + ": to see them, run kustomize build " + phrase.ShellPath(r.Folders.Written(dir))
	}
	return refused
}

func (r *Renderer) placeOf(path string) cluster.Place {
	return cluster.Place{File: r.Folders.Written(path)}
}

// innermost returns the last kustomization that a complaint names, and what it says from there on.
func innermost(complaint string, included []*Kustomization) (found *Kustomization, rest string) {
	rest = complaint
	for _, k := range included {
		mention := "path '" + k.Dir + "'"
		if at := strings.LastIndex(complaint, mention); at >= 0 && len(complaint)-at-len(mention) < len(rest) {
			found, rest = k, complaint[at+len(mention):]
		}
	}
	return found, rest
}

// objectKeys are the fields of a kustomization whose files must be YAML.
var objectKeys = slices.Concat(includingKeys, []string{
	"patches", "patchesStrategicMerge", "patchesJson6902",
	"replacements", "transformers", "generators", "configurations",
})

var malformed = regexp.MustCompile(`yaml: |in object|unable to parse`)

// unsoundFile looks for the file that is missing or malformed, since kustomize often names no file or no line.
// It looks in the kustomization at fault, if that is known.
func (r *Renderer) unsoundFile(complaint string, overlay Overlay, included []*Kustomization, at *Kustomization) error {
	isMalformed := malformed.MatchString(complaint)
	var fault error
	if at != nil {
		included = []*Kustomization{at}
	}
	for _, file := range overlay.Resources {
		if isMalformed && at == nil {
			fault = cmp.Or(fault, r.faultIn(file))
		}
	}
	for _, k := range included {
		if isMalformed {
			fault = cmp.Or(fault, r.faultIn(k.File))
		}
		for key, entry := range k.texts() {
			path := filepath.Join(k.Dir, pathIn(key, entry))
			switch {
			case fault != nil:
				return fault
			case isUnreadable(complaint, path), isUnreadable(complaint, filepath.Join(k.Dir, entry.Text)):
				fault = r.unreadable(k, key, entry)
			case isMalformed && slices.Contains(objectKeys, key):
				fault = r.faultIn(path)
			case strings.Contains(complaint, "invalid utf8 bytes") && strings.Contains(complaint, entry.Text):
				if text := r.source(path).text; !utf8.ValidString(text) {
					fault = r.placeOf(path).Fault(errors.New("it is not valid UTF-8"))
				}
			}
		}
	}
	return fault
}

func isUnreadable(complaint, path string) bool { return strings.Contains(complaint, "read "+path+": ") }

// unreadable returns why an entry's file cannot be read. Any folder is tried as a file first, which is no fault.
func (r *Renderer) unreadable(k *Kustomization, key string, entry *value.Node) error {
	written := pathIn(key, entry)
	path := filepath.Join(k.Dir, written)
	_, err := r.Folders.ReadFile(path, sizeLimit)
	if err == nil || r.IsFolder(path) {
		return nil
	}
	if value.IsPlaceholder(written) {
		err = value.ErrTemplate
	}
	if slices.Contains(includingKeys, key) || phrase.NamesFile(written) {
		err = fmt.Errorf("%s: %w", phrase.URL(written), err)
	}
	return r.placeOf(k.File).At(entry.Line).Fault(err)
}

// faultIn returns what keeps a path from being YAML, if it is that of a file.
func (r *Renderer) faultIn(path string) error {
	text, _ := r.Folders.ReadFile(path, sizeLimit) // no text is sound
	_, err := value.Parse(string(text))
	return r.placeOf(path).Fault(err)
}

// placeWithin returns the one field, entry or file of a kustomization that a complaint quotes, or else all of it.
func (r *Renderer) placeWithin(k *Kustomization, complaint string) cluster.Place {
	own := r.placeOf(k.File)
	quotes := func(text string, quotings ...string) bool {
		return slices.ContainsFunc(quotings, func(quoting string) bool {
			return strings.Contains(complaint, fmt.Sprintf(quoting, text))
		})
	}
	for _, field := range k.Root.Entries() {
		if quotes(field.Key, `unknown field "%s"`, "Kustomization.%s ", "Kustomization.%s.") {
			return own.At(field.Line)
		}
	}
	var quoted []cluster.Place
	for key, entry := range k.texts() {
		file, err := r.Folders.Resolve(filepath.Join(k.Dir, pathIn(key, entry)))
		switch {
		case !quotes(entry.Text, "'%s'", `"%s"`, `"%s\"`, "(%s)", "[%s]", "source %s,"):
		case err == nil && !r.IsFolder(file):
			quoted = append(quoted, r.placeOf(file))
		default:
			quoted = append(quoted, own.At(entry.Line))
		}
	}
	if len(quoted) == 1 {
		return quoted[0]
	}
	return own
}
