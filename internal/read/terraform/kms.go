package terraform

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/iam"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

const (
	kmsAlias     = "aws_kms_alias"
	keyParameter = "kmsKeyId"
)

var keyTypes = []string{"aws_kms_key", "aws_kms_external_key", "aws_kms_replica_key", "aws_kms_replica_external_key"}

// fitKey gives the defaults that make a key a symmetric one for encryption.
var fitKey = map[string]string{
	"customer_master_key_spec": "SYMMETRIC_DEFAULT", "key_spec": "SYMMETRIC_DEFAULT", "key_usage": "ENCRYPT_DECRYPT",
}

// keyring holds the keys that the input makes, in their order.
type keyring struct {
	keys       []*iam.Key
	byResource map[*resource.Resource]*iam.Key
}

func (in *reader) readKeys() cluster.Access {
	ring := &keyring{byResource: map[*resource.Resource]*iam.Key{}}
	for _, r := range in.Managed(keyTypes...) {
		ring.byResource[r] = readKey(r)
		ring.keys = append(ring.keys, ring.byResource[r])
	}
	for _, r := range in.Managed(kmsAlias) {
		if key := ring.named(r, "target_key_id"); key != nil {
			key.Aliases = append(key.Aliases, identities(r, "name", "arn")...)
			key.ARNs = append(key.ARNs, identities(r, "target_key_arn")...)
			ring.byResource[r] = key
		}
	}
	for _, r := range in.Managed("aws_kms_key_policy") {
		replace := func(key *iam.Key, policy iam.Policy) { key.Policies[0] = policy }
		ring.give(r, policyIn(r.Address, r.At("policy")), replace)
	}
	for _, r := range in.Managed("aws_kms_grant") {
		grantee := in.roleARN(r, r.At("grantee_principal"), "grantee_principal")
		operations := list.Map(r.At("operations").Items(), resource.Value.Text)
		ring.give(r, iam.Grant(r.Address, grantee, operations, len(r.At("constraints").Items()) > 0), addPolicy)
	}
	in.traceKeysOfClasses(ring)

	access := cluster.Access{Keys: ring.keys}
	for _, r := range in.Managed("aws_ebs_default_kms_key") {
		defaults := cluster.VolumeDefaults{Region: regionOf(r), Key: r.At("key_arn").PartialText()}
		if key := ring.named(r, "key_arn"); key != nil {
			defaults.Key = key.ARNs[0]
		}
		access.Defaults = append(access.Defaults, defaults)
	}
	for _, r := range in.Managed("aws_ebs_encryption_by_default") {
		defaults := cluster.VolumeDefaults{Region: regionOf(r), EncryptsAll: r.At("enabled").Text() != "false"}
		access.Defaults = append(access.Defaults, defaults)
	}
	return access
}

// regionOf returns that of a resource of the AWS provider, or "". Before the provider's v6, a plan has it in none.
func regionOf(r *resource.Resource) string {
	if own := r.At("region"); !own.IsNull() {
		return own.KnownText()
	}
	if provider := providerOf(r); provider != nil {
		return provider.At("region").KnownText()
	}
	return ""
}

func readKey(r *resource.Resource) *iam.Key {
	key := &iam.Key{
		Name: r.Address, Policies: []iam.Policy{iam.DefaultKeyPolicy()},
		ARNs: identities(r, "arn"), Aliases: identities(r, "id", "key_id"),
		IsDisabled: r.At("is_enabled").Text() == "false" || r.At("enabled").Text() == "false",
		Region:     cmp.Or(iam.RegionOf(r.At("arn").PartialText()), regionOf(r)),
	}
	for argument, fit := range fitKey {
		key.IsUnfit = key.IsUnfit || cmp.Or(r.At(argument).KnownText(), fit) != fit
	}
	if !strings.HasPrefix(r.At("arn").PartialText(), "arn:") {
		key.ARNs = append(key.ARNs, iam.ARN("kms", "key/"+cmp.Or(r.At("key_id").Identity(), standInFor(r))))
	}
	if !r.LeftToProvider("policy") && r.At("policy").Text() != "" {
		key.Policies[0] = policyIn("the policy of "+r.Address, r.At("policy"))
	}
	return key
}

func identities(r *resource.Resource, attributes ...string) []string {
	all := list.Map(attributes, func(attribute string) string { return r.At(attribute).Identity() })
	return slices.DeleteFunc(all, func(identity string) bool { return identity == "" })
}

// named returns the key that an argument means, or nil.
func (ring *keyring) named(from *resource.Resource, argument string) *iam.Key {
	if reference := from.At(argument).Identity(); reference != "" {
		return iam.KeyNamed(ring.keys, reference, regionOf(from))
	}
	trail := from.Config.Trace([]string{argument}, append([]string{kmsAlias}, keyTypes...)...)
	if trail.Opaque || len(trail.Found) != 1 {
		return nil
	}
	return ring.byResource[trail.Found[0]]
}

// give applies a policy to the key in a resource's key_id. Where that may be any key, each gets it as a doubtful one.
func (ring *keyring) give(from *resource.Resource, policy iam.Policy, apply func(*iam.Key, iam.Policy)) {
	key := ring.named(from, "key_id")
	if key != nil && !from.IsDoubtful {
		apply(key, policy)
		return
	}
	policy.IsDoubtful = true
	for _, other := range ring.keys {
		if other == key || key == nil && from.At("key_id").IsHidden() {
			addPolicy(other, policy)
		}
	}
}

func addPolicy(key *iam.Key, policy iam.Policy) { key.Policies = append(key.Policies, policy) }

// traceKeysOfClasses names the key of a class whose parameters a plan hides, since that key is yet to be made.
func (in *reader) traceKeysOfClasses(ring *keyring) {
	for _, r := range in.Managed("kubernetes_storage_class", "kubernetes_storage_class_v1") {
		if reference := r.At("parameters", keyParameter); !reference.IsUnknown() || reference.Identity() != "" {
			continue
		}
		key := ring.named(r, "parameters")
		classes := in.partOf(r).Classes
		at := slices.IndexFunc(classes, func(class cluster.Class) bool { return class.Place.Address == r.Address })
		if at >= 0 && key != nil {
			parameters := map[string]string{}
			maps.Copy(parameters, classes[at].Parameters)
			parameters[keyParameter] = key.ARNs[0]
			classes[at].Parameters = parameters
		}
	}
}
