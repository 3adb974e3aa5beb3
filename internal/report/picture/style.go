package picture

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Most programs that draw an SVG know little CSS, and paint black what they do not understand.
// So each element has its light look in attributes, and the style sheet holds only the dark colours.

// colour is for a light page and for a dark one.
type colour struct{ light, dark string }

var (
	pageColour  = colour{"#ffffff", "#0d1117"}
	inkColour   = colour{"#1f2328", "#e6edf3"}
	faintColour = colour{"#59636e", "#9ba6b2"}
	errorColour = colour{"#cf222e", "#ff7b72"}
	blueColour  = colour{"#0b62c4", "#58a6ff"}
)

// look is what a class of elements looks like.
type look struct {
	// painted is fill, stroke or "".
	painted string
	colour  colour
	others  string
}

var looks = map[string]look{
	"map":        {"fill", inkColour, `font-family="Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="12"`},
	"page":       {"fill", pageColour, ""},
	"title":      {others: `font-size="16" font-weight="bold"`},
	"heading":    {others: `font-weight="bold"`},
	"middle":     {others: `text-anchor="middle"`},
	"faint":      {"fill", faintColour, ""},
	"alarm":      {"fill", errorColour, ""},
	"error":      {"fill", errorColour, ""},
	"warning":    {"fill", colour{"#9a6700", "#e3b341"}, ""},
	"note":       {"fill", blueColour, ""},
	"number":     {"fill", pageColour, `font-size="11" font-weight="bold" text-anchor="middle"`},
	"rule":       {"fill", colour{"#d8dee4", "#2a313a"}, ""},
	"nodes":      {"fill", colour{"#e3ecf7", "#1c2b3f"}, ""},
	"spanning":   {"stroke", colour{"#6e8fb8", "#5b7fad"}, `stroke-dasharray="3 2"`},
	"slots":      {others: `fill="none" stroke-width="12"`},
	"system":     {"stroke", faintColour, ""},
	"interfaces": {"stroke", colour{"#b39ddb", "#7d62b8"}, ""},
	"used":       {"stroke", blueColour, ""},
	"free":       {"stroke", colour{"#a5d8b0", "#2b6a3f"}, ""},
	"unsafe":     {"stroke", errorColour, ""},
}

// styled returns the attributes of an element of these classes.
func styled(classes string) string {
	attributes := fmt.Sprintf(`class="%s"`, classes)
	for class := range strings.FieldsSeq(classes) {
		l := looks[class]
		if l.painted != "" {
			attributes += fmt.Sprintf(` %s="%s"`, l.painted, l.colour.light)
		}
		if l.others != "" {
			attributes += " " + l.others
		}
	}
	return attributes
}

func darkStyle() string {
	var sheet strings.Builder
	for _, class := range slices.Sorted(maps.Keys(looks)) {
		if l := looks[class]; l.painted != "" {
			fmt.Fprintf(&sheet, "  .%s { %s: %s; }\n", class, l.painted, l.colour.dark)
		}
	}
	return "@media (prefers-color-scheme: dark) {\n" + sheet.String() + "}\n"
}
