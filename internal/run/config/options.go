package config

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
)

// Option is a setting that has both a flag and a key.
type Option struct {
	Flag, Usage string
	// Words are the values that a shell may offer.
	Words []string
	// Set checks a value, and stores it.
	Set func(Given) error

	// plural is the key, where that is not the flag with underscores.
	plural string
	shape  shape
}

// shape says how a key's value is written.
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

// IsSwitch tells whether the flag needs no value.
func (o Option) IsSwitch() bool { return o.shape == toggle }

// Options returns those that fill the gate.
func (g *Gate) Options() []Option {
	baseline := Parsed(&g.Baseline, "baseline", "report only the findings that this `FILE` lacks",
		func(path string) (*string, error) { return &path, nil })
	baseline.shape = file
	return []Option{
		Choice(&g.Format, "format", "the output's `FORMAT`", "text", "json", "sarif", "markdown", "github"),
		onOff(&g.Verbose, "verbose", "list what is checked together, what was accepted, and all that was not checked"),
		onOff(&g.Strict, "strict", "exit 1 on warnings too"),
		onOff(&g.RequireChecked, "require-checked", "exit 1 if anything is not checked"),
		onOff(&g.AllowEmpty, "allow-empty", "exit 0 when there is nothing to check"),
		baseline,
	}
}

// Options returns those that fill the settings.
func (s *Settings) Options() []Option {
	versions := &s.Stated.Versions
	return slices.Concat([]Option{
		{
			Flag: "values", Usage: "a `FILE` of the driver's Helm values (repeatable; later ones win)", shape: fileList,
			Set: appending(&s.ValuesFiles, func(g Given) string { return g.Text }),
		},
		// Neither is parsed here, since the error of a flag would quote its value.
		{
			Flag: "var", Usage: "set a variable of Terraform's source, as `NAME=VALUE` (repeatable)",
			plural: "vars", shape: pairs, Set: appending(&s.Variables, func(g Given) Variable { return Variable{g, false} }),
		},
		{
			Flag: "var-file", Usage: "a `FILE` of Terraform's variables (repeatable; later ones win)", plural: "var_files",
			shape: fileList, Set: appending(&s.Variables, func(g Given) Variable { return Variable{g, true} }),
		},
		Parsed(&s.Workspace, "workspace", "the `NAME` of Terraform's workspace (default: each that the code names)", parseWorkspace),
		Parsed(&versions.Kubernetes, "kubernetes-version", "the cluster's `VERSION`", release.ParseKubernetes),
		Parsed(&s.Stated.AddonVersion, "addon-version", "the `VERSION` of the driver's EKS add-on",
			without(&s.Stated.ChartVersion, cluster.ParseAddonVersion)),
		Parsed(&s.Stated.ChartVersion, "chart-version", "the `VERSION` of the driver's Helm chart",
			without(&s.Stated.AddonVersion, cluster.ParseChartVersion)),
		Parsed(&versions.Autoscaler, "autoscaler-version", "Cluster Autoscaler's `VERSION`", release.Parse),
		Parsed(&versions.Karpenter, "karpenter-version", "Karpenter's `VERSION`", release.Parse),
		Parsed(&versions.Kops, "kops-version", "the `VERSION` of kOps", release.Parse),
		onOff(&s.Partial, "partial", "the cluster has node groups that the input does not show"),
		{
			Flag: "no-ebs", Usage: "the name or address of a `GROUP` whose pods use no EBS volumes (repeatable)",
			shape: words, Set: appending(&s.NoEBS, func(g Given) Given { return g }),
		},
		{
			Flag: "rule", Usage: "set a rule to off, warning or error, as `ID=LEVEL` (repeatable)",
			plural: "rules", shape: pairs, Set: s.setLevel, Words: levelWords(),
		},
	}, NetworkOptions(&s.Stated.Network), []Option{{
		Flag: "instance-type", Usage: TypeUsage, plural: "instance_types", shape: typeRows,
		Set: func(g Given) error {
			row, err := ParseInstanceType(g.Text)
			s.types = append(s.types, typeRow{g, row})
			return err
		},
	}})
}

// NetworkOptions returns those that describe the pods' network.
func NetworkOptions(network *attach.Network) []Option {
	return []Option{
		Choice(&network.CNI, "cni", "the `KIND` of pod network", attach.CNIs...),
		onOff(&network.IPv6, "ipv6", "pods have IPv6 addresses"),
		onOff(&network.PrefixDelegation, "prefix-delegation", "the VPC CNI runs with ENABLE_PREFIX_DELEGATION"),
		onOff(&network.CustomNetworking, "custom-networking", "the VPC CNI runs with AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG"),
		onOff(&network.PodENI, "pod-eni", "the VPC CNI runs with ENABLE_POD_ENI"),
		onOff(&network.MultiNIC, "multi-nic", "the VPC CNI runs with ENABLE_MULTI_NIC"),
		Count(&network.MaxENIs, "max-enis", 1, "the VPC CNI runs with MAX_ENI=`N`"),
		Count(&network.ExtraENIs, "extra-enis", 0, "others attach `N` network interfaces to each node"),
		Choice(&network.ENIBound, "eni-bound", "the `BOUND` on a node's network interfaces", attach.ENIBounds...),
	}
}

func (s *Settings) setLevel(g Given) (err error) {
	id, level, ok := strings.Cut(g.Text, "=")
	if !ok {
		return errors.New("it must be ID=LEVEL, as in group-spans-zones=off")
	}
	if s.Levels == nil {
		s.Levels = cluster.Levels{}
	}
	s.Levels[id], err = check.ParseLevel(id, level)
	return err
}

// parseWorkspace takes the names that Terraform does.
func parseWorkspace(name string) (string, error) {
	if name == "" || url.PathEscape(name) != name {
		return "", errors.New("it must be a workspace's name, as in prod")
	}
	return name, nil
}

var levelWords = sync.OnceValue(func() []string {
	var all []string
	for _, rule := range check.Rules {
		for _, level := range cluster.SettableLevels {
			all = append(all, rule.ID+"="+string(level))
		}
	}
	return all
})

// without refuses a version of the driver beside one of the other kind.
func without(other *release.Version, parse func(string) (release.Version, error)) func(string) (release.Version, error) {
	return func(text string) (release.Version, error) {
		if other.Known() {
			return release.Version{}, errors.New(
				"give the add-on's version or the chart's, not both: the driver is installed by one of them")
		}
		return parse(text)
	}
}

func appending[T any](list *[]T, item func(Given) T) func(Given) error {
	return func(g Given) error {
		*list = append(*list, item(g))
		return nil
	}
}

// Parsed returns an option that has one value.
func Parsed[T any](target *T, flag, usage string, parse func(string) (T, error)) Option {
	return Option{Flag: flag, Usage: usage, Set: func(g Given) (err error) {
		*target, err = parse(g.Text)
		return err
	}}
}

// Choice returns an option that takes one of a few words. The first is what its absence means.
func Choice[S ~string](target *S, flag, usage string, choices ...S) Option {
	usage = fmt.Sprintf("%s: %s (default %s)", usage, phrase.Or(choices), choices[0])
	option := Parsed(target, flag, usage, func(text string) (S, error) { return choose(text, choices) })
	for _, choice := range choices {
		option.Words = append(option.Words, string(choice))
	}
	return option
}

// Count returns an option that takes a whole number.
func Count(target *int, flag string, least int, usage string) Option {
	return Parsed(target, flag, usage, func(text string) (int, error) { return parseCount(text, least) })
}

// onOff leaves its target nil unless it is given, so that what lies under it stands.
func onOff(target **bool, flag, usage string) Option {
	option := Parsed(target, flag, usage, func(text string) (*bool, error) {
		enabled, err := strconv.ParseBool(text)
		if err != nil {
			return nil, errors.New("it must be true or false")
		}
		return &enabled, nil
	})
	option.shape = toggle
	return option
}
