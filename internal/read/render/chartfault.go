package render

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

var (
	// unloadable matches the file that Helm cannot load, and subchart each folder or archive on the way to it.
	unloadable = regexp.MustCompile(`cannot load ((?:Chart|values|requirements)\.(?:yaml|lock))`)
	subchart   = regexp.MustCompile(`^error unpacking subchart (?:tar )?(\S+) in \S+: `)

	loadComplaints = []complaint{
		kind(`chart\.metadata\.(\w+) is required`, "it needs a $1"),
		kind(`chart\.metadata\.(\w+)`, "its $1 is not valid"),
		kind(`more than one dependency`, "two dependencies have one name or alias"),
		kind(`validation: `, "a dependency or a maintainer is not valid"),
		kind(`Chart.yaml file is missing`, "it has no Chart.yaml"),
		kind(`cannot unmarshal \w+ into Go struct field \w*\.([a-zA-Z.]+) of type`, "$1 has the wrong type"),
		kind(`cannot unmarshal \w+ into Go value`, "it must be a map"),
		kind(`gzip|archive|tar:|EOF`, "it is no chart's archive"),
	}
)

// loadFault describes why Helm does not take the files of a folder for a chart.
func loadFault(err error, dir string, files []*archive.BufferedFile) error {
	message, name := err.Error(), ""
	for match := subchart.FindStringSubmatch(message); match != nil; match = subchart.FindStringSubmatch(message) {
		message, name = message[len(match[0]):], path.Join(name, "charts", match[1])
	}
	if match := unloadable.FindStringSubmatch(message); match != nil {
		name = path.Join(name, match[1])
	} else if strings.HasPrefix(message, "validation: ") {
		name = path.Join(name, ChartFile)
	}
	place := cluster.Place{File: filepath.Join(dir, name)}
	if at := slices.IndexFunc(files, func(f *archive.BufferedFile) bool { return f.Name == name }); at >= 0 {
		if fault := syntaxFault(string(files[at].Data)); fault != nil && path.Ext(name) != ".tgz" {
			return place.Fault(fault)
		}
	}
	return place.Fault(errors.New(cmp.Or(reword(message, loadComplaints), "Helm cannot load it")))
}

// syntaxFault returns what keeps a text from being YAML, if anything does.
func syntaxFault(text string) error {
	for _, err := range value.Rendered(text) {
		if err != nil {
			return err
		}
	}
	return nil
}

var valuesComplaints = []complaint{kind(`^type mismatch on ([\w.-]+):`, "the values under $1 must be a map")}

// valuesFault describes why Helm cannot merge a release's values with the chart's.
func valuesFault(err error) error {
	return errors.New(cmp.Or(reword(err.Error(), valuesComplaints), "Helm cannot merge its values"))
}

var (
	// step matches a line that Helm was at, and what it evaluated there if that is a mere path such as .Values.a.
	step = regexp.MustCompile(`:(\d+)(?::\d+)?(?::?\s+executing "[^"]*" at <([$.][\w.]*)>)?`)
	// refusal matches what required and fail were given to say.
	refusal = regexp.MustCompile(`(?s)^execution error at \(.*?:\d+\): (.*)`)
	// refusalText matches such a text, or its format, where a template spells it out.
	refusalText = regexp.MustCompile(`\b(?:required|fail)\s+(?:\(\s*printf\s+)?("(?:[^"\\\n]|\\.)*"|` + "`[^`]*`)")
	formatVerb  = regexp.MustCompile(`%[a-z]`)

	templateComplaints = []complaint{
		kind(`^parse error.*function ".*" not defined`, "the template calls a function that Helm does not have"),
		kind(`^parse error.*undefined variable`, "the template uses a variable that it has not declared"),
		kind(`^parse error.*unexpected EOF`, "the template lacks an end"),
		kind(`^parse error.*unexpected \{\{(end|else)`, "the template has an $1 too many"),
		kind(`^parse error`, "the template cannot be parsed"),
		kind(`nested reference name|exceeded maximum template depth`, "a template includes itself"),
		kind(`cannot parse template`, "the text that tpl is given is no valid template"),
		kind(`error during tpl function`, "the text that tpl is given fails as a template"),
		kind(`no template "|template ".*" not defined`, "it includes a template that is not defined"),
		kind(`nil pointer evaluating`, "it looks into a value that is not set"),
		kind(`can't evaluate field`, "it looks into a value that is no map"),
		kind(`range can't iterate`, "it ranges over a value that is no list or map"),
		kind(`invalid value; expected|wrong type for value;.* got interface`,
			"a function is given a value that is not set"),
		kind(`wrong type for value`, "a function is given a value of the wrong type"),
		kind(`wrong number of args for (\w+):`, "$1 is given the wrong number of arguments"),
		kind(`(?s).*\serror calling (\w+):`, "$1 refuses the value that it is given"),
	}
)

// templateFault describes why a chart's templates do not render. fileOf gives the file of a template's name.
func templateFault(err error, top *chart.Chart, fileOf func(name string) string) error {
	message, templates := err.Error(), templatesOf(top)
	cause := cmp.Or(reword(message, templateComplaints), "the template fails")
	if match := refusal.FindStringSubmatch(message); match != nil {
		cause = cmp.Or(ownRefusal(match[1], templates), "the chart refuses its values, with required or fail")
	}
	// Helm names each template on the way, and the fault is in the last.
	last, where := -1, ""
	for name := range templates {
		at := strings.LastIndex(message, name+":")
		if at < 0 || at+len(name) < last || at+len(name) == last && len(name) < len(where) {
			continue
		}
		last, where = at+len(name), name
	}
	if last < 0 {
		return errors.New(cause)
	}
	place := cluster.Place{File: fileOf(where)}
	if match := step.FindStringSubmatch(message[last:]); match != nil {
		place.Line, _ = strconv.Atoi(match[1])
		if match[2] != "" && strings.Contains(templates[where], match[2]) {
			cause = fmt.Sprintf("at %s, %s", match[2], cause)
		}
	}
	if filepath.Base(place.File) == ChartFile {
		place.File = where // it lies in an archive
	}
	return place.Fault(errors.New(cause))
}

// templatesOf returns the text of each template, by the name that Helm gives it.
func templatesOf(c *chart.Chart) map[string]string {
	templates := map[string]string{}
	for pending := []*chart.Chart{c}; len(pending) > 0; pending = pending[1:] {
		for _, file := range pending[0].Templates {
			templates[path.Join(pending[0].ChartFullPath(), file.Name)] = string(file.Data)
		}
		pending = append(pending, pending[0].Dependencies()...)
	}
	return templates
}

// ownRefusal returns as much of a chart's message as its templates spell out, since the rest comes from values.
func ownRefusal(said string, templates map[string]string) string {
	best := ""
	for _, template := range templates {
		for _, match := range refusalText.FindAllStringSubmatch(template, -1) {
			text, _ := strconv.Unquote(match[1]) // what does not unquote is in a comment
			parts := formatVerb.Split(text, -1)
			own := strings.Join(strings.Fields(strings.Join(parts, "...")), " ")
			for i, part := range parts {
				parts[i] = regexp.QuoteMeta(part)
			}
			fits, _ := regexp.MatchString(`(?s)^`+strings.Join(parts, ".*")+`$`, said)
			if fits && strings.Trim(own, ". :") != "" && cmp.Or(len(own)-len(best), cmp.Compare(own, best)) > 0 {
				best = own
			}
		}
	}
	return best
}
