package check

import (
	"fmt"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/iam"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// serving holds the controller's roles that may make volumes. There is at least one.
type serving []*iam.Role

func (roles serving) refuse(t *topology.Topology, decide func(*iam.Role) iam.Decision) topology.Answer {
	return topology.AnyOf(list.Map(roles, func(role *iam.Role) topology.Answer { return t.OrUnread(decide(role)) })).Not()
}

func (roles serving) name() string { return roles[len(roles)-1].Name }

// checkFurtherCalls asks for what only some claims, classes and volumes need.
// A role that is not in the input, or may make no volume at all, is for checkRoles to name.
func checkFurtherCalls(t *topology.Topology, out *output) {
	roles := list.Map(t.Identities(), func(identity topology.Identity) *iam.Role { return identity.Role })
	if slices.Contains(roles, nil) {
		return
	}
	roles = list.Where(roles, func(role *iam.Role) bool { return role.Allows(iam.CreateVolume).Verdict() != verdict.No })
	if len(roles) == 0 {
		return
	}
	for _, claim := range list.Where(t.Claims, isForDriver) {
		if claim.Restores {
			checkMayRestore(t, roles, claim, out)
		} else if claim.Clones {
			checkMayClone(t, roles, claim, out)
		}
	}
	for _, class := range t.ClassesInPlay() {
		if class.NeedsDriver() && class.Parameter(waitsForData) == "true" {
			checkMayWait(t, roles, class, out)
		}
	}
	for _, volume := range t.Volumes {
		if !volume.IsProvisioned && !volume.Released && volume.Driver != cluster.AutoModeProvisioner {
			checkMayAttach(t, roles, volume, out)
		}
	}
}

func checkMayRestore(t *topology.Topology, roles serving, claim topology.Claim, out *output) {
	out.Judge(claim.Object(), roles.refuse(t, (*iam.Role).AllowsRestore), finding.Finding{
		Severity: cluster.Warning,
		Message:  "could not be restored from its snapshot",
		Detail: fmt.Sprintf("The policies of %s do not allow %s on a snapshot, where a condition on "+
			"aws:RequestTag never holds. The claim would stay Pending.", roles.name(), iam.CreateVolume),
		Fix: advise(restartsNothing.to("Allow the role %s on arn:*:ec2:*:*:snapshot/*", iam.CreateVolume).
			but("it can restore any snapshot that the account can")) +
			" If a module writes the policy, terraform-aws-modules/iam has that from 5.47.0, and eks-pod-identity from 1.6.0.",
	}, only("restore"))
}

func checkMayClone(t *topology.Topology, roles serving, claim topology.Claim, out *output) {
	refuse := roles.refuse(t, func(role *iam.Role) iam.Decision { return role.Allows(iam.CopyVolumes) })
	out.At(cluster.OfSource).Judge(claim.Object(), refuse, finding.Finding{
		Severity: cluster.Warning,
		Message:  "could not be cloned from another claim",
		Detail: fmt.Sprintf("The policies of %s do not allow %s, or to tag the copy. The claim would stay Pending.",
			roles.name(), iam.CopyVolumes),
		Fix: advise(restartsNothing.to("Attach %s to the role", iam.DriverPolicy)) +
			" If a module writes the policy, eks-pod-identity has the call from 2.2.0, and terraform-aws-modules/iam 6.5.0 lacks it.",
	}, only("clone"))
}

const waitsForData = "blockAttachUntilInitialized"

func checkMayWait(t *topology.Topology, roles serving, class cluster.Class, out *output) {
	refuse := roles.refuse(t, func(role *iam.Role) iam.Decision { return role.Allows(iam.DescribeVolumeStatus) })
	out.At(cluster.OfParameter(waitsForData)).Judge(class.Object(), refuse, finding.Finding{
		Severity: cluster.Warning,
		Message:  "would make volumes that the driver cannot finish attaching",
		Detail: fmt.Sprintf("With %s the controller calls %s, which the policies of %s do not allow. "+
			"Pods would hang in ContainerCreating.", waitsForData, iam.DescribeVolumeStatus, roles.name()),
		Fix: advise(restartsNothing.to("Allow the role %s on *", iam.DescribeVolumeStatus)),
	}, only("volume status"))
}

// checkMayAttach is for a volume that was made by hand, and so lacks the driver's tags unless it was given them.
func checkMayAttach(t *topology.Topology, roles serving, volume cluster.Volume, out *output) {
	isChoosy := func(role *iam.Role) bool {
		return role.AllowsAttaching(nil, false).Verdict() == verdict.No && role.Allows(iam.AttachVolume).Verdict() != verdict.No
	}
	if len(list.Where(roles, isChoosy)) < len(roles) {
		return
	}
	disk := t.Cluster.Access.DiskOf(volume)
	if disk == nil || disk.MayHaveMoreTags && disk.Tags[iam.DriverTag] != "true" {
		out.NotChecked(topology.MissingFor(volume.Object(), "the controller's role attaches only tagged volumes, "+
			"and the input does not show all tags of this one. See that it has "+iam.DriverTag+"=true."))
		return
	}
	refuse := roles.refuse(t, func(role *iam.Role) iam.Decision { return role.AllowsAttaching(disk.Tags, disk.MayHaveMoreTags) })
	out.Judge(volume.Object(), refuse, finding.Finding{
		Severity: cluster.Warning,
		Message:  "could not be attached by the driver",
		Detail: fmt.Sprintf("The policies of %s allow %s only on volumes with a tag that %s lacks. "+
			"Its pod would hang in ContainerCreating.", roles.name(), iam.AttachVolume, disk.Name),
		Fix: advise(restartsNothing.to("Give %s the tag %q = \"true\"", disk.Name, iam.DriverTag).
			but("the driver may then also delete it, so first set the PersistentVolume's reclaim policy to Retain")),
	}, only("untagged"))
}
