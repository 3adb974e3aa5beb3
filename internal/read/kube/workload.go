package kube

import (
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/object"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// replicated is a StatefulSet, a Deployment, a ReplicaSet or a DaemonSet.
type replicated struct {
	Metadata object.Metadata
	Spec     struct {
		Replicas             *int
		Template             podTemplate
		VolumeClaimTemplates []claim
		Ordinals, Strategy   *value.Node
	}
}

func (r *reader) replicated(node *value.Node) (replicated, cluster.Workload) {
	var written replicated
	r.Decode(node, &written)
	w := r.newWorkload(written.Metadata, written.Spec.Template, written.Spec.VolumeClaimTemplates...)
	w.Replicas = r.Count(node.Origin, "spec.replicas", written.Spec.Replicas, 1)
	w.Origins.Note(cluster.OfReplicas, node.OriginAt("spec", "replicas"))
	w.Origins.Note(cluster.OfStrategy, node.OriginAt("spec", "strategy", "type"), node.OriginAt("spec", "strategy"))
	r.assumeOne(&w, "spec.replicas")
	return written, w
}

// assumeOne keeps a workload whose number of pods is not known, and says so.
func (r *reader) assumeOne(w *cluster.Workload, paths ...string) {
	if r.Excuse(paths...) && w.MountsVolumes() {
		r.Gapf(gap.Settle, gap.Nothing, "%s was checked with one pod, as their number is not known.", r.Object)
	}
}

func (r *reader) statefulSet(node *value.Node) {
	written, w := r.replicated(node)
	var ordinals struct{ Start int }
	r.DecodeAside(written.Spec.Ordinals, "spec.ordinals", &ordinals)
	w.FirstOrdinal = max(ordinals.Start, 0)
	r.addWorkload(w)
}

func (r *reader) deployment(node *value.Node) {
	written, w := r.replicated(node)
	pod := written.Spec.Template.Spec
	containers := pod.containers()
	if at := slices.IndexFunc(containers, IsDriver); at >= 0 {
		r.controller(w, pod, at)
		return
	}
	r.neighbours(containers)
	r.velero(w, pod)
	w.Strategy = r.strategy(written.Spec.Strategy)
	r.addWorkload(w)
}

func (r *reader) strategy(node *value.Node) appsv1.DeploymentStrategy {
	var written struct {
		Type          appsv1.DeploymentStrategyType
		RollingUpdate *struct{ MaxUnavailable, MaxSurge *string }
	}
	if !r.DecodeAside(node, "spec.strategy", &written) || node != nil && node.WithoutPlaceholders().HoldsUnknown() {
		return appsv1.DeploymentStrategy{Type: cluster.UnknownText}
	}
	strategy := appsv1.DeploymentStrategy{Type: written.Type}
	if rolling := written.RollingUpdate; rolling != nil {
		strategy.RollingUpdate = &appsv1.RollingUpdateDeployment{
			MaxUnavailable: countOrPercent(rolling.MaxUnavailable),
			MaxSurge:       countOrPercent(rolling.MaxSurge),
		}
	}
	return strategy
}

func countOrPercent(text *string) *intstr.IntOrString {
	if text == nil {
		return nil
	}
	return new(intstr.Parse(*text))
}

func (r *reader) replicaSet(node *value.Node) {
	_, w := r.replicated(node)
	r.addWorkload(w)
}

func (r *reader) daemonSet(node *value.Node) {
	written, w := r.replicated(node)
	pod := written.Spec.Template.Spec
	containers := pod.containers()
	if at := slices.IndexFunc(containers, IsDriver); at >= 0 {
		r.plugin(w, pod, at)
		return
	}
	r.neighbours(containers)
	r.addWorkload(w)
}

type jobSpec struct {
	value.Node
	Parallelism, Completions *int
	Template                 podTemplate
}

func (r *reader) newJob(meta object.Metadata, spec jobSpec, path string) cluster.Workload {
	w := r.newWorkload(meta, spec.Template)
	parallelism := r.Count(r.Object.Origin, "parallelism", spec.Parallelism, 1)
	w.Replicas = min(parallelism, r.Count(r.Object.Origin, "completions", spec.Completions, parallelism))
	w.Origins.Note(cluster.OfReplicas, spec.OriginAt("parallelism"))
	r.assumeOne(&w, path+".parallelism", path+".completions")
	return w
}

func (r *reader) job(node *value.Node) {
	var written struct {
		Metadata object.Metadata
		Spec     jobSpec
	}
	ended := func(condition *value.Node) bool {
		name := condition.TextAt("type")
		return (name == "Complete" || name == "Failed") && condition.At("status").Is(true)
	}
	if !slices.ContainsFunc(node.At("status", "conditions").Elements(), ended) && r.Decode(node, &written) {
		r.addWorkload(r.newJob(written.Metadata, written.Spec, "spec"))
	}
}

func (r *reader) cronJob(node *value.Node) {
	var written struct {
		Metadata object.Metadata
		Spec     struct{ JobTemplate struct{ Spec jobSpec } }
	}
	if r.Decode(node, &written) {
		r.addWorkload(r.newJob(written.Metadata, written.Spec.JobTemplate.Spec, "spec.jobTemplate.spec"))
	}
}

func (r *reader) pod(node *value.Node) {
	var written podTemplate
	phase := corev1.PodPhase(node.TextAt("status", "phase"))
	if phase != corev1.PodSucceeded && phase != corev1.PodFailed && r.Decode(node, &written) {
		r.addWorkload(r.newWorkload(written.Metadata, written))
	}
}

// addWorkload keeps every StatefulSet and Deployment, and of the far more numerous other kinds those with volumes
// or EFA. Any other DaemonSet is kept apart for the room that it takes, if it is known where it runs.
func (r *reader) addWorkload(w cluster.Workload) {
	mayMount := w.MountsVolumes() || slices.ContainsFunc(r.Unknown(), hidesVolumes)
	r.Excuse("metadata.labels", "metadata.annotations", "spec.template.metadata.annotations")
	isKnown := mayMount || !r.Excuse("")
	if mayMount || w.AsksForEFA || w.Kind == cluster.StatefulSet || w.Kind == cluster.Deployment {
		w.Origins = r.Kept(w.Origins)
		r.Part.Workloads = append(r.Part.Workloads, w)
	} else if w.Kind == cluster.DaemonSet && isKnown {
		w.Origins, w.Annotations = nil, nil
		r.Part.DaemonSets = append(r.Part.DaemonSets, w)
	}
}

// hidesVolumes tells whether an unknown value at this path could hold a pod's volumes.
func hidesVolumes(path string) bool {
	return strings.Contains(path, "volume") || strings.HasSuffix(path, "spec") || strings.HasSuffix(path, "emplate")
}
