package value

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Error is a fault at a line of the input. Line is 0 where it is not known.
// Message may name a key. It never repeats a value, as any value may be a secret.
type Error struct {
	// File is set where the value at fault knows its own.
	File    string
	Line    int
	Message string
}

// Errorf returns a fault in what is written here.
func (o Origin) Errorf(format string, arguments ...any) *Error {
	return &Error{File: o.File, Line: o.Line, Message: fmt.Sprintf(format, arguments...)}
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Message
	}
	return fmt.Sprintf("line %d: %s", e.Line, e.Message)
}

// ErrTemplate is wrapped by the error for a text that holds template syntax in place of data.
var ErrTemplate = errors.New("this looks like a template: render it first")

var (
	libraryMessage = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
	// unknownAnchor is the one message of the library's parser that quotes the input.
	unknownAnchor = regexp.MustCompile(`(?s)^unknown anchor '(.*)' referenced$`)
	alias         = regexp.MustCompile(`\*[\w-]+`)
	// templateSyntax matches Go's, Jinja's, Ruby's and Terraform's templates, Jsonnet, and names that a script replaces.
	templateSyntax = regexp.MustCompile(`(?m)\{\{|\{%|%\{|<%|^local \w+|(:|-) +(\{[A-Z][A-Z0-9_]+\}\S|[@%]+[A-Z][A-Z0-9_]+[@%])`)
	// placeholderLine matches a line that is no more than a name to replace, perhaps with a default or a comment.
	placeholderLine = regexp.MustCompile(
		`(?m)^[ \t]*(\$\{.*\}|\$[A-Za-z_]\w*|[{<@%_]*[A-Z][A-Z0-9]*_[A-Z0-9_-]+[}>@%]*|[{<@%]+[A-Z]+[}>@%]+)(\|.*)?[ \t]*(#.*)?\r?$|^\$\{`)
)

// StandsForLines tells whether a text has a line that a script is to replace.
func StandsForLines(text string) bool { return placeholderLine.MatchString(text) }

func syntaxError(err error, text string) error {
	line, problem := lineAndProblem(err)
	if anchor := unknownAnchor.FindStringSubmatch(problem); anchor != nil {
		line = lineOfAlias(text, anchor[1])
		problem = "an alias has no anchor; put a value that begins with * in quotes"
	}
	fault := &Error{Line: line, Message: "not valid YAML or JSON: " + problem}
	if templateSyntax.MatchString(text) || StandsForLines(text) {
		return fmt.Errorf("%w; %w", fault, ErrTemplate)
	}
	return fault
}

func lineAndProblem(err error) (int, string) {
	parts := libraryMessage.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1]) // the library leaves out the first line's number
	return max(line, 1), parts[2]
}

// lineOfAlias finds the line that the library does not give. No value can begin with @, so with that in place of
// the * the library stops at the alias, and passes over the same letters in a comment or a text.
func lineOfAlias(text, name string) int {
	marked := alias.ReplaceAllStringFunc(text, func(written string) string {
		if written[1:] == name {
			return "@" + name
		}
		return written
	})
	for decoder := yaml.NewDecoder(strings.NewReader(marked)); ; {
		if err := decoder.Decode(new(yaml.Node)); err != nil {
			line, _ := lineAndProblem(err)
			return line
		}
	}
}
