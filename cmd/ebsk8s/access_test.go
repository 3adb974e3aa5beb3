package main

import (
	"fmt"
	"strings"
	"testing"
)

const (
	theKey      = "resource \"aws_kms_key\" \"disks\" {\n  description = \"Volumes\"\n}"
	theKeysARN  = "aws_kms_key.disks.arn"
	keyActions  = `["kms:CreateGrant", "kms:Decrypt", "kms:GenerateDataKey*"]`
	mayUseKeyAt = `
resource "aws_iam_role_policy" "key" {
  role   = aws_iam_role.ebs.id
  policy = jsonencode({ Statement = [{ Effect = "Allow", Action = ` + keyActions + `, Resource = %s }] })
}`
)

// saidOf returns what a rule finds in the working directory, and what it leaves unchecked.
func saidOf(t *testing.T, rule string) string {
	t.Helper()
	report := ebsk8s("", "check", "--format", "json", ".").report(t)
	var said []string
	for _, f := range report.Findings {
		if f.Rule == rule {
			said = append(said, f.Message)
		}
	}
	for _, gap := range report.NotChecked {
		if gap.Rule == rule || gap.Rule == "*" {
			said = append(said, "not checked: "+gap.Reason)
		}
	}
	return strings.Join(said, "\n")
}

// edits are pairs of old and new text for a case's main.tf, where an empty old text appends.
type edits map[string]struct {
	pairs []string
	want  string
}

func (all edits) judge(t *testing.T, folder, rule string) {
	original, network := caseFile(t, folder, "main.tf"), caseFile(t, folder, "modules", "network", "main.tf")
	for name, edit := range all {
		t.Run(name, func(t *testing.T) {
			code := original
			for i := 0; i < len(edit.pairs); i += 2 {
				switch old, replacement := edit.pairs[i], edit.pairs[i+1]; {
				case old == "":
					code += "\n" + replacement + "\n"
				case strings.Contains(code, old):
					code = strings.ReplaceAll(code, old, replacement)
				default:
					t.Fatalf("the case has no %q", old)
				}
			}
			inFolder(t, map[string]string{"main.tf": code, "modules/network/main.tf": network})
			if said := saidOf(t, rule); edit.want == "" && said != "" || !strings.Contains(said, edit.want) {
				t.Errorf("want %q, got %q", edit.want, said)
			}
		})
	}
}

func block(header string, arguments ...string) string {
	return header + " {\n" + strings.Join(arguments, "\n") + "\n}"
}

func TestKeysInSource(t *testing.T) {
	module := func(arguments ...string) []string {
		call := block(`module "kms"`, append(arguments, `source = "terraform-aws-modules/kms/aws"`, `version = "~> 3.1"`)...)
		return []string{theKey, call, theKeysARN, "module.kms.key_arn"}
	}
	const role = "[aws_iam_role.ebs.arn]"
	const grant = `grantee_principal = aws_iam_role.ebs.arn
operations = ["CreateGrant", "Decrypt", "GenerateDataKeyWithoutPlaintext"]`
	toRole := `jsonencode({ Statement = [{ Effect = "Allow", Action = "kms:*", Principal = { AWS = ` + role + ` } }] })`
	europe := block(`provider "aws"`, `alias = "europe"`, `region = "eu-west-1"`)
	alias := block(`resource "aws_kms_alias" "a"`, `name = "alias/disks"`, "target_key_id = aws_kms_key.disks.key_id")
	edits{
		"as advised":     {[]string{"", fmt.Sprintf(mayUseKeyAt, theKeysARN)}, ""},
		"on another key": {[]string{"", `resource "aws_kms_key" "b" {}` + fmt.Sprintf(mayUseKeyAt, "aws_kms_key.b.arn")}, "aws_kms_key.disks."},
		"by its id":      {[]string{theKeysARN, "aws_kms_key.disks.id"}, "denied the key"},
		"by an alias":    {[]string{theKeysARN, `"alias/disks"`, "", alias}, "denied the key"},
		"a policy on the alias": {
			[]string{theKeysARN, "aws_kms_alias.a.arn", "", alias + fmt.Sprintf(mayUseKeyAt, "aws_kms_alias.a.arn")}, "denied the key",
		},
		"the key's policy": {[]string{`description = "Volumes"`, "policy = " + toRole}, ""},
		"a policy apart":   {[]string{"", block(`resource "aws_kms_key_policy" "p"`, "key_id = aws_kms_key.disks.id", "policy = "+toRole)}, ""},
		"a grant":          {[]string{"", block(`resource "aws_kms_grant" "g"`, "key_id = "+theKeysARN, grant)}, ""},
		"an unknown policy": {
			[]string{`description = "Volumes"`, "policy = var.p", "", `variable "p" {}`}, "not checked: The answer depends on the policy of",
		},
		"the default key": {
			[]string{", kmsKeyId = " + theKeysARN, "", "", block(`resource "aws_ebs_default_kms_key" "d"`, "key_arn = "+theKeysARN)},
			"the account's default",
		},
		"asymmetric":                {[]string{`description = "Volumes"`, `customer_master_key_spec = "RSA_2048"`}, "only a symmetric key"},
		"the module's, for signing": {module(`key_usage = "SIGN_VERIFY"`), "only a symmetric key"},
		"in another region":         {[]string{`description = "Volumes"`, "provider = aws.europe", "", europe}, "names a key in eu-west-1"},
		"by its own region":         {[]string{`description = "Volumes"`, `region = "eu-west-1"`}, "names a key in eu-west-1"},
		"the module's, there":       {append(module("providers = { aws = aws.europe }"), "", europe), "names a key in eu-west-1"},
		"one alias in two regions": {
			[]string{theKeysARN, `"alias/disks"`, "", alias, "", europe, "", block(`resource "aws_kms_key" "b"`, "provider = aws.europe"),
				"", block(`resource "aws_kms_alias" "b"`, "provider = aws.europe", `name = "alias/disks"`, "target_key_id = aws_kms_key.b.id")},
			"denied the key aws_kms_key.disks",
		},
		"another region's default key": {
			[]string{", kmsKeyId = " + theKeysARN, "", `description = "Volumes"`, "provider = aws.europe", "", europe,
				"", block(`resource "aws_ebs_default_kms_key" "d"`, "provider = aws.europe", "key_arn = "+theKeysARN)},
			"",
		},
		"the module":           {module(), "module.kms.aws_kms_key.this[0]"},
		"its users alone":      {module("key_users = " + role), "allows kms:CreateGrant to"},
		"and service users":    {module("key_users = "+role, "key_service_users = "+role), ""},
		"its autoscaling role": {module("key_service_roles_for_autoscaling = " + role), ""},
		"its grants":           {module("grants = { ebs = {\n" + grant + "\n} }"), ""},
		"its statements": {
			module(`key_statements = [{ actions = ["kms:*"], principals = [{ type = "AWS", identifiers = ` + role + ` }] }]`), "",
		},
		"its default policy": {append(module(), "", fmt.Sprintf(mayUseKeyAt, "module.kms.key_arn")), ""},
		"without that": {
			append(module("enable_default_policy = false", "key_owners = [aws_iam_role.node.arn]"), "", fmt.Sprintf(mayUseKeyAt, `"*"`)),
			"have no say",
		},
	}.judge(t, "key-without-permission", "kms-key-denied")
}

func TestRolesInSource(t *testing.T) {
	attach := func(arn string) string {
		return block(`resource "aws_iam_role_policy_attachment" "a"`, "role = aws_iam_role.ebs.name", "policy_arn = "+arn)
	}
	own := func(action string) string {
		return block(`resource "aws_iam_policy" "p"`, `policy = jsonencode({ Statement = [{ Effect = "Allow", Action = "`+action+`" }] })`) +
			"\n" + attach("aws_iam_policy.p.arn")
	}
	lookUp := block(`data "aws_iam_policy" "p"`, `name = "AmazonEBSCSIDriverPolicy"`)
	edits{
		"as advised":       {[]string{"", attach(`"arn:aws:iam::aws:policy/service-role/AmazonEBSCSIDriverPolicy"`)}, ""},
		"looked up":        {[]string{"", lookUp, "", attach("data.aws_iam_policy.p.arn")}, ""},
		"an own policy":    {[]string{"", own("ec2:*")}, ""},
		"too small a one":  {[]string{"", own("ec2:*Volume*")}, "do not allow ec2:CreateTags, ec2:DescribeInstances or"},
		"one from outside": {[]string{"", attach(`"arn:aws:iam::123456789012:policy/ebs"`)}, "not checked: "},
		"a policy as role": {[]string{"= aws_iam_role.ebs.arn", "= aws_iam_policy.p.arn", "", own("ec2:*")}, "is a policy's."},
	}.judge(t, "role-without-policy", "controller-credentials")

	edits{
		"the add-on": {[]string{"", block(`resource "aws_eks_addon" "a"`, `cluster_name = "demo"`, `addon_name = "eks-pod-identity-agent"`)}, ""},
		"the chart":  {[]string{"", block(`resource "helm_release" "a"`, `name = "a"`, `chart = "eks-pod-identity-agent"`)}, ""},
	}.judge(t, "pod-identity-without-agent", "controller-credentials")
}

func TestAClaimThatIsRestoredFromASnapshot(t *testing.T) {
	policy := func(createVolume string) string {
		return block(`resource "aws_iam_role_policy" "ebs"`, "role = aws_iam_role.ebs.id", `policy = jsonencode({ Statement = [
			{ Effect = "Allow", Action = ["ec2:Describe*", "ec2:*tachVolume", "ec2:CreateTags"], Resource = "*" },
			{ Effect = "Allow", Action = "ec2:CreateVolume", Resource = "*",
			  Condition = { StringLike = { "aws:RequestTag/CSIVolumeName" = "*" } } },
			{ Effect = "Allow", Action = "ec2:CreateVolume", `+createVolume+` }] })`)
	}
	claim := func(spec string) string {
		return block(`resource "kubernetes_manifest" "claim"`, `manifest = {
			apiVersion = "v1", kind = "PersistentVolumeClaim", metadata = { name = "copy" }, spec = { `+spec+` } }`)
	}
	const restore = `storageClassName = "gp2", dataSource = { kind = "VolumeSnapshot", name = "old" }`
	const onSnapshots = `Resource = "arn:aws:ec2:*:*:snapshot/*"`
	onVolumes := policy(`Resource = "arn:aws:ec2:*:*:volume/*"`)
	tagged := func(key string) string {
		return policy(onSnapshots + `, Condition = { StringEquals = { "ec2:ResourceTag/` + key + `" = "true" } }`)
	}
	managed := block(`resource "aws_iam_role_policy_attachment" "a"`, "role = aws_iam_role.ebs.name",
		`policy_arn = "arn:aws:iam::aws:policy/service-role/AmazonEBSCSIDriverPolicy"`)
	edits{
		"an old policy":       {[]string{"", onVolumes, "", claim(restore)}, `"copy" could not be restored from its snapshot`},
		"as advised":          {[]string{"", policy(onSnapshots), "", claim(restore)}, ""},
		"the managed policy":  {[]string{"", managed, "", claim(restore)}, ""},
		"the driver's tag":    {[]string{"", tagged("ebs.csi.aws.com/cluster"), "", claim(restore)}, ""},
		"a tag of the user's": {[]string{"", tagged("team"), "", claim(restore)}, "not checked: "},
		"a new volume":        {[]string{"", onVolumes, "", claim(`storageClassName = "gp2"`)}, ""},
		"restored already":    {[]string{"", onVolumes, "", claim(restore + `, volumeName = "pvc-1"`)}, ""},
	}.judge(t, "role-without-policy", "controller-credentials")
}

func TestWhatEachReleaseOfAModuleAllows(t *testing.T) {
	const iam5, podIdentity = "iam/aws//modules/iam-role-for-service-accounts-eks", "eks-pod-identity/aws"
	const restore, clone = "VolumeSnapshot", "PersistentVolumeClaim"
	with := func(source, version, kind string) []string {
		arguments := []string{`source = "terraform-aws-modules/` + source + `"`, `version = "` + version + `"`}
		pairs := []string{"= aws_iam_role.ebs.arn", "= module.role.iam_role_arn", "", block(`resource "kubernetes_manifest" "claim"`,
			`manifest = { apiVersion = "v1", kind = "PersistentVolumeClaim", metadata = { name = "copy" },
			  spec = { storageClassName = "gp2", dataSource = { kind = "`+kind+`", name = "old" } } }`)}
		if source == podIdentity {
			return append(pairs, "", block(`module "role"`, append(arguments, "attach_aws_ebs_csi_policy = true")...))
		}
		return append(pairs, "pod_identity_association {", "service_account_role_arn = module.role.iam_role_arn\ntimeouts {",
			"", block(`module "role"`, append(arguments, "attach_ebs_csi_policy = true",
				`oidc_providers = { a = { provider_arn = "p", namespace_service_accounts = ["kube-system:ebs-csi-controller-sa"] } }`)...))
	}
	const noRestore, noClone = "could not be restored", "could not be cloned"
	edits{
		"iam 5.46":          {with(iam5, "5.46.0", restore), noRestore},
		"iam 5.47":          {with(iam5, "5.47.0", restore), ""},
		"patches of 5.39":   {with(iam5, "~> 5.39.0", restore), noRestore},
		"any from 5.39":     {with(iam5, "~> 5.39", restore), ""},
		"below 5.47":        {with(iam5, ">= 5.0, < 5.47", restore), noRestore},
		"iam 4":             {with(iam5, "~> 4.14", restore), noRestore},
		"no clone":          {with(iam5, "~> 5.0", clone), noClone},
		"pod identity 1.5":  {with(podIdentity, "1.5.0", restore), noRestore},
		"pod identity 1.6":  {with(podIdentity, "1.6.0", restore), ""},
		"its clones at 2.1": {with(podIdentity, "2.1.0", clone), noClone},
		"and at 2.2":        {with(podIdentity, "2.2.0", clone), ""},
	}.judge(t, "key-without-permission", "controller-credentials")
}

func TestAServiceAccountThatTerraformMakes(t *testing.T) {
	const metadata = `name = "ebs-csi-controller-sa"
namespace = "kube-system"`
	const annotations = `annotations = { "eks.amazonaws.com/role-arn" = aws_iam_role.node.arn }`
	byChart := func(account string) []string {
		return []string{`addon_name    = "aws-ebs-csi-driver"`, `addon_name = "other"`, "", account,
			"", block(`resource "helm_release" "ebs"`, `chart = "aws-ebs-csi-driver"`, `namespace = "kube-system"`,
				`set = [{ name = "controller.serviceAccount.create", value = "false" }]`)}
	}
	const refused = "The policies of aws_iam_role.node do not allow"
	edits{
		"typed": {byChart(block(`resource "kubernetes_service_account" "a"`, block("metadata", metadata, annotations))), refused},
		"annotated": {
			byChart(block(`resource "kubernetes_annotations" "a"`, `kind = "ServiceAccount"`, block("metadata", metadata), annotations)), refused,
		},
		"of any name": {
			append(byChart(block(`resource "kubernetes_service_account" "a"`, block("metadata", metadata, annotations))),
				`"ebs-csi-controller-sa"
namespace = "kube-system"`, `"csi"`+"\n"+`namespace = "kube-system"`,
				`set = [{`, `set = [{ name = "controller.serviceAccount.name", value = "csi" }, {`), refused,
		},
		"elsewhere": {byChart(""), "not checked: The controller's service account is made elsewhere"},
	}.judge(t, "key-without-permission", "controller-credentials")
}

func TestTheTagsOfAVolumeThatTerraformMakes(t *testing.T) {
	const tags = `tags = { "ebs.csi.aws.com/cluster" = true }`
	with := func(argument string, more ...string) []string {
		return append(more, "service-role/AmazonEBSCSIDriverPolicy", "AmazonEBSCSIDriverPolicyV2",
			"", block(`resource "aws_ebs_volume" "a"`, argument), "", block(`resource "kubernetes_persistent_volume" "a"`,
				block("metadata", `name = "a"`),
				block("spec", block("persistent_volume_source", block("aws_elastic_block_store", "volume_id = aws_ebs_volume.a.id")))))
	}
	edits{
		"none":           {with(""), "a tag that aws_ebs_volume.a lacks"},
		"as advised":     {with(tags), ""},
		"the provider's": {with("", `region = "us-east-1"`, `region = "us-east-1"`+"\n"+block("default_tags", tags)), ""},
		"a tag apart": {with("", "", block(`resource "aws_ec2_tag" "a"`,
			"resource_id = aws_ebs_volume.a.id", `key = "ebs.csi.aws.com/cluster"`, `value = "true"`)), ""},
		"not known": {with("tags = var.tags", "", `variable "tags" {}`), "does not show all tags"},
	}.judge(t, "key-without-permission", "controller-credentials")
}

func TestVeleroInSource(t *testing.T) {
	chart := func(values string, role ...string) []string {
		return []string{
			"", block(`resource "helm_release" "v"`, `name = "backup"`, `chart = "velero"`, `namespace = "ops"`,
				`values = [yamlencode({ configuration = { volumeSnapshotLocation = [{ provider = "aws" }] } }), "`+values+`"]`),
			"", block(`module "role"`, append(role, `source = "terraform-aws-modules/eks-pod-identity/aws"`, "attach_velero_policy = true",
				`associations = { a = { cluster_name = "demo", namespace = "ops", service_account = "backup-velero-server" } }`)...),
		}
	}
	blueprints := func(settings string) []string {
		return []string{"", block(`module "addons"`, `source = "aws-ia/eks-blueprints-addons/aws"`, "enable_velero = true", settings)}
	}
	const refused = "Velero could not restore"
	edits{
		"by Pod Identity": {chart(""), refused},
		"with the key":    {chart("", "velero_kms_arns = ["+theKeysARN+"]"), ""},
		"a user of the kms module": {append(chart(""), theKey, block(`module "kms"`, `source = "terraform-aws-modules/kms/aws"`,
			"key_users = [module.role.iam_role_arn]", "key_service_users = [module.role.iam_role_arn]"), theKeysARN, "module.kms.key_arn"), ""},
		"CSI snapshots":   {chart("configuration: {features: EnableCSI}"), ""},
		"file backups":    {chart("configuration: {defaultVolumesToFsBackup: true}"), ""},
		"no snapshots":    {chart("snapshotsEnabled: false"), ""},
		"in no schedule":  {chart("schedules: {daily: {template: {snapshotVolumes: false}}}"), ""},
		"a secret":        {chart("credentials: {existingSecret: keys}"), ""},
		"another account": {chart("serviceAccount: {server: {name: other}}"), "Velero's role is not in the input"},
		"the blueprints":  {blueprints(""), refused},
		"with a statement": {
			blueprints(`velero = { policy_statements = [{ actions = ["kms:CreateGrant", "kms:ReEncrypt*"], resources = [` + theKeysARN + `] }] }`), "",
		},
	}.judge(t, "key-without-permission", "restore-key-denied")
}

// Many keys are copied from an example that names the cluster's own role, which is neither the driver's nor Velero's.
func TestAKeyThatNamesTheClustersRole(t *testing.T) {
	key := block(`module "kms"`, `source = "terraform-aws-modules/kms/aws"`, "key_users = [module.eks.cluster_iam_role_arn]")
	code := strings.NewReplacer(`resource "aws_kms_key" "ebs" {}`, key, "aws_kms_key.ebs.arn", "module.kms.key_arn").
		Replace(caseFile(t, "backup-role-cannot-use-key", "main.tf"))
	inFolder(t, map[string]string{"main.tf": code})
	if said := saidOf(t, "restore-key-denied"); !strings.Contains(said, "for want of the key module.kms") {
		t.Errorf("got %q", said)
	}
}

func TestATrustPolicyCopiedFromAnotherRegion(t *testing.T) {
	trusting := func(regions ...string) []string {
		providers := ""
		for _, region := range regions {
			providers += `"arn:aws:iam::123456789012:oidc-provider/oidc.eks.` + region + `.amazonaws.com/id/AB",`
		}
		return []string{
			`Action = ["sts:AssumeRole", "sts:TagSession"], Principal = { Service = "pods.eks.amazonaws.com" }`,
			`Action = "sts:AssumeRoleWithWebIdentity", Principal = { Federated = [` + providers + `] }`,
			"pod_identity_association {", "service_account_role_arn = aws_iam_role.ebs.arn\ntimeouts {",
		}
	}
	edits{
		"another region":  {trusting("us-west-2"), "The cluster is in us-east-1"},
		"its own":         {trusting("us-east-1"), ""},
		"both":            {trusting("us-west-2", "us-east-1"), ""},
		"no known region": {append(trusting("us-west-2"), `region = "us-east-1"`, ""), ""},
	}.judge(t, "key-without-permission", "controller-credentials")
}

func TestTheHealthCheckIsAskedOnlyOfAKnownRelease(t *testing.T) {
	old := block(`resource "aws_iam_role_policy" "ebs"`, "role = aws_iam_role.node.id", `policy = jsonencode({ Statement = [{
		Effect = "Allow", Action = ["ec2:*Volume*", "ec2:CreateTags", "ec2:DescribeInstances"], Resource = "*" }] })`)
	from := func(arguments string) []string {
		return []string{
			`addon_name    = "aws-ebs-csi-driver"`, `addon_name = "other"`, "AL2023_x86_64_STANDARD", "AL2_x86_64", "", old,
			"", block(`resource "helm_release" "ebs"`, `chart = "aws-ebs-csi-driver"`, arguments),
		}
	}
	edits{
		"the newest chart": {from(`repository = "https://kubernetes-sigs.example.com"`), "needs that for its health check"},
		"an old chart":     {from(`version = "2.30.0"`), ""},
		"a fork's newest":  {from(`repository = "https://example.com"`), "not checked: Whether the role needs"},
	}.judge(t, "key-without-permission", "controller-credentials")
}

func TestARoleInAChartsValues(t *testing.T) {
	byChart := func(namespace, subject string) []string {
		return []string{
			`addon_name    = "aws-ebs-csi-driver"`, `addon_name = "other"`,
			`Action = ["sts:AssumeRole", "sts:TagSession"], Principal = { Service = "pods.eks.amazonaws.com" }`,
			`Action = "sts:AssumeRoleWithWebIdentity", Principal = { Federated = "p" }, Condition = { StringEquals = {
				"${trimprefix(aws_eks_cluster.this.identity[0].oidc[0].issuer, "https://")}:sub" = "system:serviceaccount:` + subject + `"
			} }`,
			"", block(`resource "helm_release" "ebs"`, `name = "ebs"`, `chart = "aws-ebs-csi-driver"`, `namespace = "`+namespace+`"`,
				`set = [{ name = "controller.serviceAccount.annotations.eks\\.amazonaws\\.com/role-arn", value = aws_iam_role.ebs.arn }]`),
		}
	}
	edits{
		"trusted": {byChart("kube-system", "kube-system:ebs-csi-controller-sa"), ""},
		"hidden values": {
			append(byChart("kube-system", "a:b"), "set = [", "values = [var.all]\nset = [", "", `variable "all" {}`),
			"not checked: The driver's values are not known",
		},
		"in another namespace": {byChart("storage", "kube-system:ebs-csi-controller-sa"), "OIDC token of storage:ebs-csi-controller-sa"},
	}.judge(t, "key-without-permission", "controller-credentials")
}

// A plan still lists a policy on the role while it destroys the attachment.
func TestAPlanThatDetachesThePolicy(t *testing.T) {
	const role, policy = "arn:aws:iam::123456789012:role/ebs", "arn:aws:iam::aws:policy/service-role/AmazonEBSCSIDriverPolicy"
	const plan = `{"format_version": "1.2", "terraform_version": "1.15.5",
	  "configuration": {"root_module": {"resources": [{"address": "aws_iam_role.ebs", "expressions": {}}]}},
	  "resource_changes": [{"address": "%s.ebs", "type": "aws_iam_role_policy_attachment", "change": {"actions": ["delete"]}}],
	  "prior_state": {"values": {"root_module": {"resources": [
	    {"address": "aws_eks_cluster.c", "type": "aws_eks_cluster", "values": {"name": "c", "version": "1.33"}},
	    {"address": "aws_eks_node_group.a", "type": "aws_eks_node_group", "values": {"cluster_name": "c", "node_group_name": "a"}},
	    {"address": "aws_eks_addon.ebs", "type": "aws_eks_addon",
	      "values": {"cluster_name": "c", "addon_name": "aws-ebs-csi-driver", "service_account_role_arn": %[2]q}},
	    {"address": "aws_iam_role.ebs", "type": "aws_iam_role", "values": {"name": "ebs", "arn": %[2]q, "managed_policy_arns": [%[3]q],
	      "assume_role_policy": "{\"Statement\": {\"Effect\": \"Allow\", \"Action\": \"sts:*\", \"Principal\": {\"Federated\": \"p\"}}}"}},
	    {"address": "%[1]s.ebs", "type": "aws_iam_role_policy_attachment", "values": {"role": %[4]q, "policy_arn": %[3]q}}]}}}}`
	for detachedFrom, want := range map[string]string{"ebs": "would be denied by EC2", "other": ""} {
		t.Run(detachedFrom, func(t *testing.T) {
			inFolder(t, map[string]string{"plan.json": fmt.Sprintf(plan, "aws_iam_role_policy_attachment", role, policy, detachedFrom)})
			if said := saidOf(t, "controller-credentials"); want == "" && said != "" || !strings.Contains(said, want) {
				t.Errorf("want %q, got %q", want, said)
			}
		})
	}
}

func TestADriverInAnotherRootIsJudgedWithTheNodesRole(t *testing.T) {
	const eks = `module "eks" {
	  source     = "terraform-aws-modules/eks/aws"
	  version    = "~> 20.0"
	  cluster_name = "demo"
	  subnet_ids = ["subnet-1"]
	  eks_managed_node_groups = { db = { iam_role_additional_policies = { %s } } }
	}`
	const chart = `resource "helm_release" "ebs" { chart = "aws-ebs-csi-driver" }`
	bare := fmt.Sprintf(eks, "")
	allowed := fmt.Sprintf(eks, `ebs = "arn:aws:iam::aws:policy/service-role/AmazonEBSCSIDriverPolicy"`)
	association := block(`resource "aws_eks_pod_identity_association" "ebs"`, `cluster_name = "demo"`,
		`namespace = "kube-system"`, `service_account = "ebs-csi-controller-sa"`, `role_arn = "arn:aws:iam::1:role/ebs"`)
	for name, test := range map[string]struct{ cluster, addons, iam, want string }{
		"the nodes have the policy": {allowed, chart, "", ""},
		"they lack it":              {bare, chart, "", "would have no AWS credentials"},
		"a third root gives a role": {bare, chart, association, "would wait for a Pod Identity agent"},
		"no cluster":                {"", chart, "", "not checked: The controller's IAM settings are not in the input"},
		"no driver":                 {bare, "", "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, map[string]string{"eks/main.tf": test.cluster, "addons/main.tf": test.addons, "iam/main.tf": test.iam})
			ebsk8s("", "check", ".").expect(t, exitClean) // a root that is not here may give the role
			if said := saidOf(t, "controller-credentials"); test.want == "" && said != "" || !strings.Contains(said, test.want) {
				t.Errorf("want %q, got %q", test.want, said)
			}
		})
	}
}
