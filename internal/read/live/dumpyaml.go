package live

import (
	"bytes"
	"regexp"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// wholeDocument is the size up to which a document is parsed at once, which takes thirty times that in memory.
const wholeDocument = 1 << 20

// piece is some lines of a text.
type piece struct {
	text []byte
	line int
}

// cutBefore cuts a piece before each line that passes a test.
func (p piece) cutBefore(begins func(line []byte) bool) []piece {
	var pieces []piece
	start, offset := 0, 0
	first, number := p.line, p.line
	for line := range bytes.Lines(p.text) {
		if offset > 0 && begins(line) {
			pieces = append(pieces, piece{p.text[start:offset], first})
			start, first = offset, number
		}
		offset += len(line)
		number++
	}
	return append(pieces, piece{p.text[start:], first})
}

func splitYAML(text []byte, take func(listed) error) error {
	beginsDocument := func(line []byte) bool { return bytes.HasPrefix(line, []byte("---")) }
	for _, document := range (piece{text, 1}).cutBefore(beginsDocument) {
		pieces, list, err := document.items()
		if err != nil {
			return err
		}
		for _, p := range pieces {
			trees, err := parseAt(p.text, p.line)
			if err != nil {
				return err
			}
			if err := takeTrees(trees, list, take); err != nil {
				return err
			}
		}
	}
	return nil
}

var (
	itemsKey  = regexp.MustCompile(`^items: *(#.*)?\r?\n( *(#.*)?\r?\n)*( *-)`)
	headerKey = regexp.MustCompile(`^(apiVersion|kind): *["']?([\w./]+)`)
)

// items cuts a long list, laid out in block style, into its items. Anything else is one piece.
func (p piece) items() ([]piece, header, error) {
	if len(p.text) <= wholeDocument {
		return []piece{p}, header{}, nil
	}
	var items []piece
	var list header
	beginsKey := func(line []byte) bool { return !bytes.ContainsAny(line[:1], " -#\r\n") }
	for _, field := range p.cutBefore(beginsKey) {
		if match := itemsKey.FindSubmatch(field.text); match != nil {
			beginsItem := func(line []byte) bool { return bytes.HasPrefix(line, match[4]) }
			items = append(items, field.cutBefore(beginsItem)[1:]...)
		} else if match := headerKey.FindSubmatch(field.text); match != nil && string(match[1]) == "kind" {
			list.Kind = string(match[2])
		} else if match != nil {
			list.APIVersion = string(match[2])
		}
	}
	switch {
	case len(items) > 0 && list.Kind == "":
		return nil, list, errCutShort
	case len(items) > 0 && list.isList():
		return items, list, nil
	}
	return []piece{p}, header{}, nil
}

// takeTrees takes objects, and what is in lists of them.
func takeTrees(trees []*value.Node, list header, take func(listed) error) error {
	for _, tree := range trees {
		name := snapshot.Name{Namespace: tree.TextAt("metadata", "namespace"), Name: tree.TextAt("metadata", "name")}
		h := header{APIVersion: tree.TextAt("apiVersion"), Kind: tree.TextAt("kind"), Metadata: name}.within(list)
		var err error
		switch items := tree.At("items"); {
		case tree.Kind == value.List:
			err = takeTrees(tree.Items, list, take)
		case items != nil && h.Kind == "":
			err = errCutShort
		case h.isList():
			err = takeTrees(items.Elements(), h, take)
		default:
			err = take(listed{tree: tree, line: tree.Line, header: h})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
