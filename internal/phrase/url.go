package phrase

import (
	"regexp"
	"slices"
	"strings"
)

var (
	scheme = regexp.MustCompile(`^(?i:[a-z0-9]+::)?(?i:[a-z][a-z0-9+.-]*://)?`)
	// revision matches the parameters that say which version is meant. Any other may be a token or a signature.
	revision = regexp.MustCompile(`^(ref|version)=[\w./+-]*$`)
)

// URL returns a URL, or a source address as Git, Helm, kustomize or Terraform take it, as it may be printed:
// without its user, password and fragment, and with nothing of its query but the revision.
//
// It parses by hand, since an address with a password that was not escaped is no valid URL, and is printed too.
func URL(address string) string {
	prefix := scheme.FindString(address)
	rest := address[len(prefix):]
	first, _, _ := strings.Cut(rest, "/")
	named, _, _ := strings.Cut(rest, "@sha256:")
	if at := strings.LastIndex(named, "@"); at >= 0 && strings.ContainsAny(first, ":@") && rest[:at] != "git" {
		if strings.ContainsAny(rest[:at], "?#") {
			return prefix + "..." // either a password holds a ?, or a query holds an @
		}
		rest = rest[at+1:]
	}
	rest, _, _ = strings.Cut(rest, "#")
	rest, query, _ := strings.Cut(rest, "?")
	kept := slices.DeleteFunc(strings.Split(query, "&"), func(pair string) bool { return !revision.MatchString(pair) })
	return prefix + strings.TrimSuffix(rest+"?"+strings.Join(kept, "&"), "?")
}

var fileName = regexp.MustCompile(`^[^\n=?]{1,250}\.[a-z]{1,10}[0-9]?$`)

// NamesFile tells whether a text that was given for a path ends as the name of a file does.
// Any other may be a file's content, put there by mistake, and is not to be printed.
func NamesFile(text string) bool { return fileName.MatchString(text) && URL(text) == text }
