// Package unread judges what input may hold that could not be read: a module by its call, a chart or a base by its
// address, and a local file by its words.
//
// A wrong "unrelated" makes a check pass that should not. So that verdict needs evidence, and all else is in doubt.
package unread

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// sign is some patterns, and what input that matches any may hold.
type sign struct {
	patterns []*regexp.Regexp
	gap.Guess
}

func (s sign) isIn(text string) bool {
	return slices.ContainsFunc(s.patterns, func(pattern *regexp.Regexp) bool { return pattern.MatchString(text) })
}

// shows is the sign of things. What holds one that a rule can miss may well hold the others too.
func shows(things gap.Things, patterns ...string) sign {
	guess := gap.Guess{May: things, Likely: things}
	if things.Has(gap.Groups | gap.Driver | gap.Classes) {
		guess.May = gap.Anything
	}
	return sign{list.Map(patterns, regexp.MustCompile), guess}
}

// allows is a sign that only keeps things from being ruled out.
func allows(things gap.Things, patterns ...string) sign {
	return sign{list.Map(patterns, regexp.MustCompile), gap.Guess{May: things}}
}

func guessBy(signs []sign, text string) gap.Guess {
	var all gap.Guess
	for _, s := range signs {
		if all.Or(s.Guess) != all && s.isIn(text) {
			all = all.Or(s.Guess)
		}
	}
	return all
}

const kind = `kind"?:\s*["']?`

// Each pattern begins with plain letters. Others are tried at every byte, which takes seconds on dashboards and CRDs.
var inManifests = []sign{
	shows(gap.Groups, kind+`(NodePool|Provisioner|InstanceGroup|ClusterConfig)\b`),
	shows(gap.Driver, `ebs-csi`),
	shows(gap.Classes, kind+`StorageClass`),
	shows(gap.Workloads, `ersistentVolume`, `volumeClaimTemplate`, `claimName`),
	allows(gap.Anything, kind+`Application`, `toolkit\.fluxcd\.io`, `helmCharts:`),
	// These hold no volume, and yet the rules read them.
	allows(gap.Workloads, `cluster-autoscaler`, `aws-node\b`, `karpenter($|[^.])`, `cilium`, `calico`, `pod-identity-agent`),
}

// ofClaims is for text in lower case, where a claim may be filled in, or whole objects.
var ofClaims = allows(gap.Workloads,
	`volume`, `persist`, `storage`, `pvc`, `extra(objects|deploy|manifests|resources)`, kind+`(\{|\$|statefulset)`)

// Manifests judges a file of manifests or a part of a chart.
func Manifests(text string) gap.Guess {
	return guessBy(inManifests, text).Or(guessBy([]sign{ofClaims}, strings.ToLower(text)))
}

var inPrograms = []sign{
	shows(gap.Groups, `(?i)eks\w*\.\w*(Cluster|NodeGroup)|AWS::EKS::(Cluster|Nodegroup)|eksctl +create +(cluster|nodegroup)|`+
		`create-nodegroup|`+kind+`(NodeGroup|AWS\w*Machine(Pool|Template))`),
	shows(gap.Driver, `(?i)ebs[-_]?csi`),
	shows(gap.Classes, kind+`StorageClass|patch +(storageclass|sc)\b`),
	shows(gap.Workloads, `[sS]torageClass(Name)?"?[:=]|PersistentVolumeClaim`),
}

// Program returns what a script, or the code of another tool, likely sets up.
func Program(text string) gap.Things { return guessBy(inPrograms, text).Likely }
