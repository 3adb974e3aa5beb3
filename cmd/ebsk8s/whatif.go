package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/whatif"
)

type whatIfOptions struct {
	inputOptions
	scenario whatif.Scenario
	format   string
	verbose  bool
}

func newWhatIf() *cobra.Command {
	o := whatIfOptions{inputOptions: inputOptions{onlyReads: true}}
	command := &cobra.Command{
		Use:   "whatif [flags] [FILE|DIR|-]...",
		Short: "Say which pods with EBS volumes have nowhere to go if nodes are lost or drained",
		Long: `Place the pods of lost or drained nodes on the nodes that remain or can come, and say what becomes of each workload.
All flags together are one scenario. With none, every zone, instance type and group is tried in turn.
A Terraform plan is a scenario too: the groups that it destroys, replaces or rolls.

Without a path it reads the cluster that kubectl would use, and changes nothing there.
It also takes a dump, and all that ebsk8s check takes.

Exit status: 1 when a scenario that you name, or a plan, strands or blocks a pod, 2 when the input cannot be read, else 0.`,
		Example: `  ebsk8s whatif
  ebsk8s whatif --lose-zone us-east-1a
  ebsk8s whatif --drain db-us-east-1a
  terraform show -json tfplan | ebsk8s whatif --live -
  ebsk8s whatif --lose-type m5.large cluster.yaml k8s/`,
		RunE: o.try,
	}
	flags := command.Flags()
	names := func(target *[]string, flag, usage string) {
		flags.Func(flag, usage+"; repeatable", func(text string) error {
			for name := range strings.SplitSeq(text, ",") {
				// An empty variable in a script must not turn its question into the table, which always passes.
				if name = strings.TrimSpace(name); name == "" {
					return errors.New("the name is empty")
				}
				*target = append(*target, strings.TrimPrefix(name, "node/"))
			}
			return nil
		})
	}
	names(&o.scenario.Zones, "lose-zone", "lose all nodes in this `ZONE`")
	names(&o.scenario.Types, "lose-type", "lose all nodes of this instance `TYPE`, and get no more")
	names(&o.scenario.Groups, "lose-group", "lose this node `GROUP` or NodePool")
	names(&o.scenario.Drains, "drain", "evict the pods of this `NODE|GROUP`, as far as their budgets allow")
	formatFlag(command, &o.format, "text", "json")
	flags.BoolVar(&o.verbose, "verbose", false, "list every row and workload, also where that takes more than a screen")
	o.declare(command)
	return command
}

func (o *whatIfOptions) try(command *cobra.Command, paths []string) error {
	o.live.live = o.live.live || len(paths) == 0
	file, paths, err := o.load(paths)
	if err != nil {
		return err
	}
	outcome, err := o.judge(command, file, paths)
	if err != nil {
		return err
	}
	answer, err := outcome.WhatIf(o.scenario)
	if err != nil {
		return err
	}
	answer.Verbose = o.verbose
	if out := command.OutOrStdout(); o.format == "json" {
		err = answer.JSON(out)
	} else {
		err = answer.Text(out, styleOf(out))
	}
	if err == nil && answer.Fails() {
		return errFindings
	}
	return err
}
