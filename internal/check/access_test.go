package check_test

import (
	"cmp"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/iam"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
)

const (
	roleARN      = "arn:aws:iam::111111111111:role/ebs"
	trustsPods   = "{Effect: Allow, Action: [sts:AssumeRole, sts:TagSession], Principal: {Service: pods.eks.amazonaws.com}}"
	allowsKeys   = "{Effect: Allow, Action: [kms:CreateGrant, kms:Decrypt, kms:GenerateDataKeyWithoutPlaintext], Resource: '*'}"
	fromSnapshot = "dataSource: {kind: VolumeSnapshot, name: nightly}"
	lendingNode  = "instanceType: m7i.large, iam: {withAddonPolicies: {ebs: true}}"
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

func withoutRole(c *cluster.Cluster) { c.Roles, c.ControllerHasRole = nil, false }

func TestRolesThatCannotServe(t *testing.T) {
	spoiled := func(spoil func(account)) scene { return scene{change: withAccount(spoil)} }
	having := func(policies ...iam.Policy) func(account) { return func(a account) { a.role.Policies = policies } }
	byToken := func(subject string) scene {
		return spoiled(func(a account) { a.given.ByPodIdentity, a.role.Trust = false, statements(trustsToken(subject)) })
	}
	noZones := having(statements("{Effect: Allow, NotAction: ec2:DescribeAvailabilityZones}"))
	besideToken := func(a account) {
		a.Roles = append(a.Roles, cluster.Role{
			Field: "arn", Made: &iam.Role{Trust: iam.TrustsAll(), Policies: []iam.Policy{iam.Managed(iam.DriverPolicy)}},
		})
	}
	onFargate := func(a account) {
		a.Groups = append(a.Groups, cluster.NewFargate("f", cluster.Place{}, []cluster.FargateSelector{{Namespace: "kube-system"}}))
	}
	withAutoMode := func(a account) {
		a.Groups, a.Access.HasAgent = append(a.Groups, cluster.NewAutoMode(cluster.Place{})), false
	}
	onOwnAccount := func(a account) {
		a.given.Account.Name = cluster.ControllerServiceAccount
		a.Accounts = a.Roles
		withoutRole(a.Cluster)
	}
	variable := func(name string) string { return "controller: {env: [{name: " + name + ", value: 'true'}]}" }
	late := withAccount(func(a account) { a.given.FollowsDriver = true })
	cases{
		"sound":     {spoiled(func(account) {}), silent},
		"no policy": {spoiled(having()), "warning: The driver's controller would be denied by EC2"},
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
		"only some nodes": {scene{group: lendingNode, change: withoutRole},
			`warning: Node group "system" can take the driver's controller`},
		"an association wins":       {spoiled(func(a account) { a.role.Policies = nil; besideToken(a) }), "wins over the role in arn."},
		"unless it misses":          {spoiled(func(a account) { a.given.Account.Namespace = "default"; besideToken(a) }), silent},
		"late, but by token":        {spoiled(func(a account) { a.given.FollowsDriver = true; besideToken(a) }), silent},
		"on Fargate":                {spoiled(onFargate), `Fargate profile "f" selects its pods`},
		"by token on Fargate":       {spoiled(func(a account) { a.Roles = nil; besideToken(a); onFargate(a) }), silent},
		"beside Auto Mode":          {spoiled(withAutoMode), "only on its own nodes"},
		"on Auto Mode alone":        {spoiled(func(a account) { a.Groups = nil; withAutoMode(a) }), silent},
		"its own account":           {spoiled(onOwnAccount), silent},
		"whose role lacks a policy": {spoiled(func(a account) { a.role.Policies = nil; onOwnAccount(a) }), "denied by EC2"},
		"an account elsewhere": {scene{values: "controller: {serviceAccount: {create: false}}", change: func(c *cluster.Cluster) {
			withoutRole(c)
			c.Drivers[0].Installer = cluster.Chart
		}}, notChecked + "is made elsewhere"},
		"a harmless variable": {scene{values: variable("AWS_USE_FIPS_ENDPOINT"), change: withAccount(having())}, "denied by EC2"},
		"keys in a variable":  {scene{values: variable("AWS_ACCESS_KEY_ID"), change: withAccount(having())}, silent},
		"no metadata": {
			scene{group: lendingNode, values: variable(cluster.IMDSDisabledVariable), change: withoutRole},
			"warning: The driver's controller would have no AWS credentials",
		},
		"another region's volumes": {
			spoiled(having(statements("{Effect: Allow, Action: 'ec2:Describe*'}, {Effect: Allow, Action: '*', Resource: 'arn:aws:ec2:eu-west-1:*:*'}"))),
			"do not allow ec2:CreateVolume",
		},
		"one of two serves": {spoiled(func(a account) {
			a.Roles = append(a.Roles, cluster.Role{Made: &iam.Role{}})
		}), silent},
	}.judge(t, "controller-credentials")
}

func TestCallsThatOnlySomeVolumesNeed(t *testing.T) {
	with := func(policy iam.Policy, objects string, disks ...cluster.Disk) scene {
		return scene{more: classWith("") + objects, change: withAccount(func(a account) {
			a.role.Policies, a.Access.Disks = []iam.Policy{policy}, disks
		})}
	}
	first, second := iam.Managed(iam.DriverPolicy), iam.Managed(iam.DriverPolicy+"V2")
	old := statements("{Effect: Allow, NotAction: [ec2:CreateVolume, ec2:CopyVolumes]}, " +
		"{Effect: Allow, Action: ec2:CreateVolume, Condition: {StringLike: {aws:RequestTag/CSIVolumeName: '*'}}}")
	restore := claimOnFast("data", "9Gi", fromSnapshot)
	clone := claimOnFast("data", "9Gi", "dataSource: {kind: PersistentVolumeClaim, name: other}")
	waits := class("slow", "parameters: {blockAttachUntilInitialized: 'true'}")
	disk := func(key string) cluster.Disk {
		return cluster.Disk{Name: "aws_ebs_volume.a", ID: "vol-1", Tags: map[string]string{key: "true"}}
	}
	cases{
		"a restore":        {with(second, restore), silent},
		"an old restore":   {with(old, restore), "could not be restored"},
		"a clone":          {with(first, clone), silent},
		"an old clone":     {with(old, clone), "do not allow ec2:CopyVolumes"},
		"waits for data":   {with(first, waits), silent},
		"and may not ask":  {with(iam.Managed("AmazonEKSClusterPolicy"), waits), "Allow the role ec2:DescribeVolumeStatus"},
		"any volume":       {with(first, ebsVolume(""), disk("a")), silent},
		"untagged":         {with(second, ebsVolume(""), disk("a")), `Give aws_ebs_volume.a the tag "ebs.csi.aws.com/cluster" = "true"`},
		"advice: tagged":   {with(second, ebsVolume(""), disk(iam.DriverTag)), silent},
		"once in-tree":     {with(second, ebsVolume(""), disk("kubernetes.io/created-for/pvc/name")), silent},
		"a disk elsewhere": {with(second, ebsVolume("")), notChecked + "attaches only tagged volumes"},
		"the driver's own": {with(second, volumeIn("pvc-1", "us-east-1a", "data")), silent},
	}.judge(t, "controller-credentials")
}

func TestRestoreKeyDenied(t *testing.T) {
	const arn = "arn:aws:iam::111111111111:role/velero"
	const allows = "{Effect: Allow, Action: [kms:CreateGrant, 'kms:ReEncrypt*'], Resource: '*'}"
	location := object("velero.io/v1", "VolumeSnapshotLocation", "a", "spec: {provider: aws}")
	annotated := object("v1", "ServiceAccount", "velero, annotations: {eks.amazonaws.com/role-arn: '"+arn+"'}", "")
	server := func(flag string) string {
		return object("apps/v1", "Deployment", "velero", "spec: {template: {spec: {serviceAccountName: velero, "+
			"containers: [{name: velero, image: 'velero/velero:v1.16.0', args: [server, "+flag+"]}]}}}")
	}
	whole := server("") + annotated + location
	with := func(key, objects, policy string) scene {
		return scene{more: classWith("kmsKeyId: "+key) + objects, change: withAccount(func(a account) {
			a.Access.Roles = append(a.Access.Roles, &iam.Role{Name: "velero", ARNs: []string{arn}, Policies: []iam.Policy{statements(policy)}})
		})}
	}
	const disks = "alias/disks"
	cases{
		"no policy":        {with(disks, whole, ""), `warning: StorageClass "fast" has volumes that Velero could not restore`},
		"the driver's":     {with(disks, whole, allowsKeys), "allows kms:ReEncryptFrom and kms:ReEncryptTo to velero"},
		"as advised":       {with(disks, whole, allows), silent},
		"AWS's key":        {with("alias/aws/ebs", whole, ""), silent},
		"no location":      {with(disks, server("")+annotated, ""), silent},
		"CSI snapshots":    {with(disks, server("--features=EnableCSI")+annotated+location, ""), silent},
		"file backups":     {with(disks, server("--default-volumes-to-fs-backup")+annotated+location, ""), silent},
		"a role elsewhere": {with(disks, server("")+location, ""), notChecked + "Velero's role is not in the input"},
		"a key elsewhere":  {with("alias/other", whole, ""), notChecked + "its KMS key or"},
	}.judge(t, "restore-key-denied")
}

func TestRolesThatEksctlMakes(t *testing.T) {
	for settings, want := range map[string]string{
		"attachPolicyARNs: ['arn:aws:iam::aws:policy/AmazonS3FullAccess']":                                          "would be denied by EC2",
		"attachPolicyARNs: ['arn:aws:iam::aws:policy/service-role/AmazonEBSCSIDriverPolicy']":                       "",
		"attachPolicy: {Statement: [" + allowsKeys + "]}":                                                           "do not allow ec2:CreateVolume",
		"attachPolicy: {Statement: [" + allowsKeys + "]}, wellKnownPolicies: {ebsCSIController: true}":              "",
		"podIdentityAssociations: [{serviceAccountName: ebs-csi-controller-sa, permissionPolicy: {Statement: []}}]": "denied by EC2",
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
	byDefault := func(a account) { lacking(a); a.Access.Defaults = []cluster.VolumeDefaults{{Key: "1"}} }
	inEurope := func(a account) { a.key.Region, a.key.ARNs = "eu-west-1", nil }
	restoring := encrypted(disks, func(account) {})
	restoring.more += claimOnFast("data", "9Gi", fromSnapshot)
	cases{
		"as advised": {encrypted(disks, func(account) {}), silent},
		"only the EBS policy": {
			encrypted(disks, lacking),
			`warning: StorageClass "fast" would be denied the key disks. No policy or grant allows kms:CreateGrant, kms:Decrypt`,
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
		"another region's default": {encrypted("encrypted: 'true'", func(a account) {
			byDefault(a)
			a.Access.Defaults[0].Region = "eu-west-1"
		}), silent},
		"asymmetric":                 {encrypted(disks, func(a account) { a.key.IsUnfit = true }), "only a symmetric key"},
		"an ARN in another region":   {encrypted("kmsKeyId: 'arn:aws:kms:eu-west-1:111111111111:key/2'", lacking), "a key in eu-west-1"},
		"a placeholder":              {encrypted("kmsKeyId: 'arn:aws:kms:REGION:ACCOUNT:key/2'", lacking), notChecked + "is not in the input"},
		"an id in another region":    {encrypted("kmsKeyId: '1'", inEurope), "to a key in us-east-1"},
		"an alias in another region": {encrypted(disks, inEurope), notChecked + "is not in the input"},
		"a replica": {encrypted("kmsKeyId: '1'", func(a account) {
			a.Access.Keys = append(a.Access.Keys, &iam.Key{Aliases: []string{"1"}, Region: "eu-west-1"})
		}), silent},
		"a restore":        {restoring, "allows kms:ReEncryptFrom and kms:ReEncryptTo"},
		"not encrypted":    {encrypted("", byDefault), silent},
		"AWS's key":        {encrypted("kmsKeyId: alias/aws/ebs", lacking), silent},
		"a key elsewhere":  {encrypted("kmsKeyId: alias/other", lacking), notChecked + "its KMS key is not in the input"},
		"a role elsewhere": {encrypted(disks, func(a account) { a.Access.Roles = nil }), notChecked + "role_arn, is not in the input"},
		"the node's role": {scene{group: lendingNode, more: classWith(disks), change: withAccount(func(a account) {
			a.Roles, a.ControllerHasRole = nil, false
		})}, `to the role of "db"`},
	}.judge(t, "kms-key-denied")
}
