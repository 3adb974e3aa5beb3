package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/report"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/run/config"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/slots"
)

type slotsOptions struct {
	report  report.Slots
	stated  cluster.Settings
	types   catalog.Catalog
	live    liveOptions
	format  string
	minFree int
}

func newSlots() *cobra.Command {
	var o slotsOptions
	command := &cobra.Command{
		Use:   "slots [flags] [FILE|-]",
		Short: "Show each running node's used, advertised and safe slots, fullest first",
		Long: `Show how many more EBS volumes each node and each zone can take.
Free is what the used slots leave of the advertised limit or the safe one, whichever is lower.
It reads the cluster that kubectl would use, or a dump made with:
  ` + gap.DumpCommand + `

Exit status: 0, or 1 when a node is below --min-free, or 2 when that cannot be told or the cluster cannot be read.`,
		Example: `  ebsk8s slots
  ebsk8s slots --aws --min-free 2
  ebsk8s slots --format prometheus cluster.yaml`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			err := o.survey(command, args)
			if err != nil {
				return err
			}
			switch out := command.OutOrStdout(); o.format {
			case "json":
				err = o.report.JSON(out)
			case "prometheus":
				err = o.report.Prometheus(out)
			default:
				err = o.report.Text(out, styleOf(out))
			}
			if err != nil || o.report.MinFree == nil {
				return err
			}
			return o.judge()
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.IntVar(&o.minFree, "min-free", 0, "fail if a node has fewer than `N` slots free")
	formatFlag(command, &o.format, "text", "json", "prometheus")
	flags.BoolVar(&o.report.Verbose, "verbose", false, "list every node, not only the fullest")
	o.live.declareConnection(command)
	declare(command, config.NetworkOptions(&o.stated.Network)...)
	catalogFlag(command, &o.types)
	return command
}

func (o *slotsOptions) survey(command *cobra.Command, args []string) error {
	if o.minFree < 0 {
		return errors.New("--min-free must be 0 or more")
	} else if command.Flags().Changed("min-free") {
		o.report.MinFree = &o.minFree
	}
	var dump string
	if len(args) > 0 {
		// An unset variable in a script must not send it to whichever cluster is current.
		if dump = args[0]; dump == "" {
			return errors.New("the dump's name is empty; give a file, or no argument to read the cluster")
		}
	}
	s, source, err := o.live.snapshot(command, dump)
	if err != nil {
		return err
	}
	if err := slots.Validate(s); err != nil {
		return fmt.Errorf("%s: %w", source, err)
	}
	s.Apply(o.stated)
	if o.live.aws {
		if o.types, err = o.live.account.Inspect(command.Context(), s, o.types, s.InstanceIDs(), nil); err != nil {
			return awsFault(err)
		}
	}
	o.report.Survey, o.report.Source, o.report.Now = slots.Take(s, o.types), source, s.Now
	return nil
}

func (o *slotsOptions) judge() error {
	switch sure, possible := o.report.Below(o.minFree); {
	case len(sure) > 0:
		return errFindings
	case len(possible) > 0:
		return fmt.Errorf("--min-free: the free slots of %s are unknown. See what was not checked.",
			phrase.Count(len(possible), "node"))
	}
	return nil
}
