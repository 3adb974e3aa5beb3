// Package report prints what the command found, as text, JSON or SARIF.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/cluster"
)

// Result is the outcome for one cluster.
type Result struct {
	Cluster *cluster.Cluster
	check.Report
}

// Run is the outcome for all of the input.
type Run struct {
	Results []Result
	// Skipped lists input that was passed over, and so belongs to no cluster.
	Skipped []cluster.Gap
}

// Has tells whether any finding has this severity.
func (r Run) Has(severity cluster.Level) bool {
	return slices.ContainsFunc(r.Results, func(result Result) bool { return result.Has(severity) })
}

// prefix names a result's cluster where a message could be about another.
func (r Run) prefix(result Result) string {
	if len(r.Results) < 2 || result.Cluster.Name == "" {
		return ""
	}
	return "Cluster " + result.Cluster.Name + ": "
}

// moves tells whether a character can command a terminal or reorder what it shows.
func moves(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) }

// Printable spells out the control characters that input may have brought into a line of text.
func Printable(line string) string {
	var out strings.Builder
	for _, r := range line {
		if moves(r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// writeJSON also escapes the control characters that encoding/json leaves raw.
func writeJSON(w io.Writer, value any) error {
	var encoded, out strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	for _, r := range encoded.String() {
		if r == '\n' || !moves(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}
