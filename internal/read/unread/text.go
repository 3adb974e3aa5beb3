// Package unread judges what input may hold that could not be read: a module by its call, a chart or a base by its
// address, and a local file by its words.
//
// A wrong "unrelated" makes a check pass that should not. So that verdict needs evidence, and all else is in doubt.
package unread

import (
	"regexp"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
)

// sign is a pattern, and what input that matches it may hold.
type sign struct {
	pattern *regexp.Regexp
	gap.Guess
}

// shows is the sign of things. What holds one that a rule can miss may well hold the others too.
func shows(things gap.Things, pattern string) sign {
	guess := gap.Guess{May: things, Likely: things}
	if things.Has(gap.Groups | gap.Driver | gap.Classes) {
		guess.May = gap.Anything
	}
	return sign{regexp.MustCompile(pattern), guess}
}

// allows is a sign that only keeps things from being ruled out.
func allows(things gap.Things, pattern string) sign {
	return sign{regexp.MustCompile(pattern), gap.Guess{May: things}}
}

func guessBy(signs []sign, text string) gap.Guess {
	var all gap.Guess
	for _, s := range signs {
		if all.Or(s.Guess) != all && s.pattern.MatchString(text) {
			all = all.Or(s.Guess)
		}
	}
	return all
}

const kind = `kind"?:\s*["']?`

var inManifests = []sign{
	shows(gap.Groups, kind+`(NodePool|Provisioner|InstanceGroup|ClusterConfig)\b`),
	shows(gap.Driver, `ebs-csi`),
	shows(gap.Classes, kind+`StorageClass`),
	shows(gap.Workloads, `[pP]ersistentVolume|volumeClaimTemplate|claimName`),
	allows(gap.Anything, kind+`Application|toolkit\.fluxcd\.io|helmCharts:`),
	// These hold no volume, and yet the rules read them.
	allows(gap.Workloads, `cluster-autoscaler|aws-node\b|karpenter($|[^.])|cilium|calico|pod-identity-agent`),
}

// speaksOfClaims matches where a claim may be filled in, or whole objects.
var speaksOfClaims = regexp.MustCompile(
	`(?i)volume|persist|storage|pvc|extra(Objects|Deploy|Manifests|Resources)|` + kind + `(\{|\$|StatefulSet)`)

// Manifests judges a file of manifests or a part of a chart.
func Manifests(text string) gap.Guess {
	guess := guessBy(inManifests, text)
	if speaksOfClaims.MatchString(text) {
		guess.May |= gap.Workloads
	}
	return guess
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
