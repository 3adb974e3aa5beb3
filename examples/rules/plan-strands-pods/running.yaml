apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Node
    metadata:
      name: node-1
      resourceVersion: "1"
      labels:
        eks.amazonaws.com/nodegroup: search
        node.kubernetes.io/instance-type: r7i.2xlarge
        topology.kubernetes.io/zone: us-east-1a
        pool: search
  - apiVersion: v1
    kind: Pod
    metadata:
      name: index-0
      namespace: shop
      ownerReferences: [{ kind: StatefulSet, name: index, controller: true }]
    spec:
      nodeName: node-1
      nodeSelector: { pool: search }
      containers: [{ name: index, resources: { requests: { memory: 48Gi } } }]
      volumes: [{ name: data, persistentVolumeClaim: { claimName: data-index-0 } }]
