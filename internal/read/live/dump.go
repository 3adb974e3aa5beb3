package live

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"runtime/debug"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// MaxDumpSize is the most bytes that a dump may have.
const MaxDumpSize = 200 << 20

var (
	listOrNode   = regexp.MustCompile(`kind["']?: *["']?(List|Node|NodeList)\b`)
	nodeKind     = regexp.MustCompile(`kind["']?: *["']?Node(List)?\b`)
	storedObject = regexp.MustCompile(`resourceVersion["']?: *["'\d]|kubeletVersion["']?: *["']?v\d`)

	errCutShort = errors.New("the list ends without its kind, so the dump was cut short; make it again")
)

// IsDump tells, without parsing it, whether a text seems to be what kubectl get prints.
func IsDump(text []byte) bool { return storedObject.Match(text) && listOrNode.Match(text) }

// HoldsNodes tells the same way whether a dump has Nodes.
func HoldsNodes(text []byte) bool { return nodeKind.Match(text) }

// ReadDump reads what kubectl get prints, as YAML or JSON. Only one object at a time is held as a tree.
func (r Reader) ReadDump(source cluster.Place, text []byte) (*snapshot.Snapshot, error) {
	if len(text) > wholeDocument {
		// By default the heap grows to twice what is in use, and the text is in use throughout.
		defer debug.SetGCPercent(debug.SetGCPercent(20))
	}
	c := r.newCollector()
	split := splitYAML
	if start := bytes.TrimSpace(text); bytes.HasPrefix(start, []byte("{")) || bytes.HasPrefix(start, []byte("[")) {
		split = splitJSON
	}
	if err := split(text, func(o listed) error { return c.take(source, o) }); err != nil {
		return nil, source.Fault(err)
	}
	c.noteAbsentKinds()
	return c.finish(c.newest), nil
}

// noteAbsentKinds is needed because kubectl prints nothing for a kind that it was not asked for, or may not list.
func (c *collector) noteAbsentKinds() {
	// Without -A the driver is out of sight. A pod's claims and events are in its own namespace.
	isOneNamespace := len(c.namespaces) == 1 && len(c.Plugins) == 0
	for _, k := range kinds {
		var reason string
		switch {
		case k.keep == nil && (k.name != snapshot.Budgets || c.Declare == nil):
			continue
		case c.counts[k.name] == 0:
			reason = "The dump holds no %s, so nothing is concluded from the absence of one."
		case k.namespaced && k.name != snapshot.Events && k.name != snapshot.Claims && isOneNamespace:
			reason = "The dump holds one namespace, so nothing is concluded from the absence of a %s."
		default:
			continue
		}
		c.Unseen = append(c.Unseen, snapshot.Unseen{Kind: k.name, Reason: fmt.Sprintf(reason, k.name), Step: gap.Dump})
	}
}

// within gives an item of a typed list, such as a PodList, the version and kind that the API server leaves out.
func (h header) within(list header) header {
	h.APIVersion = cmp.Or(h.APIVersion, list.APIVersion)
	h.Kind = cmp.Or(h.Kind, strings.TrimSuffix(list.Kind, "List"))
	return h
}

func (h header) isList() bool { return strings.HasSuffix(h.Kind, "List") }

// asTree returns nil for null.
func (o *listed) asTree() (*value.Node, error) {
	tree := o.tree
	if tree == nil {
		trees, err := parseAt(o.data, max(o.line, 1))
		if err != nil || len(trees) == 0 {
			return nil, err
		}
		tree = trees[0]
	}
	for key, v := range map[string]string{"apiVersion": o.header.APIVersion, "kind": o.header.Kind} {
		if tree.Kind == value.Map && tree.At(key) == nil && v != "" {
			text := &value.Node{Kind: value.Text, Origin: value.OnLine(tree.Line), Text: v}
			tree.Fields = append(tree.Fields, value.Field{Key: key, Line: tree.Line, Value: text})
		}
	}
	if o.line == 0 {
		tree.MoveTo(value.Origin{})
	}
	return tree, nil
}

// parseAt parses a piece of a text that begins on this line.
func parseAt(piece []byte, line int) ([]*value.Node, error) {
	trees, err := value.Parse(string(piece))
	if fault, placed := errors.AsType[*value.Error](err); placed {
		return nil, &value.Error{Line: max(fault.Line, 1) + line - 1, Message: fault.Message}
	}
	for _, tree := range trees {
		moveDown(tree, line-1)
	}
	return trees, err
}

func moveDown(node *value.Node, lines int) {
	node.Line += lines
	for _, item := range node.Items {
		moveDown(item, lines)
	}
	for i := range node.Fields {
		node.Fields[i].Line += lines
		moveDown(node.Fields[i].Value, lines)
	}
}
