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
	Plain = ""
	Bold  = "1"
	Faint = "2"
)

// LevelColours paints findings.
var LevelColours = map[cluster.Level]string{cluster.Error: "1;31", cluster.Warning: "1;33", cluster.Note: "1;36"}

// Page builds text for people. All text passes through Printable, and is painted after that.
type Page struct {
	Style
	out strings.Builder
}

// Paint returns text in a colour, if the terminal has colours.
func (p *Page) Paint(colour, text string) string {
	if !p.Colour || colour == Plain || text == "" {
		return text
	}
	return "\x1b[" + colour + "m" + text + "\x1b[0m"
}

// Line writes text that is printable already, and is not to be wrapped.
func (p *Page) Line(text string) { p.out.WriteString(asLineStart(text) + "\n") }

// Blank writes an empty line, unless it would be the first.
func (p *Page) Blank() {
	if p.out.Len() > 0 {
		p.out.WriteString("\n")
	}
}

// Paragraph writes a painted label and text, wrapped under the text's first character.
func (p *Page) Paragraph(label, labelColour, text, textColour string) {
	indent := utf8.RuneCountInString(label)
	lead := p.Paint(labelColour, label)
	for _, line := range Wrap(Printable(text), p.Width-indent) {
		p.out.WriteString(lead + p.Paint(textColour, asLineStart(line)) + "\n")
		lead = strings.Repeat(" ", indent)
	}
}

// Print hands the page to its reader.
func (p *Page) Print(w io.Writer) error {
	_, err := io.WriteString(w, p.out.String())
	return err
}

// words keeps what is quoted for a shell whole, since a break in it would change a pasted command.
var words = regexp.MustCompile(`'[^']*'(?:\\''[^']*')*\S*|\S+`)

// Wrap breaks text into lines. A width of 0 leaves it whole.
func Wrap(text string, width int) []string {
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
