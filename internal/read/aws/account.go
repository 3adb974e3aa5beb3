package aws

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
)

// Account asks about each cluster in its own region. Where that is not known, the AWS settings choose.
// The zero value is ready. It is not safe for concurrent use.
type Account struct{ clients map[string]*Client }

func (a *Account) in(region string) *Client {
	if a.clients == nil {
		a.clients = map[string]*Client{}
	}
	if a.clients[region] == nil {
		a.clients[region] = New(Config{Region: region})
	}
	return a.clients[region]
}

// Inspect adds EC2's word to a snapshot, and returns the catalog with the types of its nodes.
func (a *Account) Inspect(
	ctx context.Context, s *snapshot.Snapshot, types catalog.Catalog, instances, volumes []string,
) (_ catalog.Catalog, err error) {
	if len(instances) == 0 {
		return types, errors.New("No node names an EC2 instance, so there is no telling which account to ask. " +
			"Leave the flag out, or read the nodes too.")
	}
	if s.EC2, err = a.in(s.Region()).Running(ctx, instances, volumes); err != nil {
		return types, err
	}
	return a.WithTypes(ctx, s.Region(), types, s.InstanceTypes())
}

// WithTypes adds those of the named types that the catalog lacks and EC2 knows.
func (a *Account) WithTypes(
	ctx context.Context, region string, types catalog.Catalog, names []string,
) (catalog.Catalog, error) {
	rows, err := a.in(region).InstanceTypes(ctx, types.Lacks(names))
	if err != nil {
		return types, err
	}
	return types.With(rows...)
}

// Zones is Client.Zones for the subnets that have ids. It returns nil where there is nothing to ask.
func (a *Account) Zones(ctx context.Context, region string, names, subnets []string) (*cluster.EC2Facts, error) {
	// A subnet that is yet to be made has a stand-in for its id.
	isStandIn := func(id string) bool { return !strings.HasPrefix(id, "subnet-") || cluster.IsUnknown(id) }
	subnets = slices.DeleteFunc(slices.Clone(subnets), isStandIn)
	if len(names)+len(subnets) == 0 {
		return nil, nil
	}
	return a.in(region).Zones(ctx, names, subnets)
}
