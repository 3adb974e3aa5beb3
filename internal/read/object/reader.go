package object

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

// Reader reads one object. It keeps the first fault, after which what it returns means nothing.
type Reader struct {
	Object Object
	Place  cluster.Place
	// Salvages is set when a fault costs only its object.
	Salvages bool
	Decoder  *value.Decoder
	// Part holds what was found, and does not say which cluster it belongs to.
	Part *cluster.Cluster
	Err  error
}

// PlaceOf returns that of a part of the object. What a patch, a template or its values write stays with the object.
func (r *Reader) PlaceOf(part value.Origin) cluster.Place {
	if own := r.Object.Origin; part.Line == 0 || part.File != own.File || part.How != own.How || own.How == value.Templated {
		return r.Place
	}
	return r.Place.At(part.Line)
}

// Kept drops the origins of an object from a running cluster: no line of a dump is a cause, and dumps are large.
func (r *Reader) Kept(origins cluster.Origins) cluster.Origins {
	if r.Object.At("metadata", "uid") != nil {
		return nil
	}
	return origins
}

// Keep keeps the first fault.
func (r *Reader) Keep(err error) {
	if r.Err == nil {
		r.Err = err
	}
}

// Failf keeps a fault at a value.
func (r *Reader) Failf(at value.Origin, format string, arguments ...any) {
	r.Keep(at.Errorf(format, arguments...))
}

// Check keeps an error that does not know its line.
func (r *Reader) Check(at value.Origin, err error) {
	if err != nil {
		r.Failf(at, "%v", err)
	}
}

// Gapf lists something about the object as not checked.
func (r *Reader) Gapf(step gap.Step, hides gap.Things, format string, arguments ...any) {
	r.Part.AddGap(cluster.NotRead(step, hides, "%s: %s", r.Place, fmt.Sprintf(format, arguments...)).At(r.Place))
}

// Decode fills a struct, and tells whether there is no fault so far.
func (r *Reader) Decode(node *value.Node, target any) bool { return r.DecodeAs(node, "", target) }

// DecodeAs decodes a value within the object, which errors call by this name.
func (r *Reader) DecodeAs(node *value.Node, name string, target any) bool {
	r.Keep(r.Decoder.Decode(node, name, target))
	return r.Err == nil
}

// DecodeAside decodes a value without which the object is still worth reading. It tells whether all of it is known.
func (r *Reader) DecodeAside(node *value.Node, name string, target any) bool {
	err := r.Decoder.Decode(node, name, target)
	if err != nil && !errors.Is(err, value.ErrTemplate) {
		r.Part.AddNotRead(gap.Fix, gap.Nothing, "%s", phrase.Sentence(r.Place.Fault(err).Error()))
	}
	return !r.Excuse(name) && err == nil
}

// Unknown lists the unknown values that keep the object from being read.
func (r *Reader) Unknown() []string {
	return slices.Compact(slices.Clone(r.Decoder.Unknown))
}

// Excuse tells whether anything at or under these paths is unknown. The caller must then allow for that.
func (r *Reader) Excuse(paths ...string) bool {
	before := len(r.Decoder.Unknown)
	r.Decoder.Unknown = slices.DeleteFunc(r.Decoder.Unknown, func(unknown string) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return strings.HasPrefix(unknown, path) })
	})
	return len(r.Decoder.Unknown) < before
}

// RefusePlaceholder is for a value that the rules would otherwise take at its word.
func (r *Reader) RefusePlaceholder(at value.Origin, what, text string) {
	if value.IsPlaceholder(text) {
		fault := at.Errorf("%s is %.60q", what, text)
		r.Keep(fmt.Errorf("%w; %w", fault, value.ErrTemplate))
	}
}

// Settled returns a value without which the object cannot be read, or "" for one that is not known.
func (r *Reader) Settled(at value.Origin, what, text string) string {
	r.RefusePlaceholder(at, what, text)
	if cluster.IsUnknown(text) {
		r.Decoder.Unknown = append(r.Decoder.Unknown, what)
		return ""
	}
	return strings.TrimSpace(text)
}

// OrUnknown makes a placeholder unknown.
func OrUnknown(text string) string {
	if value.IsPlaceholder(text) {
		return cluster.UnknownText
	}
	return text
}

// Text returns a settled scalar, or "" for one that is absent.
func (r *Reader) Text(node *value.Node, what string) string {
	if node == nil {
		return ""
	}
	if !node.IsScalar() {
		r.Failf(node.Origin, "%s must be text, not %s", what, node.Kind)
	}
	return r.Settled(node.Origin, what, node.Text)
}

// Release reads a version. Words that leave the choice to a tool state none.
func (r *Reader) Release(node *value.Node, what string) release.Version {
	switch text := r.Text(node, what); strings.ToLower(text) {
	case "", "latest", "default", "auto":
		return release.Version{}
	default:
		version, err := release.Parse(text)
		if err != nil {
			r.Failf(node.Origin, "%s: %v", what, err)
		}
		return version
	}
}

// InstanceTypes returns each type once, and notes where it is written.
func (r *Reader) InstanceTypes(origins cluster.Origins, nodes ...*value.Node) []string {
	var names []string
	seen := map[string]bool{"": true}
	for _, node := range nodes {
		// kOps takes several in one field.
		for name := range strings.SplitSeq(r.Text(node, "an instance type"), ",") {
			if name = catalog.Normalize(name); !seen[name] {
				names = append(names, name)
				seen[name] = true
				origins.Note(cluster.OfType(name), node.Origin)
			}
		}
	}
	return names
}

// Zones returns the names of zones, "" for one that is not known.
func (r *Reader) Zones(nodes []*value.Node) []string {
	return list.Map(nodes, func(node *value.Node) string { return r.Text(node, "a zone") })
}

// OrdinaryZone is strict, since it decides whether a subnet's name, such as db-subnet-1a, is a zone's.
var OrdinaryZone = regexp.MustCompile(`^[a-z]{2}(-gov)?-(north|south|east|west|central)+-\d[a-z]$`)

// Image reads an AMI family.
func (r *Reader) Image(at value.Origin, family string) attach.Image {
	image, err := attach.ParseImage(r.Settled(at, "the AMI family", family))
	r.Check(at, err)
	return image
}

// Count returns a number that cannot be negative, or fallback for one that is absent.
func (r *Reader) Count(at value.Origin, what string, value *int, fallback int) int {
	if value == nil {
		return fallback
	}
	if *value < 0 {
		r.Failf(at, "%s must be 0 or more, not %d", what, *value)
	}
	return *value
}

// ATaint stands among the unknown paths for a taint of which a part is unknown.
const ATaint = "a taint"

// Taint is one as it is written.
type Taint struct {
	value.Node
	Key, Value, Effect string
}

// Taints returns those that are known, and notes where each is written.
func (r *Reader) Taints(origins cluster.Origins, written []Taint) []corev1.Taint {
	var taints []corev1.Taint
	for _, t := range written {
		if cluster.IsUnknown(t.Key+t.Value+t.Effect) || t.Kind == "" {
			r.Settled(t.Origin, ATaint, cluster.UnknownText)
			continue
		}
		effect, err := cluster.ParseEffect(r.Settled(t.Origin, "a taint's effect", t.Effect))
		r.Check(t.Origin, err)
		if t.Key == "" {
			r.Failf(t.Origin, "a taint needs a key")
		}
		origins.Note(cluster.OfTaint(t.Key), t.Origin)
		taints = append(taints, corev1.Taint{Key: t.Key, Value: t.Value, Effect: effect})
	}
	return taints
}

// Merged returns a new map, in which later ones win.
func Merged(layers ...map[string]string) map[string]string {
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

// SetNamedZones records the zones that are known by name. Which name an id stands for differs by account.
func SetNamedZones(g *cluster.Group, zones []string) {
	hasNoName := func(zone string) bool { return zone == "" || cluster.IsZoneID(zone) }
	named := slices.DeleteFunc(slices.Clone(zones), hasNoName)
	g.SetZones(named)
	if len(named) < len(zones) {
		g.Unknown |= cluster.Zones
	}
}

// DriverKeys are eksctl's and kOps' alike.
var DriverKeys = cluster.Keys{cluster.OfVersion: {"version"}}
