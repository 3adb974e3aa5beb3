package planning

import "testing"

func TestControllerRoleAndKeys(t *testing.T) {
	const (
		ebs   = "policy_arns: ['arn:aws:iam::aws:policy/service-role/AmazonEBSCSIDriverPolicy']"
		pods  = `trust_policy: '{"Statement": {"Effect": "Allow", "Action": "sts:*", "Principal": {"Service": "pods.eks.amazonaws.com"}}}'`
		class = `, manifests: ["{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: a},
			provisioner: ebs.csi.aws.com, volumeBindingMode: WaitForFirstConsumer, parameters: {kmsKeyId: alias/disks}}"]`
		toRole = `'{"Statement": {"Effect": "Allow", "Action": "kms:*", "Principal": {"AWS": "arn:aws:iam::1:role/ebs"}}}'`
		warns  = "warning controller-credentials at controller_role"
	)
	role := func(settings string) string { return dbGroup + ", controller_role: {" + settings + "}" }
	table{
		"sound":             {role(ebs + ", pod_identity: true, pod_identity_agent: true, " + pods), "!controller-credentials"},
		"no policy":         {role(""), warns, "would be denied by EC2"},
		"an unknown policy": {role("policy_arns: [UNKNOWN]"), "!" + warns},
		"no agent":          {role(ebs + ", pod_identity: true, pod_identity_agent: false"), warns, "agent that the cluster lacks"},
		"the wrong trust":   {role(ebs + ", " + pods), warns, "kube-system:ebs-csi-controller-sa"},
		"an unknown way":    {role(ebs + ", pod_identity: UNKNOWN, " + pods), "!" + warns},
		"no document":       {role("policies: [policy.json]"), "fault at controller_role.policies[0]"},
		"a key":             {role(ebs) + class + ", kms_keys: [{ids: [alias/disks]}]", "warning kms-key-denied at manifests[0]"},
		"that names the role": {
			role(ebs+", arn: 'arn:aws:iam::1:role/ebs'") + class + ", kms_keys: [{ids: [alias/disks], policy: " + toRole + "}]",
			"!kms-key-denied",
		},
		"an unknown key": {role(ebs) + class + ", kms_keys: [{ids: [UNKNOWN]}]", "!warning kms-key-denied"},
		"a nameless key": {role(ebs) + ", kms_keys: [{}]", "fault at kms_keys[0]"},
	}.run(t, clusterCheck)
}
