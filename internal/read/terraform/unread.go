package terraform

import (
	"regexp"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/source"
)

var (
	// ofClusters matches the names and sources of code that may add to a cluster.
	ofClusters = regexp.MustCompile(`(?i)eks|k8s|kube|helm|karpenter|ebs.?csi|argo|flux|oidc_provider`)
	// ofOtherThings matches the sources of well-known modules that make nothing for a cluster.
	ofOtherThings = regexp.MustCompile(`terraform-aws-modules/|cloudposse/(label|vpc|dynamic-subnets)/|aws-ia/vpc/`)
	ofNodes       = regexp.MustCompile(`(?i)/eks/|terraform-aws-eks|autoscaling`)
)

// ownChecks are the provider's resources that run the rules, on groups that the code may not make itself.
var ownChecks = []string{"ebsk8s_cluster_check", "ebsk8s_csi_addon"}

// noteUnread names the modules that were not read. It returns those that bear on no cluster.
func (in *reader) noteUnread(root *source.Root) []cluster.Gap {
	isCluster := func(part *cluster.Cluster) bool { return !part.IsEmpty() || part.Name != "" }
	hasCluster := slices.ContainsFunc(in.parts, isCluster)
	var apart cluster.Cluster
	for _, call := range root.Unread() {
		isHarmless := ofOtherThings.MatchString(call.Source) && !ofNodes.MatchString(call.Source)
		words := slices.Concat([]string{call.Source, call.Place.Address}, call.Arguments)
		part := &apart
		if hasCluster || !isHarmless && slices.ContainsFunc(words, ofClusters.MatchString) {
			part = in.part("")
		}
		hides := gap.Anything
		if isHarmless {
			hides = gap.Nothing
		}
		part.AddNotRead(call.Cause.Step, hides, "%s", call.Cause.Reason)
	}
	// A file of variables may switch on all that the root makes.
	if files := root.UnusedVariableFiles(); len(files) > 0 &&
		(hasCluster || slices.ContainsFunc(root.Words(), ofClusters.MatchString)) {
		part := &apart
		if hasCluster {
			part = in.part("")
		}
		part.AddNotRead(gap.Variables, gap.Nothing, "%s was checked without %s. Pass one with --var-file.",
			root.Folder, phrase.And(files))
	}
	for _, folder := range root.OnlyTried(ofClusters) {
		apart.AddNotRead(gap.CallModule, gap.Nothing,
			"The module in %s was checked only as examples and tests call it, and not on its own.", folder)
	}
	if !in.hasGroups() {
		for _, r := range in.Managed(ownChecks...) {
			apart.AddNotRead(gap.RunProvider, gap.Nothing, "%s is checked by terraform plan alone.", r.Place)
		}
	}
	return apart.Gaps
}

// noteBroken names the roots that could not be read. One that may add to a cluster leaves that incomplete.
func noteBroken(readings []Reading) {
	hasCluster := slices.ContainsFunc(readings, func(reading Reading) bool { return len(reading.made) > 0 })
	for i, reading := range readings {
		if reading.broken == nil {
			continue
		}
		fault := phrase.Sentence(reading.broken.Err().Error())
		gaps := []cluster.Gap{
			cluster.NotRead(gap.Mend, gap.Anything, "%s The root module in %s was not read.", fault, reading.Folder),
		}
		words := reading.broken.Words()
		standsAlone := hasCluster && slices.ContainsFunc(words, source.MakesCluster.MatchString)
		if !standsAlone && slices.ContainsFunc(words, ofClusters.MatchString) {
			readings[i].Parts = []cluster.Cluster{{Gaps: gaps}}
		} else {
			readings[i].NotRead = gaps
		}
	}
}
