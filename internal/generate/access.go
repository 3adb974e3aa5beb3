package generate

import (
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/iam"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// readAccess reads controller_role and kms_keys.
func (r *clusterRun) readAccess() {
	if block := r.root.block("controller_role"); block.isSet() {
		r.readControllerRole(block)
	}
	for _, item := range r.knownItems(r.root.at("kms_keys")) {
		r.require(item, "ids")
		key := &iam.Key{Name: item.name(), Policies: []iam.Policy{iam.DefaultKeyPolicy()}}
		for _, id := range r.knownTexts(item.at("ids")) {
			key.AddName(r.text(id))
		}
		if policy := item.at("policy"); policy.isSet() {
			key.Policies[0] = r.iamPolicy(policy)
		}
		r.cluster.Access.Keys = append(r.cluster.Access.Keys, key)
	}
}

func (r *clusterRun) readControllerRole(block argument) {
	role := &iam.Role{Name: block.name(), Trust: r.iamPolicy(block.at("trust_policy"))}
	if arn := block.at("arn"); arn.isSet() && !arn.isUnknown() {
		role.ARNs = []string{r.text(arn)}
	}
	for _, arn := range r.knownTexts(block.at("policy_arns")) {
		policy := iam.ByARN(r.text(arn))
		policy.Name = arn.name()
		role.Policies = append(role.Policies, policy)
	}
	for _, document := range r.knownTexts(block.at("policies")) {
		role.Policies = append(role.Policies, r.iamPolicy(document))
	}
	if !block.known("policy_arns", "policies") {
		role.Policies = append(role.Policies, iam.Unread("a policy of "+block.name()))
	}
	if !block.known("pod_identity") {
		role.Trust = iam.Unread(block.at("trust_policy").name()) // whom it must trust is open
	}
	r.cluster.GiveRole(cluster.Role{
		Field: block.name(), Place: block.place(), Made: role, IsStated: true,
		ByPodIdentity: r.flagOr(block.at("pod_identity"), false),
	})
	if agent := r.flag(block.at("pod_identity_agent")); agent != nil {
		r.cluster.Access.HasAgent = *agent
		r.cluster.Access.LacksAgent = !*agent
	}
}

// iamPolicy returns an unread one for a document that is not set or not known.
func (r *reader) iamPolicy(document argument) iam.Policy {
	if !document.isSet() || document.isUnknown() {
		return iam.Unread(document.name())
	}
	policy, err := iam.Parse(document.name(), r.text(document))
	r.fail(document, err)
	return policy
}
