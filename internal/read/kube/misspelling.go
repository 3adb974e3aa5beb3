package kube

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/object"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

var wellFormedVersion = regexp.MustCompile(`^([a-z0-9.-]+/)?v\d+((alpha|beta)\d+)?$`)

// checkVersion looks at an object that is read. A version that is well formed may be older or newer than ours.
func (r *reader) checkVersion(k kind) {
	switch written := r.Object.APIVersion; {
	case written == "":
		r.SpellKeys(r.Object.Node, "apiVersion")
	case !wellFormedVersion.MatchString(written) && !value.IsPlaceholder(written):
		r.Misspelled(r.OriginOf("apiVersion"), object.RoleVersion, written, k.apiVersion)
	}
}

// otherKind keeps a typo from hiding an object.
func (r *reader) otherKind(node *value.Node) {
	apiVersion, name := r.Object.APIVersion, r.Object.Kind
	r.spellDeferred()
	r.noteStorage()
	r.noteAssociation()
	r.noteLocalCluster()
	var inGroup, strict []string
	for _, k := range kinds {
		if k.name == name && k.isMeantBy(apiVersion) {
			r.checkMissingVersion(k)
			return
		}
		if k.group() == GroupOf(apiVersion) {
			inGroup = append(inGroup, k.name, k.name+"List")
		}
		// Text outside Kubernetes may say v1 too, so nothing in the core group is refused.
		if k.group() == GroupOf(apiVersion) && k.group() != "" && k.strict {
			strict = append(strict, k.name)
		}
	}
	if apiVersion == "" && name != "" {
		r.SpellKeys(node, "apiVersion")
	}
	if len(inGroup) == 0 || apiVersion == "" {
		return
	}
	if name == "" {
		r.SpellKeys(node, "kind")
	} else if !slices.Contains(otherKinds, name) {
		r.Spell(r.OriginOf("kind"), object.RoleKind, name, append(inGroup, "List")...)
	}
	if len(strict) > 0 && name == "" {
		r.Failf(node.Origin, "an object of %s needs a kind", apiVersion)
	} else if near := phrase.DidYouMean(name, strict); near != "" {
		r.Failf(node.Origin, "%s has no kind %q.%s", apiVersion, name, near)
	}
}

// otherKinds are real, and near misses of ours.
var otherKinds = []string{"NodeList"}

// isMeantBy tells whether an API version that lacks this kind is a slip for the kind's own.
func (k kind) isMeantBy(apiVersion string) bool {
	group := GroupOf(apiVersion)
	_, nearGroup := phrase.NearMiss(group, []string{k.group()})
	_, nearWhole := phrase.NearMiss(apiVersion, []string{k.apiVersion})
	// Many projects have a Cluster or a Tenant, so only its own group's near misses count.
	isOperators := slices.ContainsFunc(operators, func(row operator) bool { return row.kind == k.name })
	if nearGroup || nearWhole || isOperators {
		return nearGroup || nearWhole
	}
	isOurs := slices.ContainsFunc(kinds, func(other kind) bool { return other.strict && other.group() == group })
	return (isOurs || group == "core") && !value.IsPlaceholder(apiVersion)
}

// checkMissingVersion looks at an object that has one of our kinds under a wrong API version, or under none.
func (r *reader) checkMissingVersion(k kind) {
	if written := r.Object.APIVersion; written != "" {
		r.Misspelled(r.OriginOf("apiVersion"), object.RoleVersion, written, k.apiVersion)
		return
	}
	r.SpellKeys(r.Object.Node, "apiVersion")
	if len(r.Part.Misspellings) == 0 && r.Object.At("metadata") != nil {
		r.Gapf(gap.Fix, gap.Nothing, "%s was not read, as it has no apiVersion.", r.Object)
	}
}

var (
	ebsProvisioners = []string{cluster.DriverProvisioner, cluster.InTreeProvisioner, cluster.AutoModeProvisioner}
	// otherProvisioners are real, and near misses of ours.
	otherProvisioners = []string{
		"efs.csi.aws.com", "fsx.csi.aws.com", "s3.csi.aws.com", "efs.csi.eks.amazonaws.com", "kubernetes.io/aws-efs",
	}
	wordEBS = regexp.MustCompile(`(?i)(^|[^a-z])ebs($|[^a-z])`)
)

// spellProvisioner also takes for a slip any other name that speaks of both EBS and AWS.
func (r *reader) spellProvisioner(at value.Origin, written string, names ...string) {
	if slices.Contains(ebsProvisioners, written) || slices.Contains(otherProvisioners, written) {
		return
	}
	speaksOfEBS := wordEBS.MatchString(written) && strings.Contains(strings.ToLower(written), "aws")
	if !r.Spell(at, object.RoleProvisioner, written, names...) && speaksOfEBS {
		r.Misspelled(at, object.RoleProvisioner, written, cluster.DriverProvisioner)
	}
}

var (
	// wellKnownLabels are the node labels whose meaning the rules know.
	wellKnownLabels = slices.Concat(cluster.ZoneLabels, cluster.TypeLabels,
		[]string{cluster.ZoneIDLabel, corev1.LabelHostname, corev1.LabelArchStable, corev1.LabelOSStable})
	// otherLabels are real, and near misses of those.
	otherLabels = []string{"topology.efs.csi.aws.com/zone", "topology.fsx.csi.aws.com/zone"}
)

func (r *reader) spellLabel(at value.Origin, written string) {
	if !slices.Contains(otherLabels, written) {
		r.Spell(at, object.RoleKey, written, wellKnownLabels...)
	}
}
