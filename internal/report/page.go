package report

import (
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// Style says what the reader's terminal can do. The zero value suits a pipe.
type Style struct {
	Colour bool
	// Width is where lines are wrapped. With 0 they are not.
	Width int
}

// Parameters of the terminal's "select graphic rendition" sequence.
const (
	plain = ""
	bold  = "1"
	faint = "2"
)

var levelColours = map[cluster.Level]string{cluster.Error: "1;31", cluster.Warning: "1;33", cluster.Note: "1;36"}

// page builds text for people. All text passes through Printable, and is painted after that.
type page struct {
	Style
	out strings.Builder
}

func (p *page) paint(colour, text string) string {
	if !p.Colour || colour == plain || text == "" {
		return text
	}
	return "\x1b[" + colour + "m" + text + "\x1b[0m"
}

func (p *page) blank() {
	if p.out.Len() > 0 {
		p.out.WriteString("\n")
	}
}

// paragraph writes a painted label and text, wrapped under the text's first character.
func (p *page) paragraph(label, labelColour, text, textColour string) {
	indent := utf8.RuneCountInString(label)
	lead := p.paint(labelColour, label)
	for _, line := range wrap(Printable(text), p.Width-indent) {
		p.out.WriteString(lead + p.paint(textColour, asLineStart(line)) + "\n")
		lead = strings.Repeat(" ", indent)
	}
}

func (p *page) writeTo(w io.Writer) error {
	_, err := io.WriteString(w, p.out.String())
	return err
}

// words keeps what is quoted for a shell whole, since a break in it would change a pasted command.
var words = regexp.MustCompile(`'[^']*'(?:\\''[^']*')*\S*|\S+`)

func wrap(text string, width int) []string {
	if width <= 0 {
		return []string{text}
	}
	lines := []string{""}
	for _, word := range words.FindAllString(text, -1) {
		switch last := &lines[len(lines)-1]; {
		case *last == "":
			*last = word
		case utf8.RuneCountInString(*last+word) < width:
			*last += " " + word
		default:
			lines = append(lines, word)
		}
	}
	return lines
}
