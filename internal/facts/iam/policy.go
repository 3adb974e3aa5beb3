// Package iam judges what IAM policies, trust policies and key policies allow.
//
// Any text may be unknown in part. What depends on such a part, or on a condition that a request does not resolve,
// is answered with maybe.
package iam

import (
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// Policy is a policy document of any kind. The zero value allows nothing.
type Policy struct {
	// Name is how a message refers to it.
	Name       string
	Statements []Statement
	// IsUnread is set when there are, or may be, further statements. They are taken to deny nothing.
	IsUnread bool
	// IsDoubtful is set when the policy may not apply at all.
	IsDoubtful bool
	// IsGrant and IsDefault mark a key's grant and its default policy, which differ toward other accounts.
	IsGrant, IsDefault bool
}

// Unread returns a policy of which only the name is known.
func Unread(name string) Policy { return Policy{Name: name, IsUnread: true} }

// Statement is one statement of a policy.
type Statement struct {
	Denies             verdict.Verdict
	Actions, Resources Patterns
	Principals         Principals
	Conditions         []Condition
}

// Patterns is an element such as Action or, with Except, NotAction. An absent element matches everything.
type Patterns struct {
	Texts  []string
	Except bool
}

// Principals is the element Principal or, with Except, NotPrincipal. An identity's own policy has neither.
type Principals struct {
	IsSet, Except           bool
	AWS, Service, Federated []string
}

// Request is one call to AWS.
type Request struct {
	Action string
	// Resource holds each way in which a policy may spell the resource's ARN.
	Resource []string
	// Principal tells whether a statement's principals name the caller.
	Principal func(Principals) verdict.Verdict
	// Context holds the condition keys that are known to be present, in lower case.
	Context map[string]string
}

// Decision is what some policies say of a request.
type Decision struct {
	Allows, Denies verdict.Verdict
	// Unread and Unjudged name the policies that leave it open: by not being known, or by what they say.
	Unread, Unjudged []string
}

// Verdict tells whether the request succeeds. A Deny wins over any Allow.
func (d Decision) Verdict() verdict.Verdict { return min(d.Allows, d.Denies.Not()) }

// Or joins decisions of which either may allow the request.
func (d Decision) Or(other Decision) Decision { return d.joined(other, max(d.Allows, other.Allows)) }

// And joins decisions of which both must allow the request.
func (d Decision) And(other Decision) Decision { return d.joined(other, min(d.Allows, other.Allows)) }

func (d Decision) joined(other Decision, allows verdict.Verdict) Decision {
	joined := Decision{Allows: allows, Denies: max(d.Denies, other.Denies)}
	for _, part := range []Decision{d, other} {
		if part.Denies == verdict.Maybe || part.Allows == verdict.Maybe && allows == verdict.Maybe {
			joined.Unread = append(joined.Unread, part.Unread...)
			joined.Unjudged = append(joined.Unjudged, part.Unjudged...)
		}
	}
	return joined
}

// Decide applies the policy to a request.
func (p Policy) Decide(request Request) Decision {
	var d Decision
	for _, statement := range p.Statements {
		applies := statement.appliesTo(request)
		if p.IsDoubtful {
			applies = min(applies, verdict.Maybe)
		}
		d.Allows = max(d.Allows, min(applies, statement.Denies.Not()))
		d.Denies = max(d.Denies, min(applies, statement.Denies))
	}
	switch {
	case p.IsUnread && d.Allows != verdict.Yes:
		d.Allows = verdict.Maybe
		d.Unread = []string{p.Name}
	case d.Allows == verdict.Maybe || d.Denies == verdict.Maybe:
		d.Unjudged = []string{p.Name}
	}
	return d
}

func (s Statement) appliesTo(request Request) verdict.Verdict {
	applies := s.Actions.match(func(pattern string) verdict.Verdict {
		return matches(strings.ToLower(pattern), strings.ToLower(request.Action))
	})
	if applies == verdict.No {
		return applies
	}
	applies = min(applies, s.Resources.match(func(pattern string) verdict.Verdict {
		return namedBy(request.Resource, pattern)
	}))
	if s.Principals.IsSet && request.Principal != nil {
		applies = min(applies, negatedIf(s.Principals.Except, request.Principal(s.Principals)))
	}
	for _, condition := range s.Conditions {
		applies = min(applies, condition.holds(request.Context))
	}
	return applies
}

func (p Patterns) match(matches func(pattern string) verdict.Verdict) verdict.Verdict {
	if p.Texts == nil {
		return verdict.Yes
	}
	return negatedIf(p.Except, anyOf(p.Texts, matches))
}

func anyOf(texts []string, test func(string) verdict.Verdict) verdict.Verdict {
	best := verdict.No
	for _, text := range texts {
		best = max(best, test(text))
	}
	return best
}

func negatedIf(negates bool, v verdict.Verdict) verdict.Verdict {
	if negates {
		return v.Not()
	}
	return v
}
