package render

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// Object is one object that was built. Its lines are those of the file that it came from.
type Object struct {
	*value.Node
	File string
}

// source is a file from which objects are built.
type source struct {
	text string
	// documents are those that can be parsed, with the items of lists among them.
	documents []*value.Node
}

func (r *Renderer) source(path string) *source {
	// So many files hold nothing but definitions that keeping those would cost more than all the rest.
	const largestKept = 256 << 10
	if s, seen := r.sources[path]; seen {
		return s
	}
	data, _ := r.Folders.ReadFile(path, sizeLimit) // without it, objects only lack their lines
	s := &source{text: string(data)}
	for document, err := range value.Rendered(s.text) {
		if err == nil && document.TextAt("kind") != definition {
			s.documents = append(s.documents, document)
			s.documents = append(s.documents, document.At("items").Elements()...)
		}
	}
	if len(s.text) > largestKept {
		s.text = ""
	}
	if r.sources == nil {
		r.sources = map[string]*source{}
	}
	r.sources[path] = s
	return s
}

const definition = "CustomResourceDefinition"

// objectsOf parses what was built from a file. place gives the nth object of its kind its lines.
func (r *Renderer) objectsOf(t text, place func(s *source, object *value.Node, nth int)) ([]Object, error) {
	var objects []Object
	counts := map[string]int{}
	for document, err := range value.Rendered(t.YAML) {
		if err != nil {
			return objects, fmt.Errorf("in what %s makes, %w", r.Folders.Written(t.File), err)
		}
		kind := document.TextAt("kind")
		if kind != definition {
			place(r.source(t.File), document, counts[kind])
		}
		counts[kind]++
		objects = append(objects, Object{document, t.File})
	}
	return objects, nil
}

// placeBuilt finds the document that kustomize started from. It may have added to the name.
func (s *source) placeBuilt(object *value.Node, _ int) {
	var best *value.Node
	longest := -1
	for _, document := range s.documents {
		name := document.TextAt("metadata", "name")
		if !strings.Contains(object.TextAt("metadata", "name"), name) {
			name = ""
		}
		if document.TextAt("kind") == object.TextAt("kind") && len(name) > longest {
			best, longest = document, len(name)
		}
	}
	object.TakeLines(best, 1)
}

var kindLine = regexp.MustCompile(`^kind:\s*["']?(\w+)`)

// placeRendered puts all of an object on the line of the template that states its kind.
func (s *source) placeRendered(object *value.Node, nth int) {
	var lines []int
	for i, line := range slices.Collect(strings.Lines(s.text)) {
		if match := kindLine.FindStringSubmatch(line); match != nil && match[1] == object.TextAt("kind") {
			lines = append(lines, i+1)
		}
	}
	if len(lines) == 0 {
		lines = []int{1}
	}
	object.TakeLines(nil, lines[min(nth, len(lines)-1)])
}
