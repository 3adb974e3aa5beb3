package report

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
)

// nouns holds the kinds that a sentence does not call by their own name.
var nouns = map[cluster.Kind]string{
	cluster.KindNodeGroup:    "Node group",
	cluster.KindPool:         "Node pool",
	cluster.KindInstanceType: "Instance type",
	cluster.KindDriver:       "The driver",
	cluster.KindController:   "The driver's controller",
	cluster.KindDriverValue:  "Driver value",
	cluster.KindClaim:        "Claim",
	cluster.KindAPIVersion:   "API version",
	cluster.KindAddon:        "Add-on",
}

func isDriver(o cluster.Object) bool {
	return o.Kind == cluster.KindDriver || o.Kind == cluster.KindController
}

// subjectOf names an object for scripts. It is part of the released formats.
func subjectOf(o cluster.Object) string {
	switch {
	case o.IsGroup(), isDriver(o):
		return cmp.Or(o.Place.Address, o.Name)
	case o.Place.Address != "":
		return o.QualifiedName() + " in " + o.Place.Address
	}
	return o.QualifiedName()
}

// labelOf names an object after its noun. It is empty where the noun says it all.
func labelOf(o cluster.Object) string {
	switch {
	case o.Kind == "", isDriver(o):
		return ""
	case o.Kind == cluster.KindArgument, o.Kind == cluster.KindInstanceType:
		return o.Name
	}
	return strconv.Quote(o.QualifiedName())
}

// nameAll begins a sentence about objects of one kind, or about groups, and tells whether it needs a plural verb.
func nameAll(objects []cluster.Object) (name string, several bool) {
	var labels []string
	seen := map[string]bool{}
	for _, o := range objects {
		if label := labelOf(o); !seen[label] {
			labels = append(labels, label)
			seen[label] = true
		}
	}
	kind := objects[0].Kind
	if slices.ContainsFunc(objects, func(o cluster.Object) bool { return o.Kind != kind }) {
		kind = cluster.KindNodeGroup
	}
	noun := cmp.Or(nouns[kind], string(kind))
	if len(labels) > 1 {
		noun = phrase.Plural(noun)
	}
	return strings.TrimSpace(noun + " " + phrase.And(labels)), len(labels) > 1
}

// Fingerprint identifies one rule's finding about one object. Files, lines and wording can change without changing it.
func Fingerprint(rule, clusterName string, o cluster.Object) string {
	identity := fmt.Sprintf("%q", []string{rule, clusterName, string(o.Kind), o.QualifiedName(), o.Place.Address})
	sum := sha256.Sum256([]byte(cluster.WithoutPlaceholderTags(identity)))
	return fmt.Sprintf("%x", sum[:16])
}
