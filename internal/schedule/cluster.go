package schedule

import (
	"encoding/json"
	"slices"
)

// Cluster is a set of nodes whose pods bear on each other. The zero value has none.
type Cluster struct {
	Nodes []*Node

	residents []resident
	// byLabel holds the residents by a label's key and value, for the keys that a term has asked about.
	byLabel map[string]map[string][]resident
	// repellers holds the residents' anti-affinity terms, each under the labels of which a pod needs one to match.
	repellers map[label][]repeller
	// telling holds the keys of the labels that those terms look at, and mounted the keys of the residents' volumes.
	telling, mounted map[string]bool
	// asked is for the pod that was last asked about, as it is usually tried on one node after another.
	asked *peers
}

type resident struct {
	pod  *Pod
	node *Node
}

type repeller struct {
	*Term
	node *Node
}

// The zero label stands for any pod.
type label struct{ key, value string }

func (c *Cluster) push(r resident) {
	if c.residents == nil {
		c.repellers, c.telling, c.mounted = map[label][]repeller{}, map[string]bool{}, map[string]bool{}
	}
	c.residents, c.asked = append(c.residents, r), nil
	for key, byValue := range c.byLabel {
		byValue[r.pod.Labels[key]] = append(byValue[r.pod.Labels[key]], r)
	}
	for _, term := range r.pod.AntiAffinity() {
		for _, anchor := range term.anchors() {
			c.repellers[anchor] = append(c.repellers[anchor], repeller{term, r.node})
		}
		for _, requirement := range term.requirements {
			c.telling[requirement.Key()] = true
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

func withoutLast[T any](all []T) []T { return all[:len(all)-1] }

// candidatesFor returns few residents among which are all that a term selects.
func (c *Cluster) candidatesFor(term *Term) []resident {
	fewest := c.residents
	for _, requirement := range term.requirements {
		if values := wantedValues(requirement); len(values) == 1 {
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
			byValue[r.pod.Labels[key]] = append(byValue[r.pod.Labels[key]], r)
		}
		c.byLabel[key] = byValue
	}
	return c.byLabel[key]
}

// Likeness is equal for pods that every node treats alike, until the next Add.
// Replicas differ in their volumes and in some labels, and mostly neither makes a difference.
func (c *Cluster) Likeness(pod *Pod) string {
	terms := slices.Concat(pod.Affinity(), pod.AntiAffinity())
	for _, spread := range pod.Spreads() {
		terms = append(terms, spread.Term)
	}
	labels := map[string]string{}
	for key, value := range pod.Labels {
		if c.telling[key] || slices.ContainsFunc(terms, func(t *Term) bool { return t.looksAt(key) }) {
			labels[key] = value
		}
	}
	volumes := make([]Volume, len(pod.Volumes))
	for i, volume := range pod.Volumes {
		if volumes[i] = *volume; !c.mounted[volume.Key] {
			volumes[i].Key = ""
		}
	}
	text, _ := json.Marshal([]any{ // these types always encode
		pod.Namespace, labels, pod.Requests, pod.MayAskMore, volumes,
		pod.nodeSelector, pod.affinity, pod.tolerations, pod.constraints,
	})
	return string(text)
}
