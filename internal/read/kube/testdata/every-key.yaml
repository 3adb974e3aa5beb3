# The keys that are read, each with a value that changes the model. Names that users choose begin with x.
apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: demo, version: "1.33", tags: {xteam: a}}
availabilityZones: [us-east-1a, us-east-1b]
vpc: {subnets: {private: {xone: {id: subnet-1, az: us-east-1a}}, public: {xtwo: {id: subnet-2, az: us-east-1b}}}}
kubernetesNetworkConfig: {ipFamily: IPv6}
iam:
  withOIDC: true
  serviceAccounts: [{metadata: {name: a}, attachRoleARN: "arn:aws:iam::1:role/a", wellKnownPolicies: {ebsCSIController: true}}]
  podIdentityAssociations: [{serviceAccountName: ebs-csi-controller-sa, roleARN: "arn:aws:iam::1:role/b"}]
addonsConfig: {autoApplyPodIdentityAssociations: true, disableDefaultAddons: true}
addons:
- {name: aws-ebs-csi-driver, version: v1.50.0-eksbuild.1, configurationValues: "{}", serviceAccountRoleARN: "arn:aws:iam::1:role/c"}
autoModeConfig: {enabled: true}
fargateProfiles: [{name: f, selectors: [{namespace: a, labels: {xapp: a}}]}]
karpenter: {version: 1.5.0}
managedNodeGroups:
- name: a
  instanceTypes: [m5.large]
  spot: true
  subnets: [subnet-1]
  privateNetworking: true
  minSize: 1
  maxSize: 9
  desiredCapacity: 4
  amiFamily: Bottlerocket
  additionalVolumes: [{}]
  efaEnabled: true
  disablePodIMDS: true
  maxPodsPerNode: 20
  labels: {xrole: a}
  tags: {xteam: b}
  propagateASGTags: true
  taints: [{key: a, value: b, effect: NoSchedule}]
  iam: {withAddonPolicies: {ebs: true}}
- {name: b, instanceSelector: {xcpus: 2}, launchTemplate: {}, localZones: [us-east-1-bos-1a], iam: {instanceRoleARN: a}}
nodeGroups:
- {name: c, instanceType: c5.large, availabilityZones: [us-east-1a], kubeletExtraConfig: {maxPods: 9}}
- {name: d, instancesDistribution: {instanceTypes: [r5.large]}, iam: {attachPolicyARNs: [a]}}
---
apiVersion: kops.k8s.io/v1alpha2
kind: Cluster
metadata: {name: other}
spec:
  cloudProvider: aws
  kubernetesVersion: 1.30.1
  cloudConfig: {awsEBSCSIDriver: {managed: true, version: v1.40.0, volumeAttachLimit: 9, hostNetwork: true}}
  iam: {useServiceAccountExternalPermissions: true}
  cloudLabels: {xteam: a}
  subnets: [{name: a, zone: us-east-1a, type: Private}, {name: b, zone: us-east-1b, type: Utility}]
  networking: {amazonvpc: {env: [{name: MAX_ENI, value: "2"}]}}
  kubelet: {maxPods: 30}
  clusterAutoscaler: {enabled: true, image: "autoscaler:v1.28.0"}
---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata: {name: a, labels: {kops.k8s.io/cluster: other}}
spec:
  role: Node
  machineType: m5.large
  mixedInstancesPolicy: {instances: [m5a.large]}
  minSize: 1
  maxSize: 7
  subnets: [a]
  taints: ["a=b:NoSchedule"]
  nodeLabels: {xrole: a}
  volumes: [{}]
  instanceMetadata: {httpPutResponseHopLimit: 3, httpTokens: optional}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: a}
spec:
  limits: {cpu: 100}
  template:
    metadata: {labels: {xrole: a}}
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: a}
      requirements: [{key: kubernetes.io/arch, operator: In, values: [amd64]}]
      taints: [{key: a, effect: NoSchedule}]
      startupTaints: [{key: b, effect: NoExecute}]
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: a}
spec:
  amiSelectorTerms: [{alias: al2023@latest}]
  blockDeviceMappings: [{deviceName: /dev/xvda}, {deviceName: /dev/xvdb}]
  networkInterfaces: [{networkCardIndex: 1}]
  kubelet: {maxPods: 20, podsPerCore: 2}
  metadataOptions: {httpEndpoint: disabled, httpTokens: optional, httpPutResponseHopLimit: 2}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: a, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}
provisioner: ebs.csi.aws.com
volumeBindingMode: WaitForFirstConsumer
parameters: {xtype: gp3}
allowedTopologies: [{matchLabelExpressions: [{key: topology.kubernetes.io/zone, values: [us-east-1a]}]}]
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttributesClass
metadata: {name: a}
driverName: ebs.csi.aws.com
parameters: {xiops: "4000"}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: a, namespace: b}
spec:
  storageClassName: a
  volumeName: a
  volumeAttributesClassName: a
  volumeMode: Block
  accessModes: [ReadWriteMany]
  resources: {requests: {storage: 1Gi}}
  dataSource: {kind: VolumeSnapshot}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: a}
spec:
  storageClassName: a
  csi: {driver: ebs.csi.aws.com}
  claimRef: {namespace: b, name: a}
  nodeAffinity:
    required:
      nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [us-east-1a]}]}]
status: {phase: Released}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: a}
spec:
  replicas: 3
  ordinals: {start: 2}
  volumeClaimTemplates: [{metadata: {name: a}}]
  template:
    metadata: {labels: {xapp: a}, annotations: {xnote: a}}
    spec:
      nodeName: a
      nodeSelector: {xrole: a}
      securityContext: {fsGroup: 1}
      tolerations: [{key: a, operator: Exists, effect: NoExecute, tolerationSeconds: 3}]
      topologySpreadConstraints: [{maxSkew: 1, topologyKey: a, whenUnsatisfiable: DoNotSchedule}]
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: a, labelSelector: {matchLabels: {xapp: a}}}]
      containers: [{resources: {requests: {cpu: 1}, limits: {memory: 1Gi}}}]
      initContainers: [{restartPolicy: Always, resources: {requests: {cpu: 1}}}]
      volumes:
      - {name: b, persistentVolumeClaim: {claimName: a}}
      - {name: c, ephemeral: {volumeClaimTemplate: {spec: {storageClassName: a}}}}
      - {name: d, awsElasticBlockStore: {}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: a}
spec:
  strategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 0, maxSurge: 1}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: a}
spec:
  jobTemplate:
    spec: {parallelism: 5, completions: 3, template: {spec: {volumes: [{persistentVolumeClaim: {claimName: a}}]}}}
---
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata: {name: a}
spec:
  instances: 3
  storage: {size: 1Gi, storageClass: a}
  walStorage: {size: 1Gi}
  affinity: {nodeSelector: {xrole: a}, tolerations: [{operator: Exists}]}
---
apiVersion: elasticsearch.k8s.elastic.co/v1
kind: Elasticsearch
metadata: {name: a}
spec:
  nodeSets:
  - {name: a, count: 3, podTemplate: {spec: {nodeSelector: {xrole: a}}}, volumeClaimTemplates: [{spec: {storageClassName: a}}]}
