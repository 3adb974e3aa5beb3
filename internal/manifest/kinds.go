package manifest

import (
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/yamldoc"
)

// kind is a kind of object that is read. The API group tells ours from another project's Cluster or NodePool.
type kind struct {
	// apiVersion is the current one. Any other version of its group is read too.
	apiVersion, name string
	read             func(*reader, *yamldoc.Node)
	// strict is set when a fault in such an object refuses its text. Otherwise the object is listed as not read.
	strict bool
	holds  holding
}

// holding is what a cluster may have beyond the model, once an object was not read.
type holding int

const (
	// onlyItself is for an object whose absence no rule reports.
	onlyItself holding = iota
	nodeGroups
	anything
)

var kinds = append([]kind{
	{"eksctl.io/v1alpha5", "ClusterConfig", (*reader).eksctlCluster, true, anything},
	{"kops.k8s.io/v1alpha2", "Cluster", (*reader).kopsCluster, true, anything},
	{"kops.k8s.io/v1alpha2", "InstanceGroup", (*reader).instanceGroup, true, nodeGroups},
	{"karpenter.sh/v1", "NodePool", (*reader).nodePool, true, nodeGroups},
	{"karpenter.sh/v1alpha5", "Provisioner", (*reader).provisioner, false, nodeGroups},
	{"karpenter.k8s.aws/v1", "EC2NodeClass", (*reader).nodeClass, true, onlyItself},
	{"storage.k8s.io/v1", "StorageClass", (*reader).storageClass, true, anything},
	{"storage.k8s.io/v1", "VolumeAttributesClass", (*reader).attributesClass, false, onlyItself},
	{"v1", "PersistentVolumeClaim", (*reader).persistentVolumeClaim, true, onlyItself},
	{"v1", "PersistentVolume", (*reader).persistentVolume, true, onlyItself},
	{"apps/v1", cluster.StatefulSet, (*reader).statefulSet, true, onlyItself},
	{"apps/v1", cluster.Deployment, (*reader).deployment, true, onlyItself},
	{"apps/v1", cluster.ReplicaSet, (*reader).replicaSet, false, onlyItself},
	{"apps/v1", cluster.DaemonSet, (*reader).daemonSet, false, onlyItself},
	{"batch/v1", cluster.Job, (*reader).job, false, onlyItself},
	{"batch/v1", cluster.CronJob, (*reader).cronJob, false, onlyItself},
	{"v1", cluster.Pod, (*reader).pod, false, onlyItself},
	{"v1", "ServiceAccount", (*reader).serviceAccount, false, onlyItself},
	{"storage.k8s.io/v1", "CSIDriver", (*reader).csiDriver, false, onlyItself},
}, operatorKinds()...)

func (k kind) group() string { return groupOf(k.apiVersion) }

func kindOf(apiVersion, name string) (kind, bool) {
	for _, k := range kinds {
		if k.name == name && k.group() == groupOf(apiVersion) {
			return k, true
		}
	}
	return kind{}, false
}

func groupOf(apiVersion string) string {
	switch group, _, grouped := strings.Cut(apiVersion, "/"); {
	case !grouped:
		return ""
	case group == "kops": // an older spelling that kOps still reads
		return "kops.k8s.io"
	default:
		return group
	}
}

// mark keeps the rules from reporting the absence of what the unread object may hold.
func (h holding) mark(part *cluster.Cluster) {
	part.HasUnlistedGroups = part.HasUnlistedGroups || h == nodeGroups
	part.HasUnreadInput = part.HasUnreadInput || h == anything
}
