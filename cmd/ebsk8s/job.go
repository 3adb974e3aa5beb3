package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read"
)

// jobOptions are the flags that say what a cluster is like, and where it runs.
type jobOptions struct {
	input  read.Request
	live   liveOptions
	levels cluster.Levels
}

func (o *jobOptions) declare(command *cobra.Command) {
	o.levels = cluster.Levels{}
	o.input.Settings.Installer = cluster.Chart
	flags := command.Flags()
	settings := &o.input.Settings
	versions := &settings.Versions
	flags.SortFlags = false
	flags.StringArrayVar(&o.input.ValuesPaths, "values", nil,
		"a `FILE` of the driver's Helm values (repeatable; later ones win)")
	variableFlags(command, &o.input.Variables)
	parsedFlag(command, &versions.Kubernetes, "kubernetes-version", "the cluster's `VERSION`", release.ParseKubernetes)
	parsedFlag(command, &settings.AddonVersion, "addon-version",
		"the `VERSION` of the driver's EKS add-on", cluster.ParseAddonVersion)
	parsedFlag(command, &settings.ChartVersion, "chart-version",
		"the `VERSION` of the driver's Helm chart", cluster.ParseChartVersion)
	parsedFlag(command, &versions.Autoscaler, "autoscaler-version", "Cluster Autoscaler's `VERSION`", release.Parse)
	parsedFlag(command, &versions.Karpenter, "karpenter-version", "Karpenter's `VERSION`", release.Parse)
	parsedFlag(command, &versions.Kops, "kops-version", "the `VERSION` of kOps", release.Parse)
	flags.BoolVar(&settings.Partial, "partial", false,
		"the cluster has node groups that the input does not show")
	flags.StringArrayVar(&o.input.NoEBS, "no-ebs", nil,
		"the name or address of a `GROUP` whose pods use no EBS volumes (repeatable)")
	flags.Func("rule", "set a rule to off, warning or error, as `ID=LEVEL` (repeatable)",
		func(text string) (err error) {
			id, level, ok := strings.Cut(text, "=")
			if !ok {
				return errors.New("it must be ID=LEVEL, as in group-spans-zones=off")
			}
			o.levels[id], err = check.ParseLevel(id, level)
			return err
		})
	var choices []string
	for _, rule := range check.Rules {
		for _, level := range cluster.SettableLevels {
			choices = append(choices, rule.ID+"="+string(level))
		}
	}
	complete(command, "rule", choices)
	o.live.declare(command)
	networkFlags(command, &settings.Network)
	catalogFlag(command, &o.input.Catalog)
}
