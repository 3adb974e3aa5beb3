package iam

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// KeyActions are what the driver's manual asks for on a key that encrypts volumes.
var KeyActions = []string{"kms:CreateGrant", "kms:Decrypt", "kms:GenerateDataKeyWithoutPlaintext"}

// RestoreActions are what EC2 does with a key, in its caller's name, to make a volume from a snapshot under that key.
var RestoreActions = []string{"kms:CreateGrant", "kms:ReEncryptFrom", "kms:ReEncryptTo"}

// Key is a customer managed KMS key.
type Key struct {
	// Name is how a message refers to it.
	Name string
	// ARNs holds each way in which the input may spell its ARN. Aliases holds its id and its aliases.
	ARNs, Aliases []string
	// Policies holds its key policy, and a policy for each of its grants.
	Policies []Policy
	// Region is "" where it is not known.
	Region string
	// IsUnfit is set for any but a symmetric key for encryption, which is the only kind that EBS takes.
	IsUnfit    bool
	IsDisabled bool
}

// AddName records the key's ARN, its id, an alias or an alias's ARN.
func (k *Key) AddName(name string) {
	k.Aliases, k.Region = append(k.Aliases, name), cmp.Or(k.Region, RegionOf(name))
	if fields := fieldsOf(name); fields != nil && strings.HasPrefix(fields[resourceField], "key/") {
		k.ARNs = append(k.ARNs, name)
	}
}

// KeyNamed returns the one key that an ARN, an id, an alias or an alias's ARN surely means in a region, or nil.
func KeyNamed(keys []*Key, reference, region string) *Key {
	region = cmp.Or(RegionOf(reference), region)
	isHere := func(key *Key) bool { return key.isNamedBy(reference) && !differ(key.Region, region) }
	// Each region has aliases of its own, and the replicas of a key share its id.
	if slices.ContainsFunc(keys, isHere) || strings.HasPrefix(withoutWhereabouts(reference), "alias/") {
		return onlyOne(keys, isHere)
	}
	return onlyOne(keys, func(key *Key) bool { return key.isNamedBy(reference) && RegionOf(reference) == "" })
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
	return Policy{Name: "the default key policy", IsDefault: true, Statements: []Statement{{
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
	return Policy{Name: name, Statements: []Statement{statement}, IsDoubtful: isConstrained, IsGrant: true}
}

// KeyUse is what decides whether a role may take an action on a key.
type KeyUse struct {
	Decision
	// Delegates tells whether the key's policy lets the role's own policies count.
	Delegates verdict.Verdict
}

// Use tells whether a role may take an action on the key through EC2: because the key names the role, or because it
// names the role's account and the role's own policies allow it. From another account only a grant is enough alone.
func (k *Key) Use(role *Role, action string) KeyUse {
	request := role.keyRequest(action, k.ARNs)
	isForeign := slices.ContainsFunc(k.ARNs, func(arn string) bool {
		return differ(fieldOf(arn, accountField), fieldOf(role.fullARN(), accountField))
	})
	byKey := func(policy Policy, names func(principal string) verdict.Verdict) Decision {
		request := request
		request.Principal = func(p Principals) verdict.Verdict {
			if p.Except {
				return anyOf(p.AWS, role.isPrincipal) // a role is not spared merely with its account
			}
			return anyOf(p.AWS, names)
		}
		return policy.Decide(request)
	}
	var direct, delegated Decision
	for _, policy := range k.Policies {
		if isForeign && policy.IsDefault {
			continue
		}
		delegated = delegated.Or(byKey(policy, role.isInAccount))
		if isForeign && !policy.IsGrant {
			delegated = delegated.Or(byKey(policy, role.isPrincipal))
		} else {
			direct = direct.Or(byKey(policy, role.isPrincipal))
		}
	}
	decision := role.bounded(direct, request).Or(delegated.And(role.Decide(request)))
	return KeyUse{Decision: decision, Delegates: delegated.Verdict()}
}

func (r *Role) keyRequest(action string, key []string) Request {
	context := r.context(map[string]string{viaServiceKey: "ec2." + r.Region})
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
