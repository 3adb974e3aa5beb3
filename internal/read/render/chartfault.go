package render

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// loadFault looks for the file that keeps Helm from taking a folder for a chart.
func loadFault(refusal error, dir string, files []*archive.BufferedFile) error {
	for _, file := range files {
		if name := path.Base(file.Name); name == ChartFile || name == "values.yaml" {
			for document, err := range value.Rendered(string(file.Data)) {
				if err == nil && document.Kind != value.Map {
					err = document.Errorf("it must be a map")
				}
				if err != nil {
					return cluster.Place{File: filepath.Join(dir, file.Name)}.Fault(err)
				}
			}
		}
	}
	if _, isInvalid := errors.AsType[chart.ValidationError](refusal); isInvalid {
		return fmt.Errorf("%s: it is not valid, or that of a subchart is not", filepath.Join(dir, ChartFile))
	}
	return errors.New("Helm cannot load its Chart.yaml, its values or a subchart")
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
		{`^parse error`, "the template cannot be parsed"},
		{`nil pointer evaluating|invalid value; expected`, "it uses a value that is not set"},
	}
)

// templateFault describes why a chart's templates do not render. fileOf gives the file of a template's name.
func templateFault(err error, top *chart.Chart, fileOf func(name string) string) error {
	message, templates := err.Error(), templatesOf(top)
	cause := cmp.Or(reword(message, templateComplaints), "the template fails")
	if match := refusal.FindStringSubmatch(message); match != nil {
		cause = cmp.Or(ownRefusal(match[1], templates), "the chart rejects its values, with required or fail")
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
