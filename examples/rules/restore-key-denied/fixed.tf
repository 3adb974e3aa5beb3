locals {
  key = "arn:aws:kms:us-east-1:111122223333:key/1234abcd-12ab-34cd-56ef-1234567890ab"
}

resource "ebsk8s_cluster_check" "this" {
  kms_keys = [{ ids = [local.key] }]

  manifests = [<<-EOT
    apiVersion: eksctl.io/v1alpha5
    kind: ClusterConfig
    metadata: { name: shop, region: us-east-1, version: "1.33" }
    addons:
      - { name: aws-ebs-csi-driver, version: v1.64.0-eksbuild.1, serviceAccountRoleARN: "arn:aws:iam::111122223333:role/ebs" }
    iam:
      withOIDC: true
      serviceAccounts:
        - metadata: { name: velero, namespace: velero }
          attachPolicy:
            Statement:
              - Effect: Allow
                Action: ["ec2:CreateSnapshot", "ec2:CreateTags", "ec2:CreateVolume", "ec2:Describe*"]
                Resource: "*"
              - Effect: Allow
                Action: ["kms:CreateGrant", "kms:ReEncrypt*"]
                Resource: "${local.key}"
    ---
    apiVersion: storage.k8s.io/v1
    kind: StorageClass
    metadata: { name: encrypted }
    provisioner: ebs.csi.aws.com
    volumeBindingMode: WaitForFirstConsumer
    parameters: { encrypted: "true", kmsKeyId: "${local.key}" }
    ---
    apiVersion: apps/v1
    kind: Deployment
    metadata: { name: velero, namespace: velero }
    spec:
      template:
        spec:
          serviceAccountName: velero
          containers:
            - { name: velero, image: "velero/velero:v1.16.0", args: [server] }
    ---
    apiVersion: velero.io/v1
    kind: VolumeSnapshotLocation
    metadata: { name: default, namespace: velero }
    spec: { provider: aws, config: { region: us-east-1 } }
  EOT
  ]
}
