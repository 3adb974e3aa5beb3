package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/report"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/run/config"
)

func newLimit() *cobra.Command {
	var (
		node   attach.Node
		types  catalog.Catalog
		format string
	)
	command := &cobra.Command{
		Use:   "limit [flags] TYPE|GLOB...",
		Short: "Show how many volumes each instance type can always attach",
		Long: `Show how many volumes each instance type can always attach, and where its other slots go.
DRIVER DEFAULT is what the driver advertises on a new node, which has one network interface.`,
		Example: `  ebsk8s limit m5d.4xlarge
  ebsk8s limit 'm7i.*' 'r6i.*' --ami-type Bottlerocket
  ebsk8s limit m5.4xlarge --prefix-delegation --max-enis 2 --format json`,
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return types.Names(), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(command *cobra.Command, patterns []string) error {
			limits, err := nodesMatching(patterns, types, node)
			if err != nil {
				return err
			}
			if format == "json" {
				return limits.JSON(command.OutOrStdout())
			}
			return limits.Text(command.OutOrStdout(), styleOf(command.OutOrStdout()))
		},
	}
	declare(command,
		config.Parsed(&node.Image, "ami-type",
			"an EKS AMI `TYPE`, or a family such as Bottlerocket (default AL2023)", attach.ParseImage),
		config.Count(&node.ExtraVolumes, "extra-volumes", 0, "each node has `N` EBS disks beside the image's own"),
		config.Count(&node.MaxPods, "max-pods", 1, "the kubelet runs at most `N` pods; counts with --eni-bound max_pods"),
		config.Count(&node.Headroom, "headroom", 0, "keep `N` slots free"))
	formatFlag(command, &format, "text", "json")
	declare(command, config.NetworkOptions(&node.Network)...)
	catalogFlag(command, &types)
	return command
}

// nodesMatching returns a copy of node for each type, once, in the order asked for.
func nodesMatching(patterns []string, types catalog.Catalog, node attach.Node) (report.Limits, error) {
	if len(patterns) == 0 {
		return nil, errors.New("name an instance type, or a glob such as 'm7i.*' (see ebsk8s limit --help)")
	}
	var nodes report.Limits
	seen := map[string]bool{}
	for _, pattern := range patterns {
		rows, err := types.Match(pattern)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			if !seen[row.Name] {
				seen[row.Name] = true
				node.Type = row
				nodes = append(nodes, node)
			}
		}
	}
	return nodes, nil
}
