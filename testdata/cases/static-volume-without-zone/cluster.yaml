apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: demo, region: us-east-1, version: "1.29"}
availabilityZones: [us-east-1a, us-east-1b]
iam: {withOIDC: true}
managedNodeGroups:
  - name: ng-1a
    instanceTypes: [m7i.large, m7a.large]
    desiredCapacity: 2
    availabilityZones: [us-east-1a]
  - name: ng-1b
    instanceTypes: [m7i.large, m7a.large]
    desiredCapacity: 2
    availabilityZones: [us-east-1b]
addons:
  - name: aws-ebs-csi-driver
    wellKnownPolicies: {ebsCSIController: true}
