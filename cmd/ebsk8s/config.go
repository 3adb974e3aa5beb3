package main

import (
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/run"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/run/config"
)

// inputOptions are the flags of every command that reads files and a configuration.
type inputOptions struct {
	config, cluster string
	own             jobOptions
	// given holds the command line's values, since each job lays them over its own settings.
	given []config.Flag
}

func (o *inputOptions) declare(command *cobra.Command) {
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&o.config, "config", "",
		"the configuration `FILE` (default .ebsk8s.yaml in the checked folder, or above it in the repository)")
	flags.StringVar(&o.cluster, "cluster", "",
		"check only the configuration's cluster of this `NAME`, or the given paths as it")
	var ofJobs cobra.Command
	o.own.declare(&ofJobs)
	ofJobs.Flags().VisitAll(func(flag *pflag.Flag) {
		flag.Value = recorded{flag.Value, flag.Name, &o.given}
		if flag.DefValue == "[]" {
			flag.DefValue = "" // pflag hides an empty list only if it knows the value's type
		}
		flags.AddFlag(flag)
	})
}

// recorded is a flag's value that also notes what it is set to.
type recorded struct {
	pflag.Value
	name  string
	given *[]config.Flag
}

func (r recorded) Set(text string) error {
	*r.given = append(*r.given, config.Flag{Name: r.name, Value: text})
	return r.Value.Set(text)
}

// load finds the configuration, and returns the paths with their default.
func (o *inputOptions) load(paths []string) (*config.File, []string, error) {
	file, err := config.Load(o.config, paths)
	if len(paths)+len(o.own.input.ValuesPaths) == 0 && !o.own.live.live && o.cluster == "" {
		paths = []string{"."}
	}
	return file, paths, err
}

// judge reads the input as the configuration says, and applies the rules and the ignores.
func (o *inputOptions) judge(command *cobra.Command, file *config.File, paths []string) (*run.Outcome, error) {
	planned, err := file.Jobs(paths, o.cluster, o.given)
	if err != nil {
		return nil, err
	}
	progress := progressOf(command)
	defer progress.finish()
	jobs := make([]run.Job, len(planned))
	for i, job := range planned {
		if jobs[i], err = prepare(command, job); err != nil {
			return nil, err
		}
		jobs[i].Request.Progress = progress.show
	}
	return run.Check(file, paths, jobs)
}

// prepare reads a job's flags as if they were all on the command line.
func prepare(command *cobra.Command, job config.Job) (run.Job, error) {
	var o jobOptions
	var own cobra.Command
	o.declare(&own)
	for _, flag := range job.Flags {
		if flag.IsTyped {
			o.input.Variables = append(o.input.Variables, read.Variable{Text: flag.Value, IsTyped: true})
		} else if err := own.Flags().Lookup(flag.Name).Value.Set(flag.Value); err != nil {
			return run.Job{}, flag.Fault(err)
		}
		if settings := o.input.Settings; settings.AddonVersion.Known() && settings.ChartVersion.Known() {
			return run.Job{}, flag.Fault(errTwoInstallers)
		}
	}
	o.input.Stdin = command.InOrStdin()
	ec2 := func(c *cluster.Cluster) (*cluster.EC2Facts, error) {
		return o.live.ec2Facts(command.Context(), c, o.levels)
	}
	return run.Job{Job: job, Request: &o.input, Levels: o.levels, EC2: ec2}, o.live.join(command, &o.input)
}

var errTwoInstallers = errors.New(
	"give the add-on's version or the chart's, not both: the driver is installed by one of them")

// setUnlessGiven sets the command's own flags from a configuration.
func setUnlessGiven(command *cobra.Command, flags []config.Flag) error {
	for _, flag := range flags {
		if own := command.Flags().Lookup(flag.Name); !own.Changed {
			if err := own.Value.Set(flag.Value); err != nil {
				return flag.Fault(err)
			}
		}
	}
	return nil
}
