package main

import (
	"github.com/spf13/cobra"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/report/picture"
)

type mapOptions struct {
	inputOptions
	format string
}

func newMap() *cobra.Command {
	var o mapOptions
	command := &cobra.Command{
		Use:   "map [flags] [FILE|DIR|-]...",
		Short: "Draw zones, node groups, slots and volumes",
		Long: `Draw each cluster with its zones across and its node groups down. A bar shows what becomes of one node's
attachment slots. Findings and single points of failure are marked where they are.
It takes the same input as ebsk8s check.

Exit status: 0, also with findings, or 2 when the input cannot be read or holds nothing to draw.`,
		Example: `  ebsk8s map
  ebsk8s map --live
  ebsk8s map --format svg cluster.yaml k8s/ > cluster.svg`,
		RunE: o.draw,
	}
	formatFlag(command, &o.format, "text", "svg")
	o.declare(command)
	return command
}

func (o *mapOptions) draw(command *cobra.Command, paths []string) error {
	file, paths, err := o.load(paths)
	if err != nil {
		return err
	}
	outcome, err := o.judge(command, file, paths)
	if err != nil {
		return err
	}
	run, err := outcome.Run()
	if err != nil {
		return err
	}
	worlds, err := outcome.Worlds()
	if err != nil {
		return err
	}
	maps, err := picture.NewMaps(worlds, outcome.Reports, len(run.Skipped) > 0)
	if err != nil {
		return err
	}
	out := command.OutOrStdout()
	if o.format == "svg" {
		return maps.SVG(out)
	}
	return maps.Text(out, styleOf(out))
}
