package resource

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// StandIn is a kind of word that takes the place of unknown text, within text that is otherwise known.
// It lets an id lead to its resource, and keeps a document readable that has an ARN in it.
//
// In a Value a stand-in begins with cluster.UnknownText. While source is evaluated it begins with plain letters,
// which pass through JSON and YAML unchanged.
type StandIn string

// The kinds of stand-in.
const (
	// ForID stands for one word that AWS chooses: it is not empty, and differs from any other id.
	ForID StandIn = "i"
	// ForAnything stands for any text, or for a list or map within a document.
	ForAnything StandIn = "x"
)

const plainPrefix = "ebsk8sunknown"

// NewestVersion stands for the version that data.aws_eks_addon_version gives, which is as good as none.
var NewestVersion = Marked(ForID.Named("the newest version"))

var standInSyntax = regexp.MustCompile(`(?:` + plainPrefix + `|` + cluster.UnknownText + `)(?:([ix])([0-9a-f]{12}))?`)

// Named returns the stand-in in plain letters. The same name gives the same one.
func (s StandIn) Named(name string) string {
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s%s%x", plainPrefix, s, sum[:6])
}

// In tells whether a text, in either spelling, holds a stand-in of this kind.
func (s StandIn) In(text string) bool {
	return strings.Contains(text, plainPrefix+string(s)) || strings.Contains(text, cluster.UnknownText+string(s))
}

// Is tells whether a text in plain letters is one stand-in of this kind, and no more.
func (s StandIn) Is(text string) bool {
	return strings.HasPrefix(text, plainPrefix+string(s)) && WithoutStandIns(text) == "" &&
		strings.Count(text, plainPrefix) == 1
}

// HasStandIn tells whether a text in plain letters holds a stand-in.
func HasStandIn(text string) bool { return strings.Contains(text, plainPrefix) }

// WithoutStandIns returns the known parts of a text.
func WithoutStandIns(text string) string { return standInSyntax.ReplaceAllString(text, "") }

// Marked respells the stand-ins of a text as they stand in a Value.
func Marked(text string) string { return strings.ReplaceAll(text, plainPrefix, cluster.UnknownText) }

// MarkTree is Marked for a parsed document. It tells whether all keys are known.
func MarkTree(node *value.Node) bool {
	node.Text = Marked(node.Text)
	keysKnown := true
	for _, item := range node.Items {
		keysKnown = MarkTree(item) && keysKnown
	}
	for i, field := range node.Fields {
		node.Fields[i].Key = Marked(field.Key)
		keysKnown = MarkTree(field.Value) && !ForAnything.In(field.Key) && keysKnown
	}
	return keysKnown
}

// Unmarked respells the stand-ins of a text in plain letters.
func Unmarked(text string) string { return strings.ReplaceAll(text, cluster.UnknownText, plainPrefix) }

// Printable shortens each stand-in to a few characters that tell it from the others, as in db-<unknown 3fa1>.
func Printable(text string) string {
	return standInSyntax.ReplaceAllStringFunc(text, func(standIn string) string {
		digits := standInSyntax.FindStringSubmatch(standIn)[2]
		return cluster.Placeholder(fmt.Sprintf("%.4s", digits))
	})
}

// SplitAtStandIns returns the known text before, between and after the stand-ins.
func SplitAtStandIns(text string) []string { return standInSyntax.Split(text, -1) }

// KeepsStandIns tells whether an edit of a text left all its stand-ins whole.
func KeepsStandIns(before, after string) bool {
	isLost := func(standIn string) bool { return !strings.Contains(after, standIn) }
	return !HasStandIn(before) || !slices.ContainsFunc(standInSyntax.FindAllString(before, -1), isLost)
}

// DecodeBase64 decodes text that is known, or that source encoded with stand-ins in it and then marked with one more.
func DecodeBase64(text string) (string, bool) {
	encoded := WithoutStandIns(text)
	if encoded != text && Unmarked(text) != encoded+ForAnything.Named(encoded) {
		return "", false
	}
	decoded, err := base64.StdEncoding.DecodeString(encoded)
	return string(decoded), err == nil
}
