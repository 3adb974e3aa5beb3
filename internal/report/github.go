package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// The escapes of GitHub Actions' workflow commands.
var (
	githubMessage  = strings.NewReplacer("%", "%25", "\n", "%0A")
	githubProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

var githubLevels = map[cluster.Level]string{cluster.Error: "error", cluster.Warning: "warning", cluster.Note: "notice"}

// GitHub writes the run as commands of GitHub Actions, which become annotations on a pull request's lines.
func (r Run) GitHub(w io.Writer) error {
	var out strings.Builder
	for _, result := range r.Results {
		for _, f := range result.Findings {
			for _, place := range f.places() {
				// The job's log shows the message alone, so that has the place too.
				annotate(&out, githubLevels[f.Severity], r.githubPlace(place), f.Rule,
					r.prefix(result)+f.Summary, place.String(), f.Detail, "Fix: "+f.Fix)
			}
		}
	}
	if lack, _ := r.lackOfGroups(); lack != "" || r.HasGaps() {
		var p Page
		r.opening(&p, ownLines)
		r.notChecked(&p, ownLines)
		level := "notice"
		if r.Failure == OnGaps {
			level = "error"
		}
		annotate(&out, level, "", "not checked", strings.Split(p.out.String(), "\n")...)
	}
	out.WriteString(Printable(r.summary()) + "\n")
	_, err := io.WriteString(w, out.String())
	return err
}

func annotate(out *strings.Builder, level, place, title string, lines ...string) {
	var message []string
	for _, line := range lines {
		if line != "" {
			message = append(message, Printable(line))
		}
	}
	fmt.Fprintf(out, "::%s %stitle=%s::%s\n",
		level, place, githubProperty.Replace("ebsk8s "+title), githubMessage.Replace(strings.Join(message, "\n")))
}

// githubPlace gives the properties for a place. An annotation without them goes on the job's page.
func (r Run) githubPlace(place cluster.Place) string {
	file, ok := r.InRepository(place.File)
	if !ok {
		return ""
	}
	return fmt.Sprintf("file=%s,line=%d,", githubProperty.Replace(Printable(file)), max(place.Line, 1))
}

// places lists the lines by which a pull request can cause the finding, each once.
func (f Finding) places() []cluster.Place {
	var places []cluster.Place
	seen := map[cluster.Place]bool{}
	if f.SetAt.Line > 0 {
		places = append(places, f.SetAt)
		seen[f.SetAt] = true
	}
	for i, o := range f.Objects {
		// Where objects share the line of the cause, adding a further one brings the finding and leaves that line alone.
		for _, place := range []cluster.Place{f.At[i], o.Place} {
			if line := (cluster.Place{File: place.File, Line: place.Line}); !seen[line] {
				places = append(places, place)
				seen[line] = true
				break
			}
		}
	}
	return places
}
