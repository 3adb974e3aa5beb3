package check_test

import (
	"cmp"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/iam"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
)

const (
	roleARN     = "arn:aws:iam::111111111111:role/ebs"
	trustsPods  = "{Effect: Allow, Action: [sts:AssumeRole, sts:TagSession], Principal: {Service: pods.eks.amazonaws.com}}"
	allowsKeys  = "{Effect: Allow, Action: [kms:CreateGrant, kms:Decrypt, kms:GenerateDataKeyWithoutPlaintext], Resource: '*'}"
	lendingNode = "instanceType: m7i.large, iam: {withAddonPolicies: {ebs: true}}"
)

func trustsToken(subject string) string {
	return "{Effect: Allow, Action: sts:AssumeRoleWithWebIdentity, Principal: {Federated: provider}, " +
		"Condition: {StringEquals: {'issuer:sub': 'system:serviceaccount:" + subject + "'}}}"
}

func statements(text string) iam.Policy {
	policy, err := iam.Parse("the test's policy", "Statement: ["+text+"]")
	if err != nil {
		panic(err)
	}
	return policy
}

// account is a sound association, role and key, for a case to spoil.
type account struct {
	*cluster.Cluster
	given *cluster.Role
	role  *iam.Role
	key   *iam.Key
}

func withAccount(spoil func(account)) func(*cluster.Cluster) {
	return func(c *cluster.Cluster) {
		role := &iam.Role{
			Name: "ebs", ARNs: []string{roleARN}, Trust: statements(trustsPods),
			Policies: []iam.Policy{iam.Managed(iam.DriverPolicy), statements(allowsKeys)},
		}
		key := &iam.Key{
			Name: "disks", ARNs: []string{"arn:aws:kms:us-east-1:111111111111:key/1"}, Aliases: []string{"1", "alias/disks"},
			Policies: []iam.Policy{iam.DefaultKeyPolicy()},
		}
		c.Roles = []cluster.Role{{Field: "role_arn", ARN: roleARN, ByPodIdentity: true}}
		c.Access = cluster.Access{Roles: []*iam.Role{role}, Keys: []*iam.Key{key}, HasAgent: true}
		spoil(account{c, &c.Roles[0], role, key})
	}
}

func TestRolesThatCannotServe(t *testing.T) {
	spoiled := func(spoil func(account)) scene { return scene{change: withAccount(spoil)} }
	having := func(policies ...iam.Policy) func(account) { return func(a account) { a.role.Policies = policies } }
	byToken := func(subject string) scene {
		return spoiled(func(a account) { a.given.ByPodIdentity, a.role.Trust = false, statements(trustsToken(subject)) })
	}
	noZones := having(statements("{Effect: Allow, NotAction: ec2:DescribeAvailabilityZones}"))
	late := withAccount(func(a account) { a.given.FollowsDriver = true })
	cases{
		"sound":     {spoiled(func(account) {}), silent},
		"no policy": {spoiled(having()), "warning: The driver's controller would be refused by EC2"},
		"an unrelated policy": {
			spoiled(having(iam.Managed("AmazonEC2ReadOnlyAccess"))),
			"do not allow ec2:CreateVolume, ec2:CreateTags, ec2:AttachVolume or ec2:DetachVolume.",
		},
		"a Deny":           {spoiled(having(iam.Managed(iam.DriverPolicy), iam.Managed("AWSDenyAll"))), "Exempt this role"},
		"a boundary":       {spoiled(func(a account) { a.role.Boundary = &iam.Policy{} }), "boundary lacks these calls"},
		"an unread policy": {spoiled(having(iam.ByARN("arn:aws:iam::1:policy/own"))), notChecked + "policy/own, whose text"},
		"a condition": {
			spoiled(having(statements("{Effect: Allow, Action: '*', Condition: {Bool: {a: true}}}"))),
			notChecked + "a condition or an unknown value in the test's policy",
		},
		"unread input":      {spoiled(func(a account) { a.role.Policies = nil; a.AddUnlisted(gap.Anything) }), notChecked + "further policy"},
		"the health check":  {spoiled(noZones), "do not allow ec2:DescribeAvailabilityZones."},
		"before that":       {scene{addon: "v1.48.0", change: withAccount(noZones)}, silent},
		"a role elsewhere":  {spoiled(func(a account) { a.Access.Roles = nil }), notChecked + "from role_arn, is not in the input"},
		"a secret besides":  {scene{values: "controller: {envFrom: [{secretRef: {name: a}}]}", change: withAccount(having())}, silent},
		"another account":   {byToken("kube-system:ebs"), "equal to system:serviceaccount:kube-system:ebs-csi-controller-sa,"},
		"the advised one":   {byToken("kube-system:ebs-csi-controller-sa"), silent},
		"trusts only OIDC":  {spoiled(func(a account) { a.role.Trust = statements(trustsToken("a:b")) }), "sts:TagSession"},
		"no agent":          {spoiled(func(a account) { a.Access.HasAgent = false }), "Add the add-on eks-pod-identity-agent"},
		"perhaps an agent":  {spoiled(func(a account) { a.Access.HasAgent, a.Drivers[0].RoleShown = false, false }), notChecked + "agent"},
		"too late":          {scene{change: late}, "by depends_on"},
		"late, but by node": {scene{group: lendingNode, change: late}, silent},
		"another namespace": {spoiled(func(a account) { a.given.Account.Namespace = "default" }), "goes to the service account default:"},
		"only some nodes": {scene{group: lendingNode, change: func(c *cluster.Cluster) { c.Roles, c.ControllerHasRole = nil, false }},
			`warning: Node group "system" can take the driver's controller`},
		"one of two serves": {spoiled(func(a account) {
			a.Roles = append(a.Roles, cluster.Role{Made: &iam.Role{}})
		}), silent},
	}.judge(t, "controller-credentials")
}

func TestRolesThatEksctlMakes(t *testing.T) {
	for settings, want := range map[string]string{
		"attachPolicyARNs: ['arn:aws:iam::aws:policy/AmazonS3FullAccess']":                                          "would be refused by EC2",
		"attachPolicyARNs: ['arn:aws:iam::aws:policy/service-role/AmazonEBSCSIDriverPolicy']":                       "",
		"attachPolicy: {Statement: [" + allowsKeys + "]}":                                                           "do not allow ec2:CreateVolume",
		"attachPolicy: {Statement: [" + allowsKeys + "]}, wellKnownPolicies: {ebsCSIController: true}":              "",
		"podIdentityAssociations: [{serviceAccountName: ebs-csi-controller-sa, permissionPolicy: {Statement: []}}]": "refused by EC2",
		"podIdentityAssociations: [{serviceAccountName: ebs, wellKnownPolicies: {ebsCSIController: true}}]":         "kube-system:ebs,",
	} {
		cases{settings: {scene{addon: "latest, " + settings}, cmp.Or(want, silent)}}.judge(t, "controller-credentials")
	}
}

func TestKMSKeyDenied(t *testing.T) {
	encrypted := func(parameters string, spoil func(account)) scene {
		return scene{more: classWith(parameters), change: withAccount(spoil)}
	}
	const disks = "kmsKeyId: alias/disks"
	lacking := func(a account) { a.role.Policies = a.role.Policies[:1] }
	keyPolicy := func(principal string) iam.Policy {
		return statements("{Effect: Allow, Action: 'kms:*', Principal: {AWS: '" + principal + "'}}")
	}
	granted := func(operations ...string) func(account) {
		return func(a account) {
			lacking(a)
			a.key.Policies = append(a.key.Policies, iam.Grant("g", roleARN, operations, false))
		}
	}
	byDefault := func(a account) { lacking(a); a.Access.DefaultKey = "1" }
	cases{
		"as advised": {encrypted(disks, func(account) {}), silent},
		"only the EBS policy": {
			encrypted(disks, lacking),
			`warning: StorageClass "fast" would be refused the key disks. No policy or grant allows kms:CreateGrant, kms:Decrypt`,
		},
		"by its ARN":        {encrypted("kmskeyid: 'arn:aws:kms:us-east-1:111111111111:key/1'", lacking), "the key disks"},
		"by an alias's ARN": {encrypted("kmsKeyId: 'arn:aws:kms:us-east-1:111111111111:alias/disks'", lacking), "the key disks"},
		"the key names it":  {encrypted(disks, func(a account) { lacking(a); a.key.Policies[0] = keyPolicy(roleARN) }), silent},
		"it names another":  {encrypted(disks, func(a account) { a.key.Policies[0] = keyPolicy(roleARN + "2") }), "have no say"},
		"a grant":           {encrypted(disks, granted("CreateGrant", "Decrypt", "GenerateDataKeyWithoutPlaintext")), silent},
		"too small a grant": {encrypted(disks, granted("Decrypt", "GenerateDataKeyWithoutPlaintext")), "allows kms:CreateGrant to"},
		"a Deny":            {encrypted(disks, func(a account) { a.role.Policies[0] = iam.Managed("AWSDenyAll") }), "Exempt the role"},
		"disabled":          {encrypted(disks, func(a account) { a.key.IsDisabled = true }), "Enable the key"},
		"the default key":   {encrypted("encrypted: 'true'", byDefault), "the account's default"},
		"not encrypted":     {encrypted("", byDefault), silent},
		"AWS's key":         {encrypted("kmsKeyId: alias/aws/ebs", lacking), silent},
		"a key elsewhere":   {encrypted("kmsKeyId: alias/other", lacking), notChecked + "its KMS key is not in the input"},
		"a role elsewhere":  {encrypted(disks, func(a account) { a.Access.Roles = nil }), notChecked + "role_arn, is not in the input"},
		"the node's role": {scene{group: lendingNode, more: classWith(disks), change: withAccount(func(a account) {
			a.Roles, a.ControllerHasRole = nil, false
		})}, `to the role of "db"`},
	}.judge(t, "kms-key-denied")
}
