package nodepool

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/cluster"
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

// ParseSpec reads what Spec wrote.
func ParseSpec(text string) (Pool, error) {
	var read spec
	err := json.Unmarshal([]byte(text), &read)
	switch {
	case read.Format > specFormat:
		return Pool{}, fmt.Errorf("this spec has format %d, from a newer release of the provider: upgrade it here too", read.Format)
	case err != nil, read.Format != specFormat, read.Name == "", len(read.Zones) == 0, len(read.InstanceTypes) == 0,
		read.MinSize == nil, read.MaxSize == nil, read.DesiredSize == nil, !slices.Contains(cluster.DeclarableManagers, read.ManagedBy):
		return Pool{}, errors.New("this is not the spec of a pool: pass ebsk8s_node_pool.<name>.spec as it is")
	}
	return read.Pool, nil
}
