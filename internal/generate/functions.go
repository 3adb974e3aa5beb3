package generate

import (
	"errors"
	"fmt"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate/nodepool"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// Function is one of the provider's functions. Its error is an *ArgumentError.
type Function func(arguments ...*value.Node) (*value.Node, error)

// ArgumentError is an argument of a function that cannot be used.
type ArgumentError struct {
	// Position counts from 0.
	Position int
	Err      error
}

// Error names the part of the argument that is at fault, unless the cause does.
func (e *ArgumentError) Error() string {
	if fault, placed := errors.AsType[*cluster.InputError](e.Err); placed {
		if strings.HasPrefix(fault.Cause(), fault.Place.String()) {
			return fault.Cause()
		}
	}
	return e.Err.Error()
}

func (e *ArgumentError) Unwrap() error { return e.Err }

// Functions gives each function by its name.
var Functions = map[string]Function{
	"attach_limit": attachLimit,
	"per_zone":     taking(2, perZone),
	"eksctl_node_groups": taking(1, poolFormat(func(pool nodepool.Pool, _ string) (any, error) {
		return pool.EksctlGroups()
	})),
	"kops_instance_groups": taking(2, poolFormat(func(pool nodepool.Pool, cluster string) (any, error) {
		return pool.KopsGroups(cluster)
	})),
	"karpenter_node_pool": taking(2, poolFormat(func(pool nodepool.Pool, class string) (any, error) {
		return pool.KarpenterPool(class)
	})),
}

// body is a function that has been given the right number of arguments, and no null.
type body func(arguments []*value.Node) (*value.Node, error)

func taking(count int, run body) Function {
	return func(arguments ...*value.Node) (*value.Node, error) {
		if len(arguments) != count {
			return nil, &ArgumentError{Err: fmt.Errorf("the function takes %s", phrase.Count(count, "argument"))}
		}
		for i, argument := range arguments {
			if argument.At() == nil {
				return nil, &ArgumentError{Position: i, Err: errors.New("the argument must not be null")}
			}
		}
		return run(arguments)
	}
}

// poolFormat returns a function that writes a pool in another tool's format. A name may follow the pool.
func poolFormat(write func(pool nodepool.Pool, name string) (any, error)) body {
	return func(arguments []*value.Node) (*value.Node, error) {
		var r reader
		var name string
		if len(arguments) > 1 {
			if name = r.text(argument{node: arguments[1]}); name == "" {
				return nil, &ArgumentError{Position: 1, Err: errors.New("the name must not be empty")}
			}
		}
		given := argument{node: arguments[0]}
		spec, byZone, tags := given.at("spec"), given.at("subnets_by_zone"), given.at("tags")
		if spec.isUnknown() || byZone.isUnknown() || tags.isUnknown() {
			return unknown(), nil
		}
		pool, err := nodepool.ParseSpec(r.text(spec))
		r.fail(spec, err)
		pool.Subnets = r.subnets(byZone)
		pool.Tags = r.textMap(tags)
		if !r.ok() {
			return nil, &ArgumentError{Err: r.faults[0]}
		}
		written, err := write(pool, name)
		if err != nil {
			return nil, &ArgumentError{Err: err}
		}
		return treeOf(written)
	}
}
