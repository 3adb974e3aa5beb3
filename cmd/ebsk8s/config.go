package main

import (
	"github.com/spf13/cobra"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/fetch"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/report"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/run"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/run/config"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// inputOptions are the flags of every command that reads files and a configuration.
type inputOptions struct {
	config, cluster string
	settings        config.Settings
	live            liveOptions
	// fetch has no key in the configuration, as the checked files must not be able to open a socket.
	fetch bool
	// fetcher is shared by all the reads of a run.
	fetcher *fetch.Fetcher
	// onlyReads is set by a command that asks no rule.
	onlyReads bool
}

func (o *inputOptions) declare(command *cobra.Command) {
	o.declareFiles(command)
	o.live.declare(command)
}

func (o *inputOptions) declareFiles(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&o.config, "config", "",
		"the configuration `FILE` (default .ebsk8s.yaml in the checked folder, or above it in the repository)")
	flags.StringVar(&o.cluster, "cluster", "",
		"check only the configuration's cluster of this `NAME`, or the given paths as it")
	declare(command, list.Where(o.settings.Options(), func(option config.Option) bool { return !o.onlyReads || option.Flag != "rule" })...)
	flags.BoolVar(&o.fetch, "fetch", false, "download remote Helm charts and missing dependencies, and render them")
}

// load finds the configuration, and returns the paths with their default.
func (o *inputOptions) load(paths []string) (*config.File, []string, error) {
	file, err := config.Load(o.config, paths)
	if len(paths)+len(o.settings.ValuesFiles) == 0 && !o.live.live && o.cluster == "" {
		paths = []string{"."}
	}
	return file, paths, err
}

// judge reads the input as the configuration says, and applies the rules and the ignores.
func (o *inputOptions) judge(
	command *cobra.Command, file *config.File, paths []string, adjustments ...func(*read.Request),
) (*run.Outcome, error) {
	planned, err := file.Jobs(paths, o.cluster, o.settings)
	if err != nil {
		return nil, err
	}
	progress := progressOf(command)
	defer progress.finish()
	jobs := make([]run.Job, len(planned))
	for i, job := range planned {
		request, err := job.Settings.Request()
		if err != nil {
			return nil, err
		}
		request.Stdin, request.Progress = command.InOrStdin(), progress.show
		if o.fetch && o.fetcher == nil {
			o.fetcher = fetch.New(command.Context())
		}
		request.Fetcher = o.fetcher
		for _, adjust := range adjustments {
			adjust(&request)
		}
		if err := o.live.join(command, &request); err != nil {
			return nil, err
		}
		ec2 := func(c *cluster.Cluster) (*cluster.EC2Facts, error) {
			return o.live.ec2Facts(command.Context(), c, job.Settings.Levels)
		}
		request.LeavesPods = o.onlyReads
		jobs[i] = run.Job{Job: job, Request: &request, EC2: ec2, OnlyReads: o.onlyReads}
	}
	return run.Check(file, o.invocation(paths), jobs)
}

// invocation leaves out --var, whose value may be a secret.
func (o *inputOptions) invocation(paths []string) report.Invocation {
	again := report.Invocation{Paths: paths, IsLive: o.live.live}
	add := func(flag, value string) {
		if value != "" && value != "-" {
			again.Flags = append(again.Flags, flag, value)
		}
	}
	if o.fetch {
		again.Flags = append(again.Flags, "--fetch")
	}
	add("--config", o.config)
	add("--cluster", o.cluster)
	add("--workspace", o.settings.Workspace)
	for _, file := range o.settings.ValuesFiles {
		add("--values", file)
	}
	for _, variable := range o.settings.Variables {
		if variable.IsFile {
			add("--var-file", variable.Text)
		}
	}
	return again
}
