package nodepool

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// specFormat changes only when an old spec would be misread. Specs pass between states through remote outputs.
const specFormat = 1

type spec struct {
	Format int `json:"format"`
	Pool
}

// Spec returns a resolved pool as one string.
func (p Pool) Spec() string {
	text, _ := json.Marshal(spec{specFormat, p}) // strings, numbers and their collections always encode
	return string(text)
}

// ParseSpec reads what Spec wrote. It refuses a pool that ebsk8s_node_pool would have refused.
func ParseSpec(text string) (Pool, error) {
	const advice = "pass ebsk8s_node_pool.<name>.spec as it is"
	var read spec
	err := json.Unmarshal([]byte(text), &read)
	switch {
	case read.Format > specFormat:
		return Pool{}, fmt.Errorf("this spec has format %d, from a newer release of the provider: upgrade it here too",
			read.Format)
	case err != nil, read.Format != specFormat, !read.isResolved(), strings.Contains(text, `\u0000`):
		return Pool{}, errors.New("this is not the spec of a pool: " + advice)
	}
	if faults := read.Validate(); len(faults) > 0 {
		return Pool{}, fmt.Errorf("this spec has been altered, and its %s is not valid: %s", faults[0].Place, advice)
	}
	return read.Pool, nil
}

// PriorPool returns the pool of a spec in state, which passed the checks of its day. Without one it is the zero Pool.
func PriorPool(text string) Pool {
	var read spec
	if json.Unmarshal([]byte(text), &read) != nil {
		return Pool{}
	}
	return read.Pool
}

// isResolved tells whether the pool has all that Resolved gives it, and only what the resource's arguments can hold.
func (p Pool) isResolved() bool {
	if p.Name == "" || len(p.Zones) == 0 || len(p.InstanceTypes) == 0 {
		return false
	}
	for _, count := range []*int{p.MinSize, p.MaxSize, p.DesiredSize, &p.ExtraVolumes, &p.MaxPods, &p.HopLimit} {
		if count == nil || *count < 0 || *count > LargestCount {
			return false
		}
	}
	for _, level := range p.Rules {
		if !slices.Contains(cluster.SettableLevels, level) {
			return false
		}
	}
	for _, taint := range p.Taints {
		if cluster.EKSEffects[taint.Effect] == "" {
			return false
		}
	}
	return p.HopLimit <= MostHops && slices.Contains(cluster.DeclarableManagers, p.ManagedBy) &&
		slices.Contains(CapacityTypes, p.CapacityType)
}
