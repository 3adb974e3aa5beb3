package plan

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

func decodeJSON(raw json.RawMessage) (tree any) {
	_ = json.Unmarshal(raw, &tree) // it is absent, or part of a document that is valid
	return tree
}

// null is shared, as a good part of a plan's attributes are null.
var null = &value.Node{Kind: value.Null}

// nodeOf joins a value with the two trees in which Terraform marks what of it is unknown and what is sensitive.
func nodeOf(data, unknown, sensitive any) *value.Node {
	if data == nil && unknown != true {
		return null
	}
	node := &value.Node{Kind: value.Text, Sensitive: sensitive == true}
	if unknown == true {
		data = value.UnknownText
	}
	switch data := data.(type) {
	case string:
		node.Text = data
	case bool:
		node.Kind, node.Text = value.Bool, strconv.FormatBool(data)
	case float64:
		node.Kind, node.Text = value.Number, strconv.FormatFloat(data, 'f', -1, 64)
	case []any:
		node.Kind, node.Items = value.List, make([]*value.Node, len(data))
		for i, item := range data {
			node.Items[i] = nodeOf(item, markAt(unknown, "", i), markAt(sensitive, "", i))
		}
	case map[string]any:
		awaited, _ := unknown.(map[string]any)
		for key := range awaited {
			if _, isKnown := data[key]; !isKnown {
				data[key] = nil
			}
		}
		node.Kind, node.Fields = value.Map, make([]value.Field, 0, len(data))
		for key, field := range data {
			node.Fields = append(node.Fields, value.Field{Key: key, Value: nodeOf(field, awaited[key], markAt(sensitive, key, 0))})
		}
		slices.SortFunc(node.Fields, func(a, b value.Field) int { return strings.Compare(a.Key, b.Key) })
	}
	return node
}

// markAt returns the marks of an entry or an item. A mark on the whole holds for each part.
func markAt(marks any, key string, index int) any {
	switch marks := marks.(type) {
	case map[string]any:
		return marks[key]
	case []any:
		if index < len(marks) {
			return marks[index]
		}
	}
	return marks == true
}
