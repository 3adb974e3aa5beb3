package iam

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// KeyActions are what the driver's manual asks for on a key that encrypts volumes.
var KeyActions = []string{"kms:CreateGrant", "kms:Decrypt", "kms:GenerateDataKeyWithoutPlaintext"}

// Key is a customer managed KMS key.
type Key struct {
	// Name is how a message refers to it.
	Name string
	// ARNs holds each way in which the input may spell its ARN. Aliases holds its id and its aliases.
	ARNs, Aliases []string
	// Policies holds its key policy, and a policy for each of its grants.
	Policies   []Policy
	IsDisabled bool
}

// AddName records the key's ARN, its id, an alias or an alias's ARN.
func (k *Key) AddName(name string) {
	k.Aliases = append(k.Aliases, name)
	if fields := fieldsOf(name); fields != nil && strings.HasPrefix(fields[resourceField], "key/") {
		k.ARNs = append(k.ARNs, name)
	}
}

// KeyNamed returns the one key that an ARN, an id, an alias or an alias's ARN surely means, or nil.
func KeyNamed(keys []*Key, reference string) *Key {
	return onlyOne(keys, func(key *Key) bool { return key.isNamedBy(reference) })
}

func (k *Key) isNamedBy(reference string) bool {
	isAlias := func(alias string) bool {
		return equals(withoutWhereabouts(alias), withoutWhereabouts(reference)) == verdict.Yes
	}
	return namedBy(k.ARNs, reference) == verdict.Yes || slices.ContainsFunc(k.Aliases, isAlias)
}

// IsAWSManaged tells whether a reference is to a key of AWS's own, which all in the account may use through EC2.
func IsAWSManaged(reference string) bool {
	return strings.HasPrefix(withoutWhereabouts(reference), "alias/aws/")
}

func withoutWhereabouts(reference string) string {
	if fields := fieldsOf(reference); fields != nil {
		return strings.TrimPrefix(fields[resourceField], "key/")
	}
	return reference
}

// DefaultKeyPolicy returns the policy of a key that is made without one. It leaves all to the account's IAM policies.
func DefaultKeyPolicy() Policy {
	return Policy{Name: "the default key policy", Statements: []Statement{{
		Actions:    Patterns{Texts: []string{"kms:*"}},
		Principals: Principals{IsSet: true, AWS: []string{ARN("iam", "root")}},
	}}}
}

// Grant returns a policy that allows what a grant does. Constraints on the encryption context are not judged.
func Grant(name, grantee string, operations []string, isConstrained bool) Policy {
	statement := Statement{
		Actions:    Patterns{Texts: []string{}},
		Principals: Principals{IsSet: true, AWS: []string{grantee}},
	}
	for _, operation := range operations {
		statement.Actions.Texts = append(statement.Actions.Texts, "kms:"+operation)
	}
	return Policy{Name: name, Statements: []Statement{statement}, IsDoubtful: isConstrained}
}

// KeyUse is what decides whether a role may take an action on a key.
type KeyUse struct {
	Decision
	// Delegates tells whether the key's policy lets the role's own policies count.
	Delegates verdict.Verdict
}

// Use tells whether a role may take one of the KeyActions through EC2: because the key names the role,
// or because it names the role's account and the role's own policies allow it.
func (k *Key) Use(role *Role, action string) KeyUse {
	request := keyRequest(action, k.ARNs)
	byKey := func(names func(principal string) verdict.Verdict) Decision {
		request := request
		request.Principal = func(p Principals) verdict.Verdict {
			if p.Except {
				return anyOf(p.AWS, role.isPrincipal) // a role is not spared merely with its account
			}
			return anyOf(p.AWS, names)
		}
		var d Decision
		for _, policy := range k.Policies {
			d = d.Or(policy.Decide(request))
		}
		return d
	}
	if arn := role.fullARN(); arn != "" {
		request.Context["aws:principalarn"] = arn
	}
	direct, delegated := role.bounded(byKey(role.isPrincipal), request), byKey(role.isInAccount)
	return KeyUse{Decision: direct.Or(delegated.And(role.Decide(request))), Delegates: delegated.Verdict()}
}

func keyRequest(action string, key []string) Request {
	context := map[string]string{viaServiceKey: "ec2"}
	if action == "kms:CreateGrant" {
		context["kms:grantisforawsresource"] = "true"
	}
	return Request{Action: action, Resource: key, Context: context}
}

func (r *Role) isPrincipal(principal string) verdict.Verdict {
	fields := fieldsOf(principal)
	if accountID.MatchString(principal) || fields != nil && fields[resourceField] == "root" {
		return verdict.No
	}
	return namedBy(r.ARNs, principal)
}

var accountID = regexp.MustCompile(`^\d{12}$`)

func (r *Role) isInAccount(principal string) verdict.Verdict {
	root := ARN("iam", "root")
	if fields := fieldsOf(r.fullARN()); fields != nil {
		root = strings.Join(append(fields[:resourceField], "root"), ":")
	}
	if accountID.MatchString(principal) {
		principal = "arn:" + value.UnknownText + ":iam::" + principal + ":root"
	}
	return matchesARN(principal, root)
}

// fullARN returns the first spelling that has the fields of an ARN, or "".
func (r *Role) fullARN() string {
	for _, arn := range r.ARNs {
		if fieldsOf(arn) != nil {
			return arn
		}
	}
	return ""
}
