package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/aws"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/files"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/live"
)

// liveOptions are the flags without which the command asks neither a cluster nor AWS.
type liveOptions struct {
	connection live.Connection
	live, aws  bool
	// namespace is where to list what may not be listed everywhere, in place of the context's.
	namespace string

	// source names the cluster, once it has been read.
	source  string
	account aws.Account
}

// declare adds the flags of a command that reads files, and a cluster on request.
func (o *liveOptions) declare(command *cobra.Command) {
	command.Flags().BoolVar(&o.live, "live", false,
		"add what the running cluster holds; declared groups and values win")
	o.declareConnection(command)
}

func (o *liveOptions) declareConnection(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&o.connection.Kubeconfig, "kubeconfig", "", "the kubeconfig `FILE` (default as for kubectl)")
	flags.StringVar(&o.connection.Context, "context", "",
		"the `NAME` of the kubeconfig's context (default the current one)")
	flags.DurationVar(&o.connection.Timeout, "request-timeout", live.DefaultTimeout,
		"the `TIME` to wait for each answer of the API server")
	flags.BoolVar(&o.aws, "aws", false, "ask EC2 too, with the usual AWS credentials")
}

func (o *liveOptions) namesCluster() bool { return o.connection.Kubeconfig+o.connection.Context != "" }

func (o *liveOptions) read(ctx context.Context, reader live.Reader, progress func(string)) (*snapshot.Snapshot, error) {
	if o.connection.Timeout < 0 {
		return nil, errors.New("--request-timeout must be more than 0, as in 30s")
	}
	server, err := live.Connect(o.connection)
	if err != nil {
		return nil, err
	}
	server.Namespace = cmp.Or(o.namespace, server.Namespace)
	o.source = cmp.Or(server.Context, "this cluster")
	progress(o.source)
	return reader.ReadCluster(ctx, server, func(objects int) {
		progress(fmt.Sprintf("%s: %d objects", o.source, objects))
	})
}

// snapshot reads a dump or, without one, the cluster. It also returns what to call it.
func (o *liveOptions) snapshot(command *cobra.Command, dump string) (*snapshot.Snapshot, string, error) {
	progress := progressOf(command)
	defer progress.finish()
	if dump == "" {
		s, err := o.read(command.Context(), live.Reader{}, progress.show)
		return s, o.source, err
	}
	if o.namesCluster() {
		return nil, "", errors.New("give a dump or a cluster's --kubeconfig and --context, not both")
	}
	place := files.PlaceOf(dump)
	text, err := files.Drafts{}.ReadArgument(dump, command.InOrStdin(), live.MaxDumpSize)
	if err != nil {
		return nil, "", place.Fault(err)
	}
	progress.show(place.File)
	s, err := live.Reader{}.ReadDump(place, text)
	return s, place.File, err
}

// join has a scan read the cluster and ask EC2, as far as the flags say so.
func (o *liveOptions) join(command *cobra.Command, request *read.Request) error {
	if o.namesCluster() && !o.live {
		return errors.New("--kubeconfig and --context choose the cluster for --live; add that flag")
	}
	if o.live {
		request.Live.Read = func(reader live.Reader) (*snapshot.Snapshot, string, error) {
			s, err := o.read(command.Context(), reader, request.Progress)
			return s, o.source, err
		}
	}
	if o.aws {
		ctx := command.Context()
		request.Live.Inspect = func(s *snapshot.Snapshot) (err error) {
			request.Catalog, err = o.account.Inspect(ctx, s, request.Catalog, s.InstanceIDs(), nil)
			return awsFault(err)
		}
		request.Live.Catalog = func(c *cluster.Cluster) (_ catalog.Catalog, err error) {
			request.Catalog, err = o.account.WithTypes(ctx, c.Region(), request.Catalog, c.InstanceTypes())
			return request.Catalog, awsFault(err)
		}
	}
	return nil
}

// ec2Facts returns what the rules that need AWS ask about a cluster. It is nil without --aws.
func (o *liveOptions) ec2Facts(
	ctx context.Context, c *cluster.Cluster, levels cluster.Levels,
) (*cluster.EC2Facts, error) {
	if !o.aws {
		return nil, nil
	}
	names, subnets := check.EC2Questions(c.Groups, levels)
	facts, err := o.account.Zones(ctx, c.Region(), names, subnets)
	return facts, awsFault(err)
}

// awsFault names the flag that led to an error, if there is one.
func awsFault(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("--aws: %w", err)
}
