# All that ebsk8s asks of a cluster. Bind it with:
#   kubectl create clusterrolebinding ebsk8s --clusterrole=ebsk8s --group=YOUR_GROUP
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ebsk8s
rules:
  - apiGroups: [""]
    resources: [events, nodes, persistentvolumeclaims, persistentvolumes, pods]
    verbs: [list]
  - apiGroups: [apps]
    resources: [daemonsets, deployments, statefulsets]
    verbs: [list]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list]
  - apiGroups: [storage.k8s.io]
    resources: [csidrivers, csinodes, storageclasses, volumeattachments, volumeattributesclasses]
    verbs: [list]
  - apiGroups: [karpenter.sh]
    resources: [nodepools]
    verbs: [list]
  - apiGroups: [karpenter.k8s.aws]
    resources: [ec2nodeclasses]
    verbs: [list]
