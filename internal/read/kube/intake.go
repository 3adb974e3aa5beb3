package kube

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/object"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/unread"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// intake gives each object of one text to the reader of its kind.
type intake struct {
	place cluster.Place
	// salvages is set when a fault costs only its object.
	salvages bool
	decoder  value.Decoder
	found    Set
}

// reader reads one object, into a set of its own.
type reader struct {
	object.Reader
	found Set
}

// placeOf keeps an object of Terraform's at its resource.
func (in *intake) placeOf(o object.Object) cluster.Place {
	if in.place.Address != "" {
		return in.place
	}
	return in.place.From(o.Origin)
}

// document reads an object, or an array of them as jq prints it.
func (in *intake) document(node *value.Node) error {
	if node.Kind == value.List {
		return in.items(node.Items, "", "")
	}
	return in.items([]*value.Node{node}, "", "")
}

// items reads objects. Those of a typed list take its version and kind, as the API server leaves theirs out.
func (in *intake) items(nodes []*value.Node, apiVersion, kind string) error {
	for _, node := range nodes {
		o := object.Object{
			Node: node, APIVersion: cmp.Or(node.TextAt("apiVersion"), apiVersion), Kind: cmp.Or(node.TextAt("kind"), kind),
		}
		if err := in.object(o); err != nil {
			return err
		}
	}
	return nil
}

func (in *intake) object(o object.Object) error {
	if o.IsUnknown() || cluster.IsUnknown(o.APIVersion+o.Kind) {
		place := in.placeOf(o)
		in.found.rest.AddGap(
			cluster.NotRead(gap.Settle, gap.Anything, "%s was not read, as its kind is not known.", place).At(place))
		return nil
	}
	in.found.ownerships = append(in.found.ownerships, ownershipsOf(o)...)
	if k, ours := kindOf(o.APIVersion, o.Kind); ours {
		return in.known(o, k)
	}
	if isDeferred(o) {
		in.found.Join(&in.read(o, (*reader).deferred).found)
		return nil
	}
	itemKind, isList := strings.CutSuffix(o.Kind, "List")
	if _, ours := kindOf(o.APIVersion, itemKind); isList && (ours || itemKind == "") {
		return in.list(o, itemKind)
	}
	r := in.read(o, (*reader).otherKind)
	if r.Err != nil && !in.salvages {
		return r.Err
	}
	in.found.Join(&r.found)
	if r.Err != nil {
		in.found.skip(in.place, r.Err, gap.Guess{May: gap.Workloads})
	}
	return nil
}

func (in *intake) list(o object.Object, itemKind string) error {
	var list struct{ Items []*value.Node }
	r := in.read(o, func(r *reader, node *value.Node) { r.Decode(node, &list) })
	in.found.Join(&r.found)
	if r.Err != nil {
		return r.Err
	}
	if len(r.Unknown()) > 0 {
		list.Items = []*value.Node{o.AsUnknown()}
	}
	return in.items(list.Items, o.APIVersion, itemKind)
}

// known reads an object of one of our kinds.
func (in *intake) known(o object.Object, k kind) error {
	read := func(r *reader, node *value.Node) {
		r.checkVersion(k)
		k.read(r, node)
	}
	r := in.read(o, read)
	if r.Err != nil && k.strict && !in.salvages {
		return r.Err
	}
	isTemplate := errors.Is(r.Err, value.ErrTemplate)
	ofTemplate := r.Err
	lost := gap.Guess{May: cmp.Or(k.holds, gap.Workloads)}
	if isTemplate {
		text, _ := json.Marshal(o.Plain()) // it was parsed from YAML
		guess := unread.Template(string(text))
		in.found.skip(in.place, ofTemplate, gap.Guess{May: guess.May & gap.Workloads})
		if k.holds == gap.Nothing && guess.IsUnrelated() {
			lost = guess
		}
		lost.Likely = guess.Likely
		o.Node = withoutPlaceholders(o.Node)
		r = in.read(o, read)
	}
	switch unknown := r.Unknown(); {
	case isTemplate && (r.Err != nil || len(unknown) > 0):
		in.found.skip(in.place, ofTemplate, lost)
	case r.Err != nil:
		in.found.rest.Misspellings = append(in.found.rest.Misspellings, r.Part.Misspellings...)
		in.found.skip(in.place, r.Err, lost)
	case len(unknown) > 0:
		place := in.placeOf(o)
		in.found.rest.AddGap(cluster.Unread(gap.Settle, lost, "%s: %s was not read, as this is not known: %s.",
			place, o, phrase.And(unknown)).At(place))
	default:
		in.found.Join(&r.found)
	}
	return nil
}

func (in *intake) read(o object.Object, read func(*reader, *value.Node)) *reader {
	in.decoder.Reset()
	r := &reader{Reader: object.Reader{Place: in.placeOf(o), Salvages: in.salvages, Object: o, Decoder: &in.decoder}}
	r.Part = &r.found.rest
	read(r, o.Node)
	for _, key := range in.decoder.Misspellings {
		r.Misspelled(key.Origin, object.RoleKey, key.Written, key.Meant)
	}
	return r
}

// withoutPlaceholders keeps the object's name as it is written, which serves well to tell it from others.
func withoutPlaceholders(node *value.Node) *value.Node {
	settled := node.WithoutPlaceholders()
	for _, key := range []string{"name", "namespace"} {
		if field, ok := settled.Field("metadata", key); ok && field.Value.IsUnknown() {
			*field.Value = value.Node{Kind: value.Text, Origin: field.Origin(), Text: node.TextAt("metadata", key)}
		}
	}
	return settled
}

// SkipText lists a text that cannot be read, if it seems to hold anything that the rules read.
func (s *Set) SkipText(place cluster.Place, text string, err error) {
	if holds, bears := mayHold(text); bears {
		guess := gap.Guess{May: cmp.Or(holds, gap.Workloads), Likely: unread.Manifests(text).Likely}
		if holds == gap.Nothing && errors.Is(err, value.ErrTemplate) && unread.Template(text).IsUnrelated() {
			guess = gap.Guess{}
		}
		s.skip(place, err, guess)
	}
}

// skip lists a fault. All that is a template in one file makes one gap.
func (s *Set) skip(place cluster.Place, err error, guess gap.Guess) {
	gapOf := func(guess gap.Guess) cluster.Gap {
		if file := place.At(0); errors.Is(err, value.ErrTemplate) {
			return cluster.Unread(gap.Render, guess, "%s looks like a template: render it first.", file).
				At(file).Of(gap.Template, file.String())
		}
		return cluster.Unread(gap.Fix.For(place.File), guess, "%s", phrase.Sentence(place.Fault(err).Error())).At(place)
	}
	g := gapOf(guess)
	if at := slices.IndexFunc(s.rest.Gaps, func(other cluster.Gap) bool { return other.Reason == g.Reason }); at >= 0 {
		s.rest.Gaps[at] = gapOf(guess.Or(gap.Guess{May: s.rest.Gaps[at].Hides, Likely: s.rest.Gaps[at].Likely}))
	} else {
		s.rest.AddGap(g)
	}
}
