package generate

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// The collections here are never null, since terraform-aws-modules/eks v20 takes a null literally.

type fields = map[string]*value.Node

func unknown() *value.Node { return value.Unknown(0) }

func null() *value.Node { return &value.Node{Kind: value.Null} }

func text[Text ~string](t Text) *value.Node {
	return &value.Node{Kind: value.Text, Text: string(t)}
}

func number(n int) *value.Node { return &value.Node{Kind: value.Number, Text: strconv.Itoa(n)} }

func listOf[Item any](items []Item, convert func(Item) *value.Node) *value.Node {
	node := &value.Node{Kind: value.List}
	for _, item := range items {
		node.Items = append(node.Items, convert(item))
	}
	return node
}

func mapOf[Entry any](entries map[string]Entry, convert func(Entry) *value.Node) *value.Node {
	node := &value.Node{Kind: value.Map}
	for _, key := range sortedKeys(entries) {
		node.Fields = append(node.Fields, value.Field{Key: key, Value: convert(entries[key])})
	}
	return node
}

func object(attributes fields) *value.Node {
	return mapOf(attributes, func(node *value.Node) *value.Node { return node })
}

func textList(texts []string) *value.Node { return listOf(texts, text) }

func textMap(texts map[string]string) *value.Node { return mapOf(texts, text) }

// unless returns an unknown value in place of one that is pending.
func unless(pending bool, node *value.Node) *value.Node {
	if pending {
		return unknown()
	}
	return node
}

// asWritten returns an argument as an output.
func asWritten(v argument) *value.Node {
	if v.isSet() {
		return v.node
	}
	return null()
}

// treeOf returns a Go value as Terraform's jsondecode would return its JSON.
func treeOf(document any) (*value.Node, error) {
	encoded, err := json.Marshal(document)
	if err != nil {
		return nil, err
	}
	var plain any
	if err := json.Unmarshal(encoded, &plain); err != nil {
		return nil, err
	}
	return fromPlain(plain), nil
}

func fromPlain(plain any) *value.Node {
	switch plain := plain.(type) {
	case string:
		return text(plain)
	case bool:
		return &value.Node{Kind: value.Bool, Text: strconv.FormatBool(plain)}
	case float64:
		return number(int(plain))
	case []any:
		// One unknown text may stand for any number of them.
		return unless(slices.Contains(plain, any(cluster.UnknownText)), listOf(plain, fromPlain))
	case map[string]any:
		return mapOf(plain, fromPlain)
	}
	return null()
}

// TagSeparator stands between a group and a tag in the keys of asg_tags.
const TagSeparator = "|"

// flatTags returns the Auto Scaling group tags of several groups as asg_tags has them.
func flatTags(byGroup map[string]map[string]string) *value.Node {
	flat := fields{}
	for group, tags := range byGroup {
		for key, tag := range tags {
			flat[group+TagSeparator+key] = object(fields{"group": text(group), "key": text(key), "value": text(tag)})
		}
	}
	return object(flat)
}
