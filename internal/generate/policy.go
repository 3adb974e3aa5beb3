package generate

import "github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"

// Policy is what a resource's arguments say of which findings to show.
type Policy struct {
	Levels cluster.Levels
	// Named holds each rule that the resource or one of its groups gives a level. It may not exist.
	Named   []NamedRule
	Ignores []Ignore
	// IsPending is set while it is open which findings the user has switched off or accepted.
	IsPending bool
}

// NamedRule is a key of a rules argument.
type NamedRule struct {
	ID string
	At *cluster.Argument
}

// Ignore is an ignore block, as it is written.
type Ignore struct {
	Rule, Object, Reason string
	Block                *cluster.Argument
}

func (r *clusterRun) readPolicy() {
	r.policy.Levels = r.levels(r.root.at("rules"))
	r.policy.IsPending = r.root.at("rules").isUnknown() || !r.root.known("ignore")
	for _, block := range r.knownItems(r.root.at("ignore")) {
		if !block.node.HoldsUnknown() {
			r.policy.Ignores = append(r.policy.Ignores, Ignore{
				Rule: r.text(block.at("rule")), Object: r.text(block.at("object")), Reason: r.text(block.at("reason")),
				Block: block.path,
			})
		}
	}
}

func (r *reader) levels(rules argument) cluster.Levels {
	levels := cluster.Levels{}
	entries := r.entries(rules)
	for _, id := range sortedKeys(entries) {
		written := r.text(entries[id])
		// A rule whose level is not known yet waits for apply.
		if cluster.IsUnknown(written) {
			written = string(cluster.Off)
		}
		level, err := cluster.ParseLevel(id, written)
		r.fail(entries[id], err)
		levels[id] = level
		r.policy.Named = append(r.policy.Named, NamedRule{id, entries[id].path})
	}
	return levels
}
