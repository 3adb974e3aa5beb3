package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
)

// shape says how a key's value becomes the values of its flag.
type shape int

const (
	word     shape = iota // one scalar
	toggle                // true or false
	file                  // one path
	words                 // a list of scalars, or one
	fileList              // a list of paths, or one
	pairs                 // a map, each entry of which is KEY=VALUE
	typeRows              // a map from instance types to their figures
)

// key is a key that stands for a flag.
type key struct {
	flag  string
	shape shape
}

// inputKeys say what a cluster is like. They may stand at the top, and under a cluster.
var inputKeys = map[string]key{
	"values": {"values", fileList}, "vars": {"var", pairs}, "var_files": {"var-file", fileList},
	"rules": {"rule", pairs}, "no_ebs": {"no-ebs", words}, "partial": {"partial", toggle},
	"instance_types": {"instance-type", typeRows},

	"kubernetes_version": {"kubernetes-version", word}, "kops_version": {"kops-version", word},
	"addon_version": {"addon-version", word}, "chart_version": {"chart-version", word},
	"autoscaler_version": {"autoscaler-version", word}, "karpenter_version": {"karpenter-version", word},

	"cni": {"cni", word}, "ipv6": {"ipv6", toggle}, "prefix_delegation": {"prefix-delegation", toggle},
	"custom_networking": {"custom-networking", toggle}, "pod_eni": {"pod-eni", toggle},
	"multi_nic": {"multi-nic", toggle}, "max_enis": {"max-enis", word}, "extra_enis": {"extra-enis", word},
	"eni_bound": {"eni-bound", word},
}

// gateKeys say when a check fails, and how it is printed. They stand at the top.
var gateKeys = map[string]key{
	"strict": {"strict", toggle}, "require_checked": {"require-checked", toggle},
	"allow_empty": {"allow-empty", toggle}, "baseline": {"baseline", file},
	"format": {"format", word}, "verbose": {"verbose", toggle},
}

// flagsOnly have no key, since a file in a repository must not open a socket, read credentials or write anything.
var flagsOnly = []string{
	"live", "aws", "kubeconfig", "context", "request-timeout", "write-baseline", "config", "cluster",
}

// Knows tells whether a flag has a key, or is known to have none.
func Knows(flag string) bool {
	_, isInput := lookup(inputKeys, flag)
	_, isGate := lookup(gateKeys, flag)
	return isInput || isGate || slices.Contains(flagsOnly, flag)
}

// lookup finds a key by its own name or by its flag's, with underscores or dashes.
func lookup(keys map[string]key, name string) (key, bool) {
	for own, k := range keys {
		if dashed(name) == dashed(own) || dashed(name) == k.flag {
			return k, true
		}
	}
	return key{}, false
}

func dashed(name string) string { return strings.ReplaceAll(name, "_", "-") }

func namesOf(keys map[string]key) []string { return slices.Sorted(maps.Keys(keys)) }

// unknownKey names the nearest of the keys that may stand in a place, or else a few of them.
func unknownKey(name string, known []string) error {
	if slices.Contains(flagsOnly, dashed(name)) {
		return fmt.Errorf("%s cannot be set in a file. Pass --%s.", name, dashed(name))
	}
	hint := phrase.DidYouMean(name, known)
	if hint == "" {
		hint = " The keys here are " + phrase.And(known) + "."
	}
	return fmt.Errorf("There is no key %q.%s", name, hint)
}
