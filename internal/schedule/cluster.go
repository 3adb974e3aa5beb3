package schedule

import (
	"encoding/json"
	"iter"
	"maps"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// Cluster is a set of nodes whose pods bear on each other. The zero value has none.
type Cluster struct {
	Nodes []*Node

	residents []resident
	// byLabel holds the residents by a label's key and value, for the keys that a term has asked about.
	byLabel map[string]map[string][]resident
	// repellers holds the residents' anti-affinity terms, each under the labels of which a pod needs one to match.
	repellers map[label][]repeller
	// hasVague is set once a resident has labels that are not known, by which byLabel cannot find it.
	hasVague bool
	// mounted holds the keys of the residents' volumes.
	mounted map[string]bool
	domains map[string]domains
	// asked is for the pod that was last asked about, as it is usually tried on one node after another.
	asked *peers
}

type resident struct {
	pod  *Pod
	node *Node
}

type repeller struct {
	*Term
	resident
}

// The zero label stands for any pod.
type label struct{ key, value string }

func (c *Cluster) push(r resident) {
	if c.residents == nil {
		c.repellers, c.mounted = map[label][]repeller{}, map[string]bool{}
	}
	c.residents, c.asked, c.hasVague = append(c.residents, r), nil, c.hasVague || r.pod.hasVagueLabels()
	for key, byValue := range c.byLabel {
		byValue[r.pod.Labels[key]] = append(byValue[r.pod.Labels[key]], r)
	}
	for _, term := range r.pod.AntiAffinity() {
		for _, anchor := range term.anchors() {
			c.repellers[anchor] = append(c.repellers[anchor], repeller{term, r})
		}
	}
	for _, volume := range r.pod.Volumes {
		c.mounted[volume.Key] = true
	}
}

// pop takes back the last Add.
func (c *Cluster) pop() {
	r := c.residents[len(c.residents)-1]
	r.node.count(r.pod, -1)
	r.node.pods = withoutLast(r.node.pods)
	c.residents, c.asked = withoutLast(c.residents), nil
	for key, byValue := range c.byLabel {
		byValue[r.pod.Labels[key]] = withoutLast(byValue[r.pod.Labels[key]])
	}
	for _, term := range r.pod.AntiAffinity() {
		for _, anchor := range term.anchors() {
			c.repellers[anchor] = withoutLast(c.repellers[anchor])
		}
	}
}

func (p *Pod) hasVagueLabels() bool {
	if p.isVague == nil {
		p.isVague = new(hasUnknown(maps.Keys(p.Labels)) || hasUnknown(maps.Values(p.Labels)))
	}
	return *p.isVague
}

func hasUnknown(texts iter.Seq[string]) bool {
	for text := range texts {
		if cluster.IsUnknown(text) {
			return true
		}
	}
	return false
}

func withoutLast[T any](all []T) []T { return all[:len(all)-1] }

// candidatesFor returns few residents among which are all that a term selects.
func (c *Cluster) candidatesFor(term *Term) []resident {
	fewest := c.residents
	for _, requirement := range term.requirements {
		if values := wantedValues(requirement); len(values) == 1 && !c.hasVague {
			if some := c.indexBy(requirement.Key())[values[0]]; len(some) < len(fewest) {
				fewest = some
			}
		}
	}
	return fewest
}

func (c *Cluster) indexBy(key string) map[string][]resident {
	if c.byLabel == nil {
		c.byLabel = map[string]map[string][]resident{}
	}
	if c.byLabel[key] == nil {
		byValue := map[string][]resident{}
		for _, r := range c.residents {
			value := r.pod.Labels[key]
			byValue[value] = append(byValue[value], r)
		}
		c.byLabel[key] = byValue
	}
	return c.byLabel[key]
}

// Likeness is equal for pods to which each node's RefusesItself gives one answer, until the next Add.
// Their volumes may differ, unless a node mounts one.
func (c *Cluster) Likeness(pod *Pod) string {
	volumes := make([]Volume, len(pod.Volumes))
	for i, volume := range pod.Volumes {
		if volumes[i] = *volume; !c.mounted[volume.Key] {
			volumes[i].Key = ""
		}
	}
	return encode(pod.choice(), pod.Requests, pod.MayAskMore, volumes)
}

// kind is equal for pods to which each node's refusesAlways gives one answer.
func (p *Pod) kind() string {
	if p.knownKind == "" {
		p.knownKind = encode(p.choice(), list.Map(p.Volumes, func(v *Volume) Volume {
			return Volume{Zones: v.Zones, Affinity: v.Affinity}
		}))
	}
	return p.knownKind
}

// choice is all by which the pod chooses among empty nodes.
func (p *Pod) choice() []any { return []any{p.nodeSelector, RequiredTerms(p.affinity), p.tolerations} }

func encode(parts ...any) string {
	text, _ := json.Marshal(parts) // these types always encode
	return string(text)
}
