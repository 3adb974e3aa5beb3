package tfplan

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/cluster"
)

// value is an attribute, with the two trees in which Terraform marks what of it is unknown and what is sensitive.
// One of another type than expected reads as null, since providers change their schemas.
type value struct{ data, unknown, sensitive any }

func newValue(data, unknown, sensitive json.RawMessage) value {
	tree := func(raw json.RawMessage) (decoded any) {
		_ = json.Unmarshal(raw, &decoded) // it is absent, or part of a document that is valid
		return decoded
	}
	return value{tree(data), tree(unknown), tree(sensitive)}
}

// at follows a path of keys. It steps into a list's first item, as a block is a list of one.
func (v value) at(path ...string) value {
	for _, key := range path {
		if _, isBlock := v.data.([]any); isBlock {
			v = v.item(0)
		}
		v = v.descend(func(tree any) any {
			fields, _ := tree.(map[string]any)
			return fields[key]
		})
	}
	return v
}

func (v value) item(i int) value {
	return v.descend(func(tree any) any {
		if items, _ := tree.([]any); i < len(items) {
			return items[i]
		}
		return nil
	})
}

// descend takes the same step in all three trees. A mark on the whole holds for each part.
func (v value) descend(step func(any) any) value {
	mark := func(tree any) any {
		if tree == true {
			return true
		}
		return step(tree)
	}
	return value{step(v.data), mark(v.unknown), mark(v.sensitive)}
}

func (v value) isUnknown() bool { return v.unknown == true }

func (v value) isSensitive() bool { return v.sensitive == true }

// hidden tells whether the value is unknown or may not be printed.
func (v value) hidden() bool { return v.isUnknown() || v.isSensitive() && v.data != nil }

// items returns a list's items. A hidden list has one, which is hidden.
func (v value) items() []value {
	if v.hidden() {
		return []value{v}
	}
	list, _ := v.data.([]any)
	items := make([]value, len(list))
	for i := range list {
		items[i] = v.item(i)
	}
	return items
}

// keys returns a map's keys in order, with those whose values are unknown.
func (v value) keys() []string {
	known, _ := v.data.(map[string]any)
	unknown, _ := v.unknown.(map[string]any)
	keys := slices.AppendSeq(slices.Collect(maps.Keys(known)), maps.Keys(unknown))
	slices.Sort(keys)
	return slices.Compact(keys)
}

// text returns a scalar as text, "" for null, and cluster.UnknownText for a hidden value.
func (v value) text() string {
	if v.hidden() {
		return cluster.UnknownText
	}
	switch data := v.data.(type) {
	case string:
		return data
	case bool:
		return strconv.FormatBool(data)
	case float64:
		return strconv.FormatFloat(data, 'f', -1, 64)
	}
	return ""
}

// knownText is text, with "" for a hidden value too.
func (v value) knownText() string {
	if v.hidden() {
		return ""
	}
	return v.text()
}

// count returns a number that is known and not negative.
func (v value) count() (int, bool) {
	number, ok := v.data.(float64)
	if !ok || v.hidden() || number < 0 || number > math.MaxInt32 {
		return 0, false
	}
	return int(number), true
}

// texts returns the known items of a list, and whether those are all.
func (v value) texts() (known []string, whole bool) {
	items := v.items()
	for _, item := range items {
		if !item.hidden() {
			known = append(known, item.text())
		}
	}
	return known, len(known) == len(items)
}

// textMap returns the known entries of a map, and whether those are all.
func (v value) textMap() (known map[string]string, whole bool) {
	known = map[string]string{}
	if v.hidden() {
		return known, false
	}
	keys := v.keys()
	for _, key := range keys {
		if entry := v.at(key); !entry.hidden() {
			known[key] = entry.text()
		}
	}
	return known, len(known) == len(keys)
}
