package resource

import (
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// Tree returns the value as a document, in which what is hidden is text that holds cluster.UnknownText.
func (v Value) Tree() *value.Node {
	if v.IsHidden() {
		return &value.Node{Kind: value.Text, Text: v.PartialText()}
	}
	node := &value.Node{Kind: value.Null, Text: v.Text()}
	switch v.data.(type) {
	case bool:
		node.Kind = value.Bool
	case float64:
		node.Kind = value.Number
	case string:
		node.Kind = value.Text
	case []any:
		node.Kind = value.List
		for _, item := range v.Items() {
			node.Items = append(node.Items, item.Tree())
		}
	case map[string]any:
		node.Kind = value.Map
		for _, key := range v.Keys() {
			node.Fields = append(node.Fields, value.Field{Key: key, Value: v.field(key).Tree()})
		}
	}
	return node
}

// Documents parses text that holds JSON or YAML, and may be unknown in part. Where it is hidden, or its unknown parts
// keep it from being parsed, the only document is the text cluster.UnknownText.
func (v Value) Documents() ([]*value.Node, error) { return ParseDocuments(v.PartialText()) }

// ParseDocuments is Value.Documents for text that is already in hand.
func ParseDocuments(text string) ([]*value.Node, error) {
	documents, err := value.Parse(Unmarked(text))
	if !cluster.IsUnknown(text) {
		return documents, err
	}
	if err != nil {
		documents = []*value.Node{{Kind: value.Text, Text: cluster.UnknownText}}
	}
	for _, document := range documents {
		MarkTree(document)
	}
	return documents, nil
}

// MarkTree respells the stand-ins of a parsed document as they stand in a Value. It tells whether all keys are known.
func MarkTree(node *value.Node) bool {
	node.Text = Marked(node.Text)
	keysKnown := true
	for _, item := range node.Items {
		keysKnown = MarkTree(item) && keysKnown
	}
	for i, field := range node.Fields {
		node.Fields[i].Key = Marked(field.Key)
		keysKnown = MarkTree(field.Value) && !ForAnything.In(field.Key) && keysKnown
	}
	return keysKnown
}
