package iam

import (
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// Condition is one key under one operator.
type Condition struct {
	Operator, Key string
	Values        []string
}

var unjudgeable = Condition{Operator: value.UnknownText}

// Keys of Request.Context that are not IAM's own spelling. Those of an OIDC token follow its issuer, which may be any.
const (
	subjectKey  = ":sub"
	audienceKey = ":aud"
	// viaServiceKey holds the service alone, without the region and the domain that follow it.
	viaServiceKey = "kms:viaservice"
	// noRequestTags is present for a resource to which the request gives no tag.
	noRequestTags = "aws:requesttag/"
)

var comparisons = map[string]func(wanted, given string) verdict.Verdict{
	"StringEquals": equals, "StringEqualsIgnoreCase": equalsInAnyCase, "StringLike": matches,
	"ArnEquals": matchesARN, "ArnLike": matchesARN, "Bool": equalsInAnyCase,
}

func equalsInAnyCase(a, b string) verdict.Verdict {
	return equals(strings.ToLower(a), strings.ToLower(b))
}

func (c Condition) holds(context map[string]string) verdict.Verdict {
	operator, mayBeAbsent := strings.CutSuffix(c.Operator, "IfExists")
	operator, forAll := strings.CutPrefix(operator, "ForAllValues:")
	operator, forAny := strings.CutPrefix(operator, "ForAnyValue:")
	isNegated := strings.Contains(operator, "Not")
	compare, isKnown := comparisons[strings.Replace(operator, "Not", "", 1)]

	given, isPresent := c.lookUp(context)
	switch {
	case isPresent == verdict.Maybe:
		return verdict.Maybe
	case operator == "Null":
		wanted := map[verdict.Verdict]string{verdict.Yes: "false", verdict.No: "true"}[isPresent]
		return anyOf(c.Values, func(value string) verdict.Verdict { return equalsInAnyCase(value, wanted) })
	case !isKnown:
		return verdict.Maybe
	case isPresent == verdict.No:
		return verdict.Of(mayBeAbsent || forAll || isNegated && !forAny)
	}
	return negatedIf(isNegated, anyOf(c.Values, func(wanted string) verdict.Verdict {
		if strings.EqualFold(c.Key, viaServiceKey) {
			wanted, _, _ = strings.Cut(wanted, ".")
		}
		return compare(wanted, given)
	}))
}

// lookUp returns the request's value for the condition's key, and whether it has one.
func (c Condition) lookUp(context map[string]string) (string, verdict.Verdict) {
	key := strings.ToLower(c.Key)
	for _, claim := range []string{subjectKey, audienceKey} {
		if _, hasToken := context[claim]; hasToken && strings.HasSuffix(key, claim) {
			return context[claim], verdict.Of(beginsWithHost(strings.TrimSuffix(key, claim)))
		}
	}
	if _, hasNone := context[noRequestTags]; hasNone && strings.HasPrefix(key, noRequestTags) {
		return "", verdict.No
	}
	value, isKnown := context[key]
	return value, max(verdict.Of(isKnown), verdict.Maybe)
}

// beginsWithHost tells an issuer's bare address from its URL, or from a piece of its provider's ARN.
// With those, a condition has a key that no request has.
func beginsWithHost(issuer string) bool {
	host, _, hasPath := strings.Cut(issuer, "/")
	return !strings.HasPrefix(host, "arn:") && (!hasPath || isOpen(host) || strings.Contains(host, "."))
}
