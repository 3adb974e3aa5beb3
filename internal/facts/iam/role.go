package iam

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// Role is an IAM role.
type Role struct {
	// Name is how a message refers to it.
	Name string
	// ARNs holds each way in which the input may spell its ARN.
	ARNs     []string
	Trust    Policy
	Policies []Policy
	// Boundary is its permissions boundary, where that is known.
	Boundary *Policy
	// Region is where it acts, or "".
	Region string
}

// In returns the role as it acts in a region, which may be "". A nil role stays nil.
func (r *Role) In(region string) *Role {
	if r == nil {
		return nil
	}
	acting := *r
	acting.Region = region
	return &acting
}

// IsNamedBy tells whether an ARN is surely the role's.
func (r *Role) IsNamedBy(arn string) bool { return namedBy(r.ARNs, arn) == verdict.Yes }

// RoleNamed returns the one role that an ARN surely means, or nil.
func RoleNamed(roles []*Role, arn string) *Role {
	return onlyOne(roles, func(role *Role) bool { return role.IsNamedBy(arn) })
}

// onlyOne returns nil also where several have the name, as for several environments.
func onlyOne[T any](all []*T, isNamed func(*T) bool) *T {
	var found *T
	for _, one := range all {
		switch {
		case !isNamed(one):
		case found != nil && found != one:
			return nil
		default:
			found = one
		}
	}
	return found
}

// namedBy compares an ARN or a pattern with the spellings of one resource's ARN.
func namedBy(spellings []string, pattern string) verdict.Verdict {
	if len(spellings) == 0 {
		return max(verdict.Of(pattern == "*"), verdict.Maybe)
	}
	least := verdict.Maybe
	for _, spelling := range spellings {
		answer := matchesARN(pattern, spelling)
		if answer == verdict.Yes {
			return answer
		}
		least = min(least, answer)
	}
	return least
}

// Decide applies the role's own policies to a request.
func (r *Role) Decide(request Request) Decision {
	var d Decision
	for _, policy := range r.Policies {
		d = d.Or(policy.Decide(request))
	}
	return r.bounded(d, request)
}

func (r *Role) bounded(d Decision, request Request) Decision {
	if r.Boundary == nil {
		return d
	}
	return d.And(r.Boundary.Decide(request))
}

// ServiceAccount is a Kubernetes service account.
type ServiceAccount struct{ Namespace, Name string }

// Subject is how an OIDC token names the account.
func (a ServiceAccount) Subject() string {
	return "system:serviceaccount:" + a.Namespace + ":" + a.Name
}

// PodIdentityService is the principal that assumes a role for EKS Pod Identity.
const PodIdentityService = "pods.eks.amazonaws.com"

// TrustsWebIdentity tells whether the account's OIDC token is let in. Which cluster issued it is not compared.
func (r *Role) TrustsWebIdentity(account ServiceAccount) Decision {
	return r.Trust.Decide(Request{
		Action:  "sts:AssumeRoleWithWebIdentity",
		Context: map[string]string{subjectKey: account.Subject(), audienceKey: "sts.amazonaws.com"},
		Principal: func(p Principals) verdict.Verdict {
			return verdict.Of(len(p.Federated) > 0 || slices.Contains(p.AWS, "*"))
		},
	})
}

var issuerRegion = regexp.MustCompile(`oidc-provider/oidc\.eks\.([a-z0-9-]+)\.amazonaws\.com`)

// TrustsOnlyOtherRegions tells whether every OIDC provider that the role trusts is of a cluster in another region.
func (r *Role) TrustsOnlyOtherRegions(region string) bool {
	var providers []string
	for _, statement := range r.Trust.Statements {
		if statement.Principals.Except || slices.Contains(statement.Principals.AWS, "*") {
			return false
		}
		providers = append(providers, statement.Principals.Federated...)
	}
	mayBeHere := func(provider string) bool {
		match := issuerRegion.FindStringSubmatch(provider)
		return match == nil || match[1] == region
	}
	return region != "" && !r.Trust.IsUnread && len(providers) > 0 && !slices.ContainsFunc(providers, mayBeHere)
}

// TrustsPodIdentity tells whether EKS may assume the role for the account.
func (r *Role) TrustsPodIdentity(account ServiceAccount, tagsSession bool) Decision {
	request := Request{
		Action: "sts:AssumeRole",
		Principal: func(p Principals) verdict.Verdict {
			return max(verdict.Of(slices.Contains(p.AWS, "*")), anyOf(p.Service, isPodIdentity))
		},
	}
	if !tagsSession {
		return r.Trust.Decide(request)
	}
	request.Context = map[string]string{
		"aws:requesttag/kubernetes-namespace":       account.Namespace,
		"aws:requesttag/kubernetes-service-account": account.Name,
	}
	assumes := r.Trust.Decide(request)
	request.Action = "sts:TagSession"
	return assumes.And(r.Trust.Decide(request))
}

func isPodIdentity(service string) verdict.Verdict {
	// Modules end the name with the partition's domain, which source does not know.
	name, domain, _ := strings.Cut(service, value.UnknownText)
	if name == "pods.eks." && !strings.Contains(domain, ".") {
		return verdict.Yes
	}
	return matches(service, PodIdentityService)
}
