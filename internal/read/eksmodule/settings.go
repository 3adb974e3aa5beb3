package eksmodule

import (
	"fmt"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// groupReader reads one group. Each method that takes a value also takes the aspects that depend on it,
// and marks them as unknown if the value is unknown or has the wrong shape.
type groupReader struct {
	*moduleReader
	// defaults and root, which holds the root module's arguments, are absent for a submodule.
	own, defaults, root argument
	group               Group
}

// setting returns the group's own value for a key, or else the default. The two are never merged,
// and up to v20 even a null of the group's own hides the default.
func (r *groupReader) setting(key string) argument {
	own := r.own.at(key)
	if own.isPresent() || !r.defaults.isSet() {
		return own
	}
	return r.defaults.at(key)
}

// settingSince is setting for a key that older versions ignore.
func (r *groupReader) settingSince(first Version, key string) argument {
	if r.Version < first {
		return argument{}
	}
	return r.setting(key)
}

// settingBefore is setting for a key that newer versions ignore.
func (r *groupReader) settingBefore(end Version, key string) argument {
	if r.Version >= end {
		return argument{}
	}
	return r.setting(key)
}

// place records the first of some values that is set as the origin of a setting.
func (r *groupReader) place(setting cluster.Setting, values ...argument) {
	if at := slices.IndexFunc(values, argument.isSet); at >= 0 {
		r.group.Origins.Set(setting, values[at].origin())
	}
}

// placeTypes records where the group's types are written, as a whole and each.
func (r *groupReader) placeTypes(all argument, each ...argument) {
	r.place(cluster.OfTypes, all)
	for _, name := range each {
		if name.is(value.Text) && !name.isUnknown() {
			r.place(cluster.OfType(catalog.Normalize(name.node.Text)), name)
		}
	}
}

func (r *groupReader) markPending(aspects cluster.Aspects) {
	r.group.Unknown |= aspects
	r.group.Pending |= aspects
}

// refuse reports a value that is not of the wanted kind, unless it is unknown.
func (r *groupReader) refuse(v argument, wanted value.Kind, aspects cluster.Aspects) {
	r.markPending(aspects)
	if v.isUnknown() {
		return
	}
	owner := fmt.Sprintf("node group %q", r.group.Key)
	if r.defaults.isSet() && v.path[0] == r.defaults.key() {
		r.fail(v, v.mustBe("in the defaults, "+v.nameAfter(1), wanted))
	} else if r.root.isSet() && v.path[0] != r.own.path[0] {
		r.fail(v, v.mustBe(v.nameAfter(0), wanted))
	} else {
		r.fail(v, v.mustBe("in "+owner+", "+v.nameAfter(len(r.own.path)), wanted))
	}
}

// text returns a scalar, "" for one that is not set, and cluster.UnknownText for any other value.
func (r *groupReader) text(v argument, aspects cluster.Aspects) string {
	switch {
	case !v.isSet():
		return ""
	case v.isUnknown(), v.is(value.List), v.is(value.Map):
		r.refuse(v, value.Text, aspects)
		return cluster.UnknownText
	}
	return v.node.Text
}

// requiredText is text for a value without which the module fails.
func (r *groupReader) requiredText(v argument, aspects cluster.Aspects) string {
	if !v.isSet() {
		r.refuse(v, value.Text, aspects)
		return cluster.UnknownText
	}
	return r.text(v, aspects)
}

func (r *groupReader) count(v argument, otherwise int, aspects cluster.Aspects) int {
	if !v.isSet() {
		return otherwise
	}
	var count int
	if v.isUnknown() || v.node.Decode(&count) != nil || count < 0 {
		r.refuse(v, "a whole number of 0 or more", aspects)
		return 0
	}
	return count
}

func (r *groupReader) flag(v argument, otherwise bool, aspects cluster.Aspects) (on, known bool) {
	if !v.isSet() {
		return otherwise, true
	}
	if v.isUnknown() || v.node.Decode(&on) != nil {
		r.refuse(v, value.Bool, aspects)
		return otherwise, false
	}
	return on, true
}

// parts returns the children of a list or a map, whichever is wanted.
func (r *groupReader) parts(v argument, wanted value.Kind, aspects cluster.Aspects) []argument {
	if v.isSet() && !v.is(wanted) {
		r.refuse(v, wanted, aspects)
		return nil
	}
	return v.children()
}

// texts returns the known items of a list.
func (r *groupReader) texts(v argument, aspects cluster.Aspects) []string {
	var texts []string
	for _, item := range r.parts(v, value.List, aspects) {
		if text := r.requiredText(item, aspects); !cluster.IsUnknown(text) {
			texts = append(texts, text)
		}
	}
	return texts
}

// textMap returns the known entries of a map. The AWS provider drops a null one.
func (r *groupReader) textMap(v argument, aspects cluster.Aspects) map[string]string {
	texts := map[string]string{}
	for _, entry := range r.parts(v, value.Map, aspects) {
		if text := r.text(entry, aspects); entry.isSet() && !cluster.IsUnknown(text) {
			texts[entry.key()] = text
		}
	}
	return texts
}

// objects returns the known objects in a value of the kind that v21 wants. Older versions take a list or a map.
func (r *groupReader) objects(v argument, wanted value.Kind, keys []string, aspects cluster.Aspects) []argument {
	if r.iterates(v) && !r.Version.isTyped() {
		wanted = v.node.Kind
	}
	var objects []argument
	for _, object := range r.parts(v, wanted, aspects) {
		if object.is(value.Map) {
			r.noteMisspellings(object, keys)
			objects = append(objects, object)
		} else {
			r.refuse(object, value.Map, aspects)
		}
	}
	return objects
}
