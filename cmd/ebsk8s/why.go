package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/explain"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/report"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/run/config"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

type whyOptions struct {
	input  explain.Input
	stated config.Settings
	live   liveOptions
	from   string
	format string
}

func newWhy() *cobra.Command {
	var o whyOptions
	command := &cobra.Command{
		Use:   "why [flags] [[NAMESPACE/]POD]",
		Short: "Say why pods with EBS volumes are stuck, on a running cluster or a dump of one",
		Long: `Give one cause for each stuck pod that mounts an EBS volume, with its evidence and a safe cure.
The cluster is the one that kubectl would use. It is only listed, never changed, and no Secret is read.
A dump may have up to 200 MiB. Make one with:
  ` + gap.DumpCommand + `

Exit status: 0 when no pod is stuck because of EBS, 1 when one is, 2 when the cluster cannot be read.`,
		Example: `  ebsk8s why
  ebsk8s why shop/orders-db-2 --aws
  ebsk8s why --from cluster.yaml --format markdown > ticket.md`,
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, args []string) error {
			why, err := o.explain(command, args)
			if err != nil {
				return err
			}
			switch out := command.OutOrStdout(); o.format {
			case "json":
				err = why.JSON(out)
			case "markdown":
				err = why.Markdown(out)
			default:
				err = why.Text(out, styleOf(out))
			}
			if err == nil && why.IsAboutEBS() {
				return errFindings
			}
			return err
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVarP(&o.input.Only.Namespace, "namespace", "n", "",
		"look only at the pods of this `NAMESPACE` (default all)")
	flags.StringVar(&o.from, "from", "", "read a dump from this `FILE`, or - for standard input, in place of a cluster")
	o.live.declareConnection(command)
	flags.DurationVar(&o.input.MinAge, "min-age", explain.DefaultMinAge,
		"the `TIME` without progress after which a pod is stuck")
	formatFlag(command, &o.format, "text", "json", "markdown")
	// The other flags that describe a cluster bear on no cause.
	isVersion := func(option config.Option) bool {
		return option.Flag == "addon-version" || option.Flag == "chart-version"
	}
	declare(command, list.Where(o.stated.Options(), isVersion)...)
	declare(command, config.NetworkOptions(&o.stated.Stated.Network)...)
	catalogFlag(command, &o.input.Catalog)
	return command
}

func (o *whyOptions) explain(command *cobra.Command, args []string) (why report.Why, err error) {
	if err := o.pick(args); err != nil {
		return why, err
	}
	o.live.namespace = o.input.Only.Namespace
	if o.input.Snapshot, why.Source, err = o.live.snapshot(command, o.from); err != nil {
		return why, err
	}
	if err := o.input.Validate(); err != nil {
		return why, fmt.Errorf("%s: %w", why.Source, err)
	}
	o.input.Snapshot.Apply(o.stated.Stated)
	if o.live.aws {
		instances, volumes := explain.EC2Questions(o.input)
		ctx := command.Context()
		o.input.Catalog, err = o.live.account.Inspect(ctx, o.input.Snapshot, o.input.Catalog, instances, volumes)
		if err != nil {
			return why, awsFault(err)
		}
	}
	if file := o.live.connection.Kubeconfig; file != "" {
		// The user may paste a command in another folder.
		if file, err = filepath.Abs(file); err != nil {
			return why, err
		}
		o.input.KubectlFlags = []string{"--kubeconfig=" + file}
	}
	if name := o.live.connection.Context; name != "" {
		o.input.KubectlFlags = append(o.input.KubectlFlags, "--context="+name)
	}
	why.Result, why.Now = explain.Explain(o.input), o.input.Snapshot.Now
	return why, nil
}

// pick reads the pod's name, also as kubectl get -o name prints it.
func (o *whyOptions) pick(args []string) error {
	only := &o.input.Only
	switch {
	case o.input.MinAge < 0:
		return errors.New("--min-age must be 0 or more, as in 90s or 5m")
	case len(args) == 0:
		return nil
	}
	namespace, name, qualified := strings.Cut(strings.TrimPrefix(args[0], "pod/"), "/")
	switch {
	case !qualified && namespace != "":
		only.Name = namespace
	case namespace == "" || name == "" || strings.Contains(name, "/"):
		return fmt.Errorf("name the pod as POD or NAMESPACE/POD, not %q", args[0])
	case only.Namespace != "" && only.Namespace != namespace:
		return fmt.Errorf("the pod is said to be in both %q and %q", namespace, only.Namespace)
	default:
		*only = snapshot.Name{Namespace: namespace, Name: name}
	}
	return nil
}
