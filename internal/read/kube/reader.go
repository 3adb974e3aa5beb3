package kube

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// reader reads one object. It keeps the first fault, after which what it returns means nothing.
type reader struct {
	// place is the object's.
	place    cluster.Place
	salvages bool
	object   object
	decoder  *value.Decoder
	found    Set
	err      error
}

type metadata struct {
	Name, Namespace     string
	Labels, Annotations map[string]string
}

// placeOf returns that of a part of the object. What a patch, a template or its values write stays with the object.
func (r *reader) placeOf(part value.Origin) cluster.Place {
	if own := r.object.Origin; part.Line == 0 || part.File != own.File || part.How != own.How || own.How == value.Templated {
		return r.place
	}
	return r.place.At(part.Line)
}

// kept drops the origins of an object from a running cluster: no line of a dump is a cause, and dumps are large.
func (r *reader) kept(origins cluster.Origins) cluster.Origins {
	if r.object.At("metadata", "uid") != nil {
		return nil
	}
	return origins
}

func (r *reader) keep(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *reader) failf(at value.Origin, format string, arguments ...any) {
	r.keep(at.Errorf(format, arguments...))
}

// check keeps an error that does not know its line.
func (r *reader) check(at value.Origin, err error) {
	if err != nil {
		r.failf(at, "%v", err)
	}
}

// gapf lists something about the object as not checked.
func (r *reader) gapf(step gap.Step, hides gap.Things, format string, arguments ...any) {
	r.found.rest.AddGap(cluster.NotRead(step, hides, "%s: %s", r.place, fmt.Sprintf(format, arguments...)).At(r.place))
}

func (r *reader) decode(node *value.Node, target any) bool { return r.decodeAs(node, "", target) }

// decodeAs decodes a value within the object, which errors call by this name.
func (r *reader) decodeAs(node *value.Node, name string, target any) bool {
	r.keep(r.decoder.Decode(node, name, target))
	return r.err == nil
}

// decodeAside decodes a value without which the object is still worth reading. It tells whether all of it is known.
func (r *reader) decodeAside(node *value.Node, name string, target any) bool {
	err := r.decoder.Decode(node, name, target)
	if err != nil && !errors.Is(err, value.ErrTemplate) {
		r.found.rest.AddNotRead(gap.Mend, gap.Nothing, "%s", phrase.Sentence(r.place.Fault(err).Error()))
	}
	return !r.excuse(name) && err == nil
}

// unknown lists the unknown values that keep the object from being read.
func (r *reader) unknown() []string {
	return slices.Compact(slices.Clone(r.decoder.Unknown))
}

// excuse tells whether anything at or under these paths is unknown. The caller must then allow for that.
func (r *reader) excuse(paths ...string) bool {
	before := len(r.decoder.Unknown)
	r.decoder.Unknown = slices.DeleteFunc(r.decoder.Unknown, func(unknown string) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return strings.HasPrefix(unknown, path) })
	})
	return len(r.decoder.Unknown) < before
}

// refusePlaceholder is for a value that the rules would otherwise take at its word.
func (r *reader) refusePlaceholder(at value.Origin, what, text string) {
	if value.IsPlaceholder(text) {
		fault := at.Errorf("%s is %.60q", what, text)
		r.keep(fmt.Errorf("%w; %w", fault, value.ErrTemplate))
	}
}

// settled returns a value without which the object cannot be read, or "" for one that is not known.
func (r *reader) settled(at value.Origin, what, text string) string {
	r.refusePlaceholder(at, what, text)
	if cluster.IsUnknown(text) {
		r.decoder.Unknown = append(r.decoder.Unknown, what)
		return ""
	}
	return strings.TrimSpace(text)
}

// orUnknown makes a placeholder unknown.
func orUnknown(text string) string {
	if value.IsPlaceholder(text) {
		return cluster.UnknownText
	}
	return text
}

// text returns a settled scalar, or "" for one that is absent.
func (r *reader) text(node *value.Node, what string) string {
	if node == nil {
		return ""
	}
	if !node.IsScalar() {
		r.failf(node.Origin, "%s must be text, not %s", what, node.Kind)
	}
	return r.settled(node.Origin, what, node.Text)
}

// release reads a version. Words that leave the choice to a tool state none.
func (r *reader) release(node *value.Node, what string) release.Version {
	switch text := r.text(node, what); strings.ToLower(text) {
	case "", "latest", "default", "auto":
		return release.Version{}
	default:
		version, err := release.Parse(text)
		if err != nil {
			r.failf(node.Origin, "%s: %v", what, err)
		}
		return version
	}
}

func (r *reader) instanceTypes(origins cluster.Origins, nodes ...*value.Node) []string {
	var names []string
	seen := map[string]bool{"": true}
	for _, node := range nodes {
		// kOps takes several in one field.
		for name := range strings.SplitSeq(r.text(node, "an instance type"), ",") {
			if name = catalog.Normalize(name); !seen[name] {
				names = append(names, name)
				seen[name] = true
				origins.Note(cluster.OfType(name), node.Origin)
			}
		}
	}
	return names
}

func (r *reader) zones(nodes []*value.Node) []string {
	return list.Map(nodes, func(node *value.Node) string { return r.text(node, "a zone") })
}

// ordinaryZone is strict, since it decides whether a subnet's name, such as db-subnet-1a, is a zone's.
var ordinaryZone = regexp.MustCompile(`^[a-z]{2}(-gov)?-(north|south|east|west|central)+-\d[a-z]$`)

func (r *reader) image(at value.Origin, family string) attach.Image {
	image, err := attach.ParseImage(r.settled(at, "the AMI family", family))
	r.check(at, err)
	return image
}

// count returns a number that cannot be negative, or fallback for one that is absent.
func (r *reader) count(at value.Origin, what string, value *int, fallback int) int {
	if value == nil {
		return fallback
	}
	if *value < 0 {
		r.failf(at, "%s must be 0 or more, not %d", what, *value)
	}
	return *value
}

// aTaint stands among the unknown paths for a taint of which a part is unknown.
const aTaint = "a taint"

type taint struct {
	value.Node
	Key, Value, Effect string
}

func (r *reader) taints(origins cluster.Origins, written []taint) []corev1.Taint {
	var taints []corev1.Taint
	for _, t := range written {
		if cluster.IsUnknown(t.Key+t.Value+t.Effect) || t.Kind == "" {
			r.settled(t.Origin, aTaint, cluster.UnknownText)
			continue
		}
		effect, err := cluster.ParseEffect(r.settled(t.Origin, "a taint's effect", t.Effect))
		r.check(t.Origin, err)
		if t.Key == "" {
			r.failf(t.Origin, "a taint needs a key")
		}
		origins.Note(cluster.OfTaint(t.Key), t.Origin)
		taints = append(taints, corev1.Taint{Key: t.Key, Value: t.Value, Effect: effect})
	}
	return taints
}

// merged returns a new map, in which later ones win.
func merged(layers ...map[string]string) map[string]string {
	var all map[string]string
	for _, layer := range layers {
		for key, value := range layer {
			if all == nil {
				all = map[string]string{}
			}
			all[key] = value
		}
	}
	return all
}
