package render

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"

	chart "helm.sh/helm/v4/pkg/chart/v2"
)

// Helm does not tell what made which part of its output. So each text and each action of a template is made to print
// a mark first, and the marks are taken out of the result. No line is added, and no blank.

// piece is the part of an output that one text or one action of a template has made.
type piece struct {
	Template string
	// Line is the template's, and Start the first byte in the output.
	Line, Start int
	IsAction    bool
	// Paths are what the action reads, such as .Values.disks.*.size, as far as the template shows.
	Paths []string
}

// YAML has no room for these characters.
var mark = regexp.MustCompile("\x1e(\\d+)\x1f")

// marker marks the templates of one chart.
type marker struct {
	pieces []piece
	// These are of the template at hand, whose text has been copied up to a byte and a line.
	name, text   string
	marked       strings.Builder
	copied, line int
	variables    map[string][]string
}

// markChart passes over a template that another names, since what include returns may be hashed or parsed.
func (m *marker) markChart(c *chart.Chart) {
	var all strings.Builder
	for _, file := range c.Templates {
		all.Write(file.Data)
	}
	for _, file := range c.Templates {
		name, tree := path.Base(file.Name), parse.New(file.Name)
		tree.Mode = parse.SkipFuncCheck
		if strings.HasPrefix(name, "_") || strings.Contains(all.String(), name+`"`) {
			continue
		}
		*m = marker{pieces: m.pieces, name: file.Name, text: string(file.Data), line: 1, variables: map[string][]string{"$": {""}}}
		if _, err := tree.Parse(m.text, "", "", map[string]*parse.Tree{}); err == nil {
			m.walk(tree.Root, []string{""})
			file.Data = []byte(m.marked.String() + m.text[m.copied:])
		}
	}
	for _, child := range c.Dependencies() {
		m.markChart(child)
	}
}

// walk marks a list of nodes, in which the dot stands for one of these paths.
func (m *marker) walk(list *parse.ListNode, dot []string) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.TextNode:
			m.insert(int(node.Pos), "\x1e%d\x1f", piece{})
		case *parse.ActionNode:
			if paths := m.bind(node.Pipe, dot, ""); len(node.Pipe.Decl) == 0 {
				m.markAction(node, paths)
			}
		case *parse.TemplateNode:
			m.markAction(node, m.pathsIn(node.Pipe, dot))
		case *parse.IfNode:
			m.walk(node.List, dot)
			m.walk(node.ElseList, dot)
		case *parse.WithNode:
			m.walk(node.List, m.bind(node.Pipe, dot, ""))
			m.walk(node.ElseList, dot)
		case *parse.RangeNode:
			m.walk(node.List, m.bind(node.Pipe, dot, ".*"))
			m.walk(node.ElseList, dot)
		}
	}
}

// markAction puts an action before another, which trims the blanks that the other did.
func (m *marker) markAction(action parse.Node, paths []string) {
	at := strings.LastIndex(m.text[:action.Position()], "{{")
	format := "{{ \"\x1e%d\x1f\" }}"
	if rest := m.text[at+len("{{"):]; rest[0] == '-' && strings.TrimSpace(rest[1:2]) == "" {
		format = "{{-" + format[len("{{"):]
	}
	m.insert(at, format, piece{IsAction: true, Paths: paths})
}

func (m *marker) insert(at int, format string, p piece) {
	m.line += strings.Count(m.text[m.copied:at], "\n")
	m.marked.WriteString(m.text[m.copied:at] + fmt.Sprintf(format, len(m.pieces)))
	m.copied, p.Template, p.Line = at, m.name, m.line
	m.pieces = append(m.pieces, p)
}

// bind returns what a pipeline reads, and gives that to the variable that it declares last.
func (m *marker) bind(pipe *parse.PipeNode, dot []string, suffix string) []string {
	paths := extended(m.pathsIn(pipe, dot), suffix)
	for i, variable := range pipe.Decl {
		if m.variables[variable.Ident[0]] = nil; i == len(pipe.Decl)-1 {
			m.variables[variable.Ident[0]] = paths
		}
	}
	return paths
}

func (m *marker) pathsIn(node parse.Node, dot []string) (paths []string) {
	switch node := node.(type) {
	case *parse.DotNode:
		return dot
	case *parse.FieldNode:
		return extended(dot, node.String())
	case *parse.VariableNode:
		return extended(m.variables[node.Ident[0]], strings.TrimPrefix(node.String(), node.Ident[0]))
	case *parse.ChainNode:
		return extended(m.pathsIn(node.Node, dot), "."+strings.Join(node.Field, "."))
	case *parse.PipeNode:
		for i := 0; node != nil && i < len(node.Cmds); i++ {
			for _, argument := range node.Cmds[i].Args {
				paths = append(paths, m.pathsIn(argument, dot)...)
			}
		}
	}
	// Variables that are made of each other would double them each time.
	const most = 16
	slices.Sort(paths)
	paths = slices.Compact(paths)
	return paths[:min(len(paths), most)]
}

func extended(paths []string, suffix string) (longer []string) {
	for _, path := range paths {
		longer = append(longer, path+suffix)
	}
	return longer
}

// joinedSeparator matches a --- whose line break a template has trimmed. Helm still splits the documents there.
var joinedSeparator = regexp.MustCompile(`(?m)^((?:\x1e\d+\x1f)*---)((?:\x1e\d+\x1f)*[^\s\x1e-])`)

// unmark returns what a template has made, without the marks.
func (m *marker) unmark(name, output string) (made text) {
	if strings.Contains(output, "---") {
		output = joinedSeparator.ReplaceAllString(output, "$1\n$2")
	}
	var plain strings.Builder
	copied := 0
	for _, match := range mark.FindAllStringSubmatchIndex(output, -1) {
		plain.WriteString(output[copied:match[0]])
		copied = match[1]
		if id, err := strconv.Atoi(output[match[2]:match[3]]); err == nil && id < len(m.pieces) {
			p := m.pieces[id]
			if !strings.HasSuffix(name, p.Template) {
				p = piece{IsAction: true}
			}
			p.Template, p.Start = "", plain.Len()
			made.Pieces = append(made.Pieces, p)
		}
	}
	made.YAML = plain.String() + output[copied:]
	return made
}
