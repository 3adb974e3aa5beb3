package check

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/placement"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/release"
)

// allClaims lists the claims, and the workloads' templates for claims.
func (r *run) allClaims() []cluster.Claim {
	claims := slices.Clone(r.Cluster.Claims)
	for _, w := range r.Cluster.Workloads {
		claims = append(claims, w.OwnClaims...)
	}
	return claims
}

func wants(claim cluster.Claim, class cluster.Class) bool {
	if claim.Class == nil {
		return class.Default
	}
	return *claim.Class == class.Name
}

// classesInPlay lists the EBS classes, without the built-in gp2 unless a claim uses it.
func (r *run) classesInPlay() []cluster.Class {
	claims := r.allClaims()
	return slices.DeleteFunc(slices.Clone(r.classes), func(class cluster.Class) bool {
		builtIn := class.Name == cluster.BuiltInClass && class.Provisioner == cluster.InTreeProvisioner
		used := slices.ContainsFunc(claims, func(claim cluster.Claim) bool { return wants(claim, class) }) ||
			slices.ContainsFunc(r.Cluster.Volumes, func(v cluster.Volume) bool { return v.Class == class.Name })
		return !class.IsEBS() || builtIn && !used
	})
}

// mayHaveUnseenDefault tells whether something outside the input may have made a default class.
func (r *run) mayHaveUnseenDefault() bool {
	shown := slices.ContainsFunc(r.classes, func(class cluster.Class) bool { return class.Name == cluster.BuiltInClass })
	return r.Cluster.ByKops || r.Cluster.Incomplete || r.driver.ValuesUnknown || r.driver.Sensitive ||
		!shown && release.EKSCreatesDefaultClass.In(r.Cluster.Versions.Kubernetes)
}

// onEBS tells whether a claim's volume is an EBS volume.
func (r *run) onEBS(claim cluster.Claim) placement.Verdict {
	if claim.Volume != "" && slices.ContainsFunc(r.Cluster.Volumes, func(v cluster.Volume) bool { return v.Name == claim.Volume }) {
		return placement.Yes
	}
	at := slices.IndexFunc(r.classes, func(class cluster.Class) bool { return wants(claim, class) })
	switch {
	case at >= 0 && r.classes[at].IsEBS(), at < 0 && claim.Class != nil && *claim.Class == cluster.BuiltInClass:
		return placement.Yes
	case at >= 0:
		return placement.No
	}
	return placement.Maybe
}

// demand is a workload with the EBS volumes that it is known to mount.
type demand struct {
	cluster.Workload
	// own volumes are each replica's; shared ones are mounted by all.
	own, shared int
}

func (d demand) perPod() int { return d.own + d.shared }

func (d demand) total() int { return d.Replicas*d.own + d.shared }

func (d demand) subject() subject {
	name := d.Name
	if d.Namespace != "default" {
		name = d.Namespace + "/" + name
	}
	return named(d.Kind, name, d.Place)
}

// demands counts each workload's EBS volumes, and records the workloads whose claims cannot be followed.
func (r *run) demands() []demand {
	declared := map[[2]string]cluster.Claim{}
	for _, claim := range r.Cluster.Claims {
		declared[[2]string{claim.Namespace, claim.Name}] = claim
	}
	var demands []demand
	for _, w := range r.Cluster.Workloads {
		d := demand{Workload: w, shared: w.InlineVolumes}
		count := func(claim cluster.Claim, tally *int) {
			switch r.onEBS(claim) {
			case placement.Yes:
				*tally++
			case placement.Maybe:
				r.skipFor(d.subject(), "the storage class of a claim is not in the input. Add the StorageClass.")
			}
		}
		for _, claim := range w.OwnClaims {
			count(claim, &d.own)
		}
		for _, name := range w.SharedClaims {
			if claim, shown := declared[[2]string{w.Namespace, name}]; shown {
				count(claim, &d.shared)
			} else {
				r.skipFor(d.subject(), "a claim that it mounts is not in the input. Add the PersistentVolumeClaim.")
			}
		}
		if d.Replicas > 0 {
			demands = append(demands, d)
		}
	}
	return demands
}
