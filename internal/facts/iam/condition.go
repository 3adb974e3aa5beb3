package iam

import (
	"cmp"
	"slices"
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
	// viaServiceKey holds the service and, behind a dot, the region if that is known. It has no domain.
	viaServiceKey = "kms:viaservice"
)

// The prefixes of the keys for tags. Where Request.Context has a bare prefix, it has all the tags that there are.
const requestTags = "aws:requesttag/"

var resourceTags = []string{"aws:resourcetag/", "ec2:resourcetag/"}

// accountKeys hold the caller's account.
var accountKeys = []string{"aws:principalaccount", "kms:calleraccount"}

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
		switch key := strings.ToLower(c.Key); {
		case key == viaServiceKey:
			return compareServices(compare, wanted, given)
		case slices.Contains(accountKeys, key) && isUnknown(wanted+given):
			return verdict.Yes // as in an ARN
		}
		return compare(wanted, given)
	}))
}

// withoutWildcards gives a text that a pattern matches, and that it does not equal.
var withoutWildcards = strings.NewReplacer("*", "x", "?", "x")

// compareServices compares names such as ec2.us-east-1.amazonaws.com. A region that is not known is the wanted one.
func compareServices(compare func(wanted, given string) verdict.Verdict, wanted, given string) verdict.Verdict {
	service, rest, _ := strings.Cut(wanted, ".")
	region, _, _ := strings.Cut(rest, ".")
	givenService, givenRegion, _ := strings.Cut(given, ".")
	if region == "" || region == "amazonaws" && strings.HasSuffix(service, "*") || isOpen(region) {
		return compare(service, givenService)
	}
	return min(compare(service, givenService), compare(region, cmp.Or(givenRegion, withoutWildcards.Replace(region))),
		verdict.Of(region != "amazonaws"))
}

// lookUp returns the request's value for the condition's key, and whether it has one.
func (c Condition) lookUp(context map[string]string) (string, verdict.Verdict) {
	key := strings.ToLower(c.Key)
	for _, claim := range []string{subjectKey, audienceKey} {
		if _, hasToken := context[claim]; hasToken && strings.HasSuffix(key, claim) {
			return context[claim], verdict.Of(beginsWithHost(strings.TrimSuffix(key, claim)))
		}
	}
	value, isKnown := context[key]
	prefix, _, _ := strings.Cut(key, "/")
	if _, hasAllTags := context[prefix+"/"]; hasAllTags && !isOpen(key) {
		return value, verdict.Of(isKnown)
	}
	return value, max(verdict.Of(isKnown), verdict.Maybe)
}

// beginsWithHost tells an issuer's bare address from its URL, or from a piece of its provider's ARN.
// With those, a condition has a key that no request has.
func beginsWithHost(issuer string) bool {
	host, _, hasPath := strings.Cut(issuer, "/")
	return !strings.HasPrefix(host, "arn:") && (!hasPath || isOpen(host) || strings.Contains(host, "."))
}
