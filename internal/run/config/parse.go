package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/files"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/run/accept"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// parser keeps the first fault, so that each step need not return one.
type parser struct {
	place cluster.Place
	// allowed holds all that the file may name.
	allowed files.Set
	err     error
}

func (p *parser) fail(line int, err error) { p.err = cmp.Or(p.err, p.place.At(line).Fault(err)) }

func (p *parser) file(text string) (*File, error) {
	f := &File{Path: p.place.File}
	documents, err := value.Parse(text)
	if err != nil || len(documents) == 0 {
		return f, p.place.Fault(err)
	}
	if len(documents) > 1 {
		p.fail(documents[1].Line, errors.New("The file must be one YAML document."))
	}
	gate := f.Gate.Options()
	for _, field := range p.entries(value.Field{Key: "The file", Line: documents[0].Line, Value: documents[0]}) {
		option, isGate := lookup(gate, field.Key)
		switch {
		case isGate:
			p.set(option, field)
		case field.Key == "exclude":
			f.Exclude = p.globs(field)
		case field.Key == "clusters":
			for _, named := range p.entries(field) {
				f.Clusters = append(f.Clusters, p.cluster(named))
			}
		default:
			p.setting(&f.Section, field, append([]string{"exclude", "clusters"}, keysOf(gate)...))
		}
	}
	return f, p.err
}

func (p *parser) cluster(named value.Field) Cluster {
	c := Cluster{Name: named.Key}
	for _, field := range p.entries(named) {
		switch _, isGate := lookup(new(Gate).Options(), field.Key); {
		case isGate || field.Key == "exclude":
			p.fail(field.Line, fmt.Errorf("%s is for the whole check. Move it to the top of the file.", field.Key))
		case field.Key == "paths":
			for _, item := range p.scalars(field) {
				c.Paths = append(c.Paths, p.path(item, true))
			}
		default:
			p.setting(&c.Section, field, []string{"paths"})
		}
	}
	if len(c.Paths) == 0 || c.Name == "" {
		p.fail(named.Line, fmt.Errorf("Cluster %q needs a name and paths, which list its files and folders.", c.Name))
	}
	return c
}

// setting reads a key that may stand both at the top and under a cluster. The others are for the error.
func (p *parser) setting(s *Section, field value.Field, others []string) {
	options, variables := s.Settings.Options(), &s.Settings.Variables
	switch option, isKnown := lookup(options, field.Key); {
	case isKnown:
		p.set(option, field)
		// A variable wins over the files beside it, whichever is written first.
		files := slices.DeleteFunc(slices.Clone(*variables), func(v Variable) bool { return !v.IsFile })
		*variables = append(files, slices.DeleteFunc(*variables, func(v Variable) bool { return v.IsFile })...)
	case field.Key == "ignore":
		for _, item := range p.items(field) {
			s.Ignore = append(s.Ignore, p.ignore(item))
		}
	default:
		p.fail(field.Line, unknownKey(field.Key, slices.Concat(others, []string{"ignore"}, keysOf(options))))
	}
}

func (p *parser) ignore(item *value.Node) Ignore {
	known := []string{"rule", "object", "reason", "cluster"}
	for _, field := range p.entries(value.Field{Key: "An ignore", Line: item.Line, Value: item}) {
		if !slices.Contains(known, field.Key) {
			p.fail(field.Line, unknownKey(field.Key, known))
		}
		p.scalar(field)
	}
	place := p.place.At(item.Line)
	entry, err := accept.NewEntry(place, item.TextAt("rule"), item.TextAt("object"), item.TextAt("reason"))
	isMissing := errors.Is(err, accept.ErrNoObject) || errors.Is(err, accept.ErrNoReason)
	if rule, ok := item.Field("rule"); ok && !isMissing {
		p.fail(rule.Line, err)
	}
	p.fail(item.Line, err)
	return Ignore{Entry: entry, Cluster: item.TextAt("cluster")}
}

// set gives an option each value of its key. A key without a value sets nothing.
func (p *parser) set(k Option, field value.Field) {
	given := Given{Name: field.Key}
	add := func(line int, text string) {
		given.Text, given.Place = text, p.place.At(line)
		if err := k.Set(given); err != nil {
			p.fail(line, given.Fault(err))
		}
	}
	switch v := field.Value; {
	case isNull(v):
	case k.shape == word:
		add(field.Line, p.scalar(field))
	case k.shape == toggle:
		if !v.Is(true) && !v.Is(false) {
			p.fail(field.Line, fmt.Errorf("%s must be true or false.", field.Key))
		}
		add(field.Line, strconv.FormatBool(v.Is(true)))
	case k.shape == file:
		p.scalar(field)
		add(field.Line, p.path(v, false))
	case k.shape == fileList:
		for _, item := range p.scalars(field) {
			add(item.Line, p.path(item, true))
		}
	case k.shape == words, v.Kind != value.Map:
		for _, item := range p.scalars(field) {
			add(item.Line, item.Text)
		}
	case k.shape == pairs:
		for _, pair := range v.Fields {
			given.isTyped = isTyped(pair.Value)
			add(pair.Line, pair.Key+"="+expression(pair.Value))
		}
	case k.shape == typeRows:
		for _, row := range v.Fields {
			text := row.Key
			for _, figure := range p.entries(row) {
				text += "," + figure.Key + "=" + p.scalar(figure)
			}
			add(row.Line, text)
		}
	}
}

// expression gives a scalar as it is written, and a list or a map as JSON, which Terraform reads too.
func expression(value *value.Node) string {
	if isNull(value) {
		return ""
	}
	if value.IsScalar() {
		return value.Text
	}
	encoded, _ := json.Marshal(value.Plain()) // a tree holds nothing that JSON cannot
	return string(encoded)
}

// isTyped leaves out numbers such as 1.30 and 007, which are meant as they are written.
func isTyped(v *value.Node) bool {
	if v.Kind == value.Number {
		whole, err := strconv.Atoi(v.Text)
		return err == nil && strconv.Itoa(whole) == v.Text
	}
	return v.Kind == value.List || v.Kind == value.Map || v.Text == "true" && v.Is(true) ||
		v.Text == "false" && v.Is(false)
}

// path leads from the working directory to what the file names from its own folder.
func (p *parser) path(item *value.Node, mustExist bool) string {
	joined := filepath.FromSlash(item.Text)
	if !filepath.IsAbs(joined) {
		joined = filepath.Join(filepath.Dir(p.place.File), joined)
	}
	switch _, err := p.allowed.Resolve(joined); {
	case item.Text == "":
		p.fail(item.Line, errors.New("A path cannot be empty."))
	case strings.Contains(item.Text, "://"):
		p.fail(item.Line, fmt.Errorf("%s is a URL, and nothing is fetched. Name a file.", phrase.URL(item.Text)))
	case errors.Is(err, files.ErrOutside):
		p.fail(item.Line, fmt.Errorf("%s is outside the repository. Name it on the command line.", item.Text))
	case err != nil && mustExist && strings.Contains(item.Text, "="):
		p.fail(item.Line, errors.New("This is no path. Variables go under var."))
	case err != nil && mustExist:
		p.fail(item.Line, fmt.Errorf("%s: %w. Paths begin at this file's folder.", item.Text, err))
	}
	if joined == files.Stdin {
		return "." + string(filepath.Separator) + joined
	}
	return joined
}

func (p *parser) globs(field value.Field) []string {
	var globs []string
	for _, item := range p.scalars(field) {
		if _, err := path.Match(item.Text, ""); err != nil || item.Text == "" || strings.HasPrefix(item.Text, "!") {
			p.fail(item.Line, fmt.Errorf("%q is not a glob such as examples/** or *.json.", item.Text))
		}
		globs = append(globs, item.Text)
	}
	return globs
}

func isNull(n *value.Node) bool { return n == nil || n.Kind == value.Null }

func (p *parser) entries(field value.Field) []value.Field {
	if !isNull(field.Value) && field.Value.Kind != value.Map {
		p.fail(field.Line, fmt.Errorf("%s must be a map, not %s.", field.Key, field.Value.Kind))
	}
	return field.Value.Entries()
}

// items takes one value for a list of one.
func (p *parser) items(field value.Field) []*value.Node {
	if isNull(field.Value) || field.Value.Kind == value.List {
		return field.Value.Elements()
	}
	return []*value.Node{field.Value}
}

func (p *parser) scalars(field value.Field) []*value.Node {
	items := p.items(field)
	for _, item := range items {
		p.scalar(value.Field{Key: "Each entry of " + field.Key, Line: item.Line, Value: item})
	}
	return items
}

func (p *parser) scalar(field value.Field) string {
	if isNull(field.Value) {
		return ""
	}
	if !field.Value.IsScalar() {
		p.fail(field.Line, fmt.Errorf("%s must be one value, not %s.", field.Key, field.Value.Kind))
	}
	return field.Value.Text
}
