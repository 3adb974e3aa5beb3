package kube

import (
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/eksctl"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// kind is a kind of object that is read. The API group tells ours from another project's Cluster or NodePool.
type kind struct {
	// apiVersion is the current one. Any other version of its group is read too.
	apiVersion, name string
	read             func(*reader, *value.Node)
	// strict is set when a fault in such an object refuses its text. Otherwise the object is listed as not read.
	strict bool
	// holds is what a cluster may have beyond the model, once such an object was not read.
	holds gap.Things
}

var kinds = append([]kind{
	{"eksctl.io/v1alpha5", "ClusterConfig", (*reader).eksctlCluster, true, gap.Anything},
	{"kops.k8s.io/v1alpha2", "Cluster", (*reader).kopsCluster, true, gap.Anything},
	{"kops.k8s.io/v1alpha2", "InstanceGroup", (*reader).instanceGroup, true, gap.Groups},
	{"karpenter.sh/v1", "NodePool", (*reader).nodePool, true, gap.Groups},
	{"karpenter.sh/v1alpha5", "Provisioner", (*reader).provisioner, false, gap.Groups},
	{"karpenter.k8s.aws/v1", "EC2NodeClass", (*reader).nodeClass, true, gap.Nothing},
	{"storage.k8s.io/v1", "StorageClass", (*reader).storageClass, true, gap.Anything},
	{"storage.k8s.io/v1", "VolumeAttributesClass", (*reader).attributesClass, false, gap.Nothing},
	{"v1", "PersistentVolumeClaim", (*reader).persistentVolumeClaim, true, gap.Nothing},
	{"v1", "PersistentVolume", (*reader).persistentVolume, true, gap.Nothing},
	{"apps/v1", cluster.StatefulSet, (*reader).statefulSet, true, gap.Nothing},
	{"apps/v1", cluster.Deployment, (*reader).deployment, true, gap.Nothing},
	{"apps/v1", cluster.ReplicaSet, (*reader).replicaSet, false, gap.Nothing},
	{"apps/v1", cluster.DaemonSet, (*reader).daemonSet, false, gap.Nothing},
	{"batch/v1", cluster.Job, (*reader).job, false, gap.Nothing},
	{"batch/v1", cluster.CronJob, (*reader).cronJob, false, gap.Nothing},
	{"v1", cluster.Pod, (*reader).pod, false, gap.Nothing},
	{"autoscaling/v2", "HorizontalPodAutoscaler", (*reader).scaler, false, gap.Nothing},
	{"keda.sh/v1alpha1", "ScaledObject", (*reader).scaler, false, gap.Nothing},
	{"policy/v1", "PodDisruptionBudget", (*reader).budget, false, gap.Nothing},
	{"v1", "ServiceAccount", (*reader).serviceAccount, false, gap.Nothing},
	{"storage.k8s.io/v1", "CSIDriver", (*reader).csiDriver, false, gap.Nothing},
	{"velero.io/v1", "VolumeSnapshotLocation", (*reader).snapshotLocation, false, gap.Nothing},
}, operatorKinds()...)

func (r *reader) eksctlCluster(node *value.Node) {
	r.found.eksctl = append(r.found.eksctl, eksctl.Read(&r.Reader, node))
}

func (r *reader) kopsCluster(node *value.Node) { r.found.kops.ReadCluster(&r.Reader, node) }

func (r *reader) instanceGroup(node *value.Node) { r.found.kops.ReadGroup(&r.Reader, node) }

func (k kind) group() string { return GroupOf(k.apiVersion) }

func kindOf(apiVersion, name string) (kind, bool) {
	for _, k := range kinds {
		if k.name == name && k.group() == GroupOf(apiVersion) {
			return k, true
		}
	}
	return kind{}, false
}

// GroupOf returns the API group of an apiVersion.
func GroupOf(apiVersion string) string {
	switch group, _, grouped := strings.Cut(apiVersion, "/"); {
	case !grouped:
		return ""
	case group == "kops": // an older spelling that kOps still reads
		return "kops.k8s.io"
	default:
		return group
	}
}
