// Package phrase builds the parts of sentences that every message needs.
package phrase

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agext/levenshtein"
)

// And joins items as "a, b and c". A long list ends in "and 12 more".
func And(items []string) string { return andMore(items, 6) }

// Some is And where there is less room.
func Some(items []string) string { return andMore(items, 3) }

// Many is And for names that the reader searches for their own.
func Many(items []string) string { return andMore(items, 12) }

// andMore names so many items before it counts the rest.
func andMore(items []string, listed int) string {
	if len(items) > listed+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:listed], ", "), len(items)-listed)
	}
	return join(items, " and ")
}

// Or joins all items as "a, b or c".
func Or[S ~string](items []S) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = string(item)
	}
	return join(words, " or ")
}

func join(items []string, last string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + last + items[len(items)-1]
}

// Quoted puts each item in double quotes.
func Quoted(items []string) []string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = strconv.Quote(item)
	}
	return quoted
}

// Capitalized begins a text, which is not empty, with a capital.
func Capitalized(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

// Sentence ends a message as a sentence.
func Sentence(message string) string {
	message = strings.TrimSpace(message)
	if strings.HasSuffix(message, ".") || strings.HasSuffix(message, "?") {
		return message
	}
	return message + "."
}

// Count gives "1 volume" or "2 volumes".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %s", n, Plural(noun))
}

// Plural gives the plural of a regular noun.
func Plural(noun string) string {
	if strings.HasSuffix(noun, "s") {
		return noun + "es"
	}
	return noun + "s"
}

// PluralVerb fits a predicate such as "has no effect" to several subjects.
func PluralVerb(predicate string) string {
	verb, rest, _ := strings.Cut(predicate, " ")
	irregular := map[string]string{"is": "are", "has": "have"}
	return cmp.Or(irregular[verb], strings.TrimSuffix(verb, "s")) + " " + rest
}

// DidYouMean gives " Did you mean a or b?", or nothing when no name is close.
func DidYouMean(typed string, names []string) string {
	const most = 3
	near := Near(typed, names)
	if len(near) == 0 {
		return ""
	}
	return " Did you mean " + Or(near[:min(most, len(near))]) + "?"
}

// Near returns the names that may have been meant, the nearest first.
func Near(typed string, names []string) []string {
	const longestName = 100
	if len(typed) > longestName {
		return nil
	}
	distances := map[string]int{}
	var near []string
	for _, name := range names {
		distance := levenshtein.Distance(strings.ToLower(typed), strings.ToLower(name), nil)
		if distance <= max(2, len(typed)/3) {
			distances[name] = distance
			near = append(near, name)
		}
	}
	slices.SortFunc(near, func(a, b string) int {
		return cmp.Or(cmp.Compare(distances[a], distances[b]), cmp.Compare(a, b))
	})
	return near
}
