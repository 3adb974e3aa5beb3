apiVersion: v1
items:
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-03-01T08:00:00Z"
    labels:
      eks.amazonaws.com/nodegroup: db-20260301080000000000000001
      kubernetes.io/hostname: node-a
      kubernetes.io/os: linux
      node.kubernetes.io/instance-type: m5d.4xlarge
      topology.kubernetes.io/zone: us-east-1a
    name: node-a
    resourceVersion: "11"
  spec:
    providerID: aws:///us-east-1a/i-a
  status:
    allocatable: {cpu: 15890m, memory: 60Gi, pods: "110"}
    conditions:
    - {type: Ready, status: "True", lastHeartbeatTime: "2026-03-01T12:00:00Z", lastTransitionTime: "2026-03-01T08:00:00Z"}
    nodeInfo: {kubeletVersion: v1.33.5-eks-113cf36, osImage: Amazon Linux 2023.9.20251110}
- apiVersion: storage.k8s.io/v1
  kind: CSINode
  metadata: {name: node-a}
  spec:
    drivers:
    - {name: ebs.csi.aws.com, nodeID: i-a, allocatable: {count: 17}}
- apiVersion: storage.k8s.io/v1
  kind: CSIDriver
  metadata: {name: ebs.csi.aws.com}
- apiVersion: storage.k8s.io/v1
  kind: StorageClass
  metadata: {name: gp3}
  provisioner: ebs.csi.aws.com
  volumeBindingMode: WaitForFirstConsumer
- apiVersion: apps/v1
  kind: DaemonSet
  metadata: {name: ebs-csi-node, namespace: kube-system, uid: "1"}
  spec:
    template:
      spec:
        containers:
        - {name: ebs-plugin, image: "example.com/aws-ebs-csi-driver:v1.64.0", args: [node, --volume-attach-limit=17]}
- apiVersion: apps/v1
  kind: DaemonSet
  metadata: {name: aws-node, namespace: kube-system}
  spec:
    template:
      spec:
        containers:
        - {name: aws-node, image: "example.com/amazon-k8s-cni:v1.20.4", env: [{name: ENABLE_POD_ENI, value: "false"}]}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: ebs-csi-controller, namespace: kube-system, uid: "2"}
  spec:
    replicas: 1
    template:
      spec:
        containers:
        - {name: ebs-plugin, image: "example.com/aws-ebs-csi-driver:v1.64.0", args: [controller]}
- apiVersion: v1
  kind: Pod
  metadata: {name: ebs-csi-controller-1, namespace: kube-system}
  spec:
    nodeName: node-a
    containers:
    - {name: ebs-plugin, args: [controller], env: [{name: AWS_ROLE_ARN, value: hunter2}]}
  status:
    phase: Running
    conditions: [{type: Ready, status: "True"}]
- apiVersion: v1
  kind: Pod
  metadata: {name: orders-0, namespace: shop, creationTimestamp: "2026-03-01T11:40:00Z"}
  spec:
    nodeName: node-a
    containers:
    - {name: db, env: [{name: PASSWORD, value: hunter2}]}
    volumes:
    - {name: data, persistentVolumeClaim: {claimName: data-orders-0}}
  status:
    phase: Pending
    containerStatuses: [{name: db, state: {waiting: {reason: ContainerCreating}}}]
- apiVersion: v1
  kind: Pod
  metadata: {name: orders-1, namespace: shop, creationTimestamp: "2026-03-01T11:35:00Z"}
  spec:
    containers:
    - {name: db, env: [{name: PASSWORD, value: hunter2}]}
    volumes:
    - {name: data, persistentVolumeClaim: {claimName: data-orders-1}}
  status: {phase: Pending}
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: data-orders-0, namespace: shop}
  spec: {accessModes: [ReadWriteOnce], storageClassName: gp3, volumeName: pvc-0}
  status: {phase: Bound}
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: data-orders-1, namespace: shop}
  spec: {accessModes: [ReadWriteOnce], storageClassName: gp3, volumeName: pvc-1}
  status: {phase: Bound}
- apiVersion: v1
  kind: PersistentVolume
  metadata: {name: pvc-0}
  spec:
    claimRef: {name: data-orders-0, namespace: shop}
    csi: {driver: ebs.csi.aws.com, volumeHandle: vol-0}
    nodeAffinity:
      required:
        nodeSelectorTerms:
        - matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [us-east-1a]}]
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    labels: {failure-domain.beta.kubernetes.io/zone: us-east-1c}
    name: pvc-1
  spec:
    awsElasticBlockStore: {volumeID: "aws://us-east-1c/vol-1"}
    claimRef: {name: data-orders-1, namespace: shop}
- apiVersion: storage.k8s.io/v1
  kind: VolumeAttachment
  metadata: {name: csi-0, creationTimestamp: "2026-03-01T11:40:00Z"}
  spec: {attacher: ebs.csi.aws.com, nodeName: node-a, source: {persistentVolumeName: pvc-0}}
  status: {attached: false}
- apiVersion: v1
  involvedObject: {kind: Pod, name: orders-1, namespace: shop}
  kind: Event
  lastTimestamp: "2026-03-01T11:58:00Z"
  message: "0/1 nodes are available: 1 node(s) didn't match PersistentVolume's node affinity."
  metadata: {name: orders-1.1, namespace: shop}
  reason: FailedScheduling
kind: List
metadata:
  resourceVersion: ""
