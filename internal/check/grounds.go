package check

import (
	"crypto/sha256"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// Grounds names each reason for a finding, with its size: how far it is past what is safe, or 1 where it has no
// measure. A baseline stores them to tell a finding that has grown from one that it holds. So a name must outlast
// any rewording, must stay as it is when the fault lessens, and must hold no value that may be a secret.
type Grounds map[string]int

// Add takes in other grounds. Of two sizes the greater stays.
func (g Grounds) Add(others Grounds) {
	for name, size := range others {
		g[name] = max(g[name], size)
	}
}

// withheld stands for grounds that come from sensitive values. It shows that they changed, but not which way.
func (g Grounds) withheld() Grounds {
	sum := sha256.Sum256(fmt.Append(nil, g))
	return only(fmt.Sprintf("withheld %x", sum[:4]))
}

// because returns a ground without a measure for each name.
func because[S ~string](kind string, names ...S) Grounds {
	grounds := Grounds{}
	for _, name := range names {
		grounds[kind+" "+cluster.WithoutPlaceholderTags(string(name))] = 1
	}
	return grounds
}

// only returns one ground without a measure.
func only(name string) Grounds { return measured(name, 1) }

func measured(name string, size int) Grounds {
	return Grounds{cluster.WithoutPlaceholderTags(name): max(size, 1)}
}

// typeGround names a node's type. A Karpenter pool has hundreds, and more with each catalog, so it names the family.
func typeGround(n *topology.Node) string {
	if n.Group.Manager == cluster.Karpenter {
		return n.Type.Family()
	}
	return n.Type.Name
}

func becauseOfTypes(kind string, nodes []*topology.Node) Grounds {
	return because(kind, list.Map(nodes, typeGround)...)
}

func becauseOfTaints(taints []corev1.Taint) Grounds {
	return because("taint", list.Map(taints, func(taint corev1.Taint) string { return taint.Key })...)
}

// excesses gives for each type how many volumes too many it advertises.
func excesses(
	t *topology.Topology, faulty []topology.Running, excess func(*topology.Topology, topology.Running) int,
) Grounds {
	grounds := Grounds{}
	for _, r := range faulty {
		grounds.Add(measured("volumes too many on "+typeGround(r.Node), excess(t, r)))
	}
	return grounds
}
