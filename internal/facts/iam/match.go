package iam

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// Unknown text may be followed by a name, and is then the same wherever it stands: i and 12 digits for an id,
// which differs from any other id, or x and 12 digits for any text. A policy variable is unknown text too.
var (
	symbolSyntax = regexp.MustCompile(`(?s)` + value.UnknownText + `(?:[ix][0-9a-f]{12})?|\$\{[^}]*\}|.`)
	idSyntax     = regexp.MustCompile(value.UnknownText + `i[0-9a-f]{12}`)
)

// longestText is that of an ARN. Matching takes time by the product of two lengths, so longer text is not judged.
const longestText = 2048

func isUnknown(text string) bool { return strings.Contains(text, value.UnknownText) }

func isOpen(text string) bool { return isUnknown(text) || strings.Contains(text, "${") }

// matches compares text with a pattern in which * and ? are wildcards.
func matches(pattern, text string) verdict.Verdict { return compare(pattern, text, true) }

func equals(a, b string) verdict.Verdict { return compare(a, b, false) }

func compare(pattern, text string, hasWildcards bool) verdict.Verdict {
	isWild := hasWildcards && strings.ContainsAny(pattern, "*?")
	switch {
	case !isOpen(pattern) && !isOpen(text) && !isWild:
		return verdict.Of(pattern == text)
	case pattern != text && differInIDsAlone(pattern, text):
		return verdict.No
	case max(len(pattern), len(text)) > longestText:
		return verdict.Maybe
	}
	return align(symbolSyntax.FindAllString(pattern, -1), symbolSyntax.FindAllString(text, -1), hasWildcards)
}

func differInIDsAlone(a, b string) bool {
	const anyID = "\x00"
	rest := idSyntax.ReplaceAllString(a, anyID)
	return rest == idSyntax.ReplaceAllString(b, anyID) && !isOpen(rest) && !strings.ContainsAny(rest, "*?")
}

// align finds the surest way to lay a pattern's symbols over those of a text.
func align(pattern, text []string, hasWildcards bool) verdict.Verdict {
	// After each symbol of the pattern, reached[j] tells whether the pattern so far covers the first j of the text.
	reached := make([]verdict.Verdict, len(text)+1)
	reached[0] = verdict.Yes
	for _, p := range pattern {
		isStar := hasWildcards && p == "*"
		next := make([]verdict.Verdict, len(text)+1)
		for j := range reached {
			if j > 0 && isOpen(text[j-1]) {
				reached[j] = max(reached[j], min(reached[j-1], verdict.Maybe)) // the unknown text ends here
			}
			switch {
			case isStar:
				next[j] = max(reached[j], next[max(j-1, 0)])
			case isOpen(p):
				next[j] = min(max(reached[j], next[max(j-1, 0)]), verdict.Maybe)
			case j < len(text) && isOpen(text[j]):
				next[j] = min(reached[j], verdict.Maybe) // the unknown text holds this symbol
			}
			if j > 0 && covers(p, text[j-1], hasWildcards) {
				next[j] = max(next[j], reached[j-1])
			}
		}
		reached = next
	}
	for j, symbol := range text {
		if isOpen(symbol) {
			reached[j+1] = max(reached[j+1], min(reached[j], verdict.Maybe))
		}
	}
	return reached[len(text)]
}

func covers(p, symbol string, hasWildcards bool) bool {
	return p == symbol && p != value.UnknownText || hasWildcards && p == "?" && !isOpen(symbol)
}

// The fields of an ARN.
const (
	partitionField = iota + 1
	_
	regionField
	accountField
	resourceField
	arnFields
)

// fieldsOf returns nil for anything but an ARN. A final * stands for the fields that are left out.
func fieldsOf(arn string) []string {
	if strings.Contains(arn, "${") {
		arn = symbolSyntax.ReplaceAllStringFunc(arn, func(symbol string) string {
			if strings.HasPrefix(symbol, "${") {
				return value.UnknownText // which, unlike a variable, holds no colon
			}
			return symbol
		})
	}
	fields := strings.SplitN(arn, ":", arnFields)
	for len(fields) < arnFields && strings.HasSuffix(arn, "*") {
		fields = append(fields, "*")
	}
	if len(fields) < arnFields || fields[0] != "arn" {
		return nil
	}
	return fields
}

// fieldOf returns "" for a field that is not known, and for anything but an ARN.
func fieldOf(arn string, field int) string {
	if fields := fieldsOf(arn); fields != nil && !isOpen(fields[field]) {
		return fields[field]
	}
	return ""
}

var regionName = regexp.MustCompile(`^[a-z]+(-[a-z]+)+-\d$`)

// RegionOf returns the region in an ARN, or "", also for a placeholder such as REGION.
func RegionOf(arn string) string { return regionName.FindString(fieldOf(arn, regionField)) }

// differ tells whether two regions or accounts are both known, and not the same.
func differ(a, b string) bool { return a != "" && b != "" && a != b }

// matchesARN compares a partition, a region or an account only where both sides know it.
// The input seldom says which the cluster is in, and a policy that is written for it names its own.
func matchesARN(pattern, arn string) verdict.Verdict {
	wanted, given := fieldsOf(pattern), fieldsOf(arn)
	if wanted == nil || given == nil {
		return matches(pattern, arn)
	}
	all := verdict.Yes
	for i := range wanted {
		isWhereabouts := slices.Contains([]int{partitionField, regionField, accountField}, i)
		if !isWhereabouts || !isUnknown(wanted[i]+given[i]) {
			all = min(all, matches(wanted[i], given[i]))
		}
	}
	return all
}

// ARN returns the ARN of a resource whose partition, region and account are not known.
func ARN(service, resource string) string {
	const unknown = value.UnknownText
	return strings.Join([]string{"arn", unknown, service, unknown, unknown, resource}, ":")
}
