// Package accept sets aside the findings that a team has decided to live with.
package accept

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// Entry accepts one rule's findings on some objects.
type Entry struct {
	Rule string
	// Object is a name, NAMESPACE/NAME or an address, in which * and ? are wildcards. It is empty for a comment.
	Object string
	Reason string
	// Place is where the entry is written.
	Place cluster.Place

	pattern *regexp.Regexp
	// below is what a comment stands above.
	below Span
}

// Span is what a comment stands above.
type Span struct {
	First, Last int
	// Address is set for a block of Terraform's, whose findings may point at a local value that it uses.
	Address string
}

// The faults of an entry, so that a caller can point at the argument that is to blame.
var (
	ErrNoRule   = errors.New("An ignore needs the id of a rule.")
	ErrNoObject = errors.New(`An ignore needs an object: a name, an address, or "*" for all.`)
	ErrNoReason = errors.New("An ignore needs a reason, so that the next reader can tell whether it still holds.")
)

// NewEntry checks what a user wrote. Any error but the three above is about an unknown rule.
func NewEntry(place cluster.Place, rule, object, reason string) (Entry, error) {
	e := Entry{
		Rule: strings.TrimSpace(rule), Object: strings.TrimSpace(object), Reason: strings.TrimSpace(reason),
		Place: place,
	}
	if err := e.validate(); err != nil {
		return Entry{}, err
	}
	if e.Object == "" {
		return Entry{}, ErrNoObject
	}
	// Brackets stand for themselves, as addresses are full of them.
	wildcards := strings.NewReplacer(`\*`, ".*", `\?`, ".")
	pattern, err := regexp.Compile("(?s)^" + wildcards.Replace(regexp.QuoteMeta(e.Object)) + "$")
	if err != nil {
		return Entry{}, ErrNoObject
	}
	e.pattern = pattern
	return e, nil
}

// NewComment returns the entry for a comment in the file of its place.
func NewComment(place cluster.Place, rule, reason string, below Span) (Entry, error) {
	e := Entry{Rule: rule, Reason: strings.TrimSpace(reason), Place: place, below: below}
	return e, e.validate()
}

func (e Entry) validate() error {
	if e.Rule == "" {
		return ErrNoRule
	}
	if _, err := check.ParseLevel(e.Rule, string(cluster.Off)); err != nil {
		return err
	}
	if e.Reason == "" {
		return ErrNoReason
	}
	return nil
}

// isComment tells whether the entry picks its objects by where it stands.
func (e Entry) isComment() bool { return e.pattern == nil }

// covers tells whether the entry is about an object. The function gives all paths of one file one spelling.
func (e Entry) covers(o cluster.Object, identify func(string) string) bool {
	if !e.isComment() {
		return slices.ContainsFunc(namesOf(o), e.pattern.MatchString)
	}
	own, file := identify(e.Place.File), identify(o.Place.File)
	if own == file && e.below.First <= o.Place.Line && o.Place.Line <= e.below.Last {
		return true
	}
	isWithin := func(outer string) bool { return strings.HasSuffix("."+outer, "."+e.below.Address) }
	isInModule := o.Place.Line > 0 && filepath.Dir(own) == filepath.Dir(file)
	return e.below.Address != "" && isInModule && slices.ContainsFunc(enclosing(o.Place.Address), isWithin)
}

// namesOf lists all that an entry may call an object.
func namesOf(o cluster.Object) []string {
	names := []string{o.Name}
	if o.Namespace != "" {
		names = append(names, o.Namespace+"/"+o.Name)
	}
	return append(names, enclosing(o.Place.Address)...)
}

// addressStep matches one step of an address: a name, or a key in brackets.
var addressStep = regexp.MustCompile(`[^.\[]+|\["(?:[^"\\]|\\.)*"\]|\[[^\]]*\]`)

// enclosing returns an address, and those of the modules and the resource that hold it.
func enclosing(address string) []string {
	var addresses []string
	words := 0
	for _, step := range addressStep.FindAllStringIndex(address, -1) {
		if address[step[0]] != '[' {
			words++
		}
		// Words come in pairs, as in module.eks and aws_eks_node_group.this.
		if words%2 == 0 || step[1] == len(address) {
			addresses = append(addresses, address[:step[1]])
		}
	}
	return addresses
}

// hint says where an entry's rule does fire, among these objects.
func (e Entry) hint(objects []cluster.Object) string {
	var names []string
	for _, o := range objects {
		if e.isComment() {
			names = append(names, cluster.Place{File: o.Place.File, Line: o.Place.Line}.String())
		} else {
			names = append(names, fmt.Sprintf("%q", o.QualifiedName()))
		}
	}
	names = list.Distinct(names)
	switch {
	case len(names) == 0:
		return "The rule finds nothing else either."
	case e.isComment():
		return "A comment goes above the line that its finding names, or above what holds that line. " +
			"The rule fires at " + phrase.And(names) + "."
	}
	return "The rule fires on " + phrase.And(names) + "."
}
