package explain

import (
	"fmt"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

var (
	// limitFragments are EC2's refusal. hangFragments are its silence, which a fault of EBS can cause too.
	limitFragments = []string{"AttachmentLimitExceeded", "Attachment limit exceeded"}
	hangFragments  = append([]string{"timed out waiting for", "DeadlineExceeded", `": context deadline exceeded`},
		attachingFragments...)
	// attachingFragments tell a hang in EC2 from a time-out anywhere else.
	attachingFragments = []string{"stuck in attaching state", "but was attaching"}
)

// unseenDisks is how many disks a node is taken to have at most that Kubernetes does not show.
const unseenDisks = 4

// slots is what is known of the room for one more volume on the pod's node.
type slots struct {
	// full is set when the node seems to have none, and sure when EC2 has said so.
	full, sure bool
	// safe is the limit that the node can always honour, or nil for a type that the catalog lacks.
	safe     *attach.Breakdown
	evidence []string
}

func (q *inquiry) slotsFor(f failure) slots {
	attached := q.attachedTo(q.node, f.Driver)
	line := fmt.Sprintf("Node %s has %s attached", q.node.Name, phrase.Count(attached, "volume"))
	if limit, limited := q.limitOf(q.node, f.Driver); limited {
		line += fmt.Sprintf(", and advertises %d", limit)
	}
	s := slots{evidence: []string{line + "."}}
	refused := f.has(limitFragments...) || q.pod.Reason == refusedByKubelet
	hangs := f.has(hangFragments...)
	machine, known := q.MachineOf(q.node, q.catalog)
	row := machine.Type
	instance := q.InstanceOf(q.node)
	if known {
		s.safe = new(machine.Safe())
	}
	switch {
	case !known:
		s.full = f.has(attachingFragments...)
	case instance != nil:
		free, sum := freeSlots(row, instance)
		s.full, s.sure = free <= 0, free <= 0
		s.evidence = append(s.evidence, fmt.Sprintf("EC2 on this %s: %s.", row.Name, sum))
	default:
		mayBeFull := attached > 0 && attached+unseenDisks >= s.safe.Limit
		s.full = hangs && mayBeFull || f.text == "" && attached >= s.safe.Limit
		s.evidence = append(s.evidence, fmt.Sprintf("With all its network interfaces, %s has room for: %s.",
			row.Name, s.safe.Sum()))
	}
	s.full, s.sure = s.full || refused, s.sure || refused
	s.evidence = append(s.evidence, f.quote())
	return s
}

// freeSlots counts the slots that an instance has now, and gives the sum.
func freeSlots(row catalog.InstanceType, instance *snapshot.Instance) (int, string) {
	volumes := len(list.Where(instance.Devices, func(device snapshot.Device) bool { return device.State != "attaching" }))
	free := row.Slots - volumes
	sum := phrase.Count(row.Slots, "slot") + " - " + phrase.Count(volumes, "volume")
	if further := instance.Interfaces - 1; row.Kind == catalog.Shared && further > 0 {
		free -= further
		sum += " - " + phrase.Count(further, "further network interface")
	}
	sum += fmt.Sprintf(" = %d free", max(free, 0))
	if ceiling, measured := row.Ceiling(); measured && volumes >= ceiling.Volumes {
		return 0, fmt.Sprintf("%s, but real hardware stopped at %d volumes", sum, ceiling.Volumes)
	}
	return free, sum
}

// moveOff sends the pod to another node until its own is cured.
// Closing the only one of a zone would strand every pod that restarts there.
func (q *inquiry) moveOff(cure Fix) Fix {
	if q.node == nil || q.open[q.node.Zone()] == 0 || q.open[q.node.Zone()] == 1 && q.node.IsOpen() {
		return append(do("To move the pod, first add a node in its volume's zone, as no other is in sight there. "+
			"Then ask again."), cure...)
	}
	if q.node.Cordoned || q.node.IsLeaving() { // whoever closed it decides whether it opens again
		return append(Fix{q.deletePods("To move the pod, see that another node in "+q.node.Zone()+" has room for it, "+
			"and delete it. This one takes no new pods.", q.pod)}, cure...)
	}
	return slices.Concat(do("To move the pod, see that another node in "+q.node.Zone()+" has room for it, and close this "+
		"one to new pods. Those that it has keep running:", q.kubectl("cordon", q.node.Name)),
		Fix{q.deletePods("Delete the pod.", q.pod)}, cure,
		do("Only then open the node again:", q.kubectl("uncordon", q.node.Name)))
}

var placedBeforeLimit = &Cause{
	ID: "placed-before-limit", Title: "More volumes were placed on the node than it advertises",
	stages: starting, find: findOverfullNode,
	restsOn: []snapshot.Kind{snapshot.Volumes},
}

func findOverfullNode(q *inquiry) *Finding {
	if q.node == nil {
		return nil
	}
	for _, f := range q.failures() {
		limit, limited := q.limitOf(q.node, f.Driver)
		used := q.loadOf(q.node).SlotsUsed(f.Driver)
		if !limited || used <= limit {
			continue
		}
		s := q.slotsFor(f)
		if !s.full && (f.text != "" && !f.has(hangFragments...) || q.attachedTo(q.node, f.Driver) < limit) {
			continue
		}
		return &Finding{
			Summary: fmt.Sprintf("Node %s was given %d volumes, and advertises %d. "+
				"The scheduler sets no limit until a new node's plugin has reported one.", q.node.Name, used, limit),
			Evidence: s.evidence,
			Fix: Fix{q.deletePods("Delete the stuck pod, which has not started: the scheduler now knows the limit, "+
				"and finds or waits for a node with room.", q.pod)}.then(
				"To keep it from happening again, start new groups with the taint " + cluster.StartupTaintKey +
					":NoExecute. Do not add it to a managed group that has nodes: they get it too, and lose their pods."),
		}
	}
	return nil
}

var noPhysicalSlot = &Cause{
	ID: "no-physical-slot", Title: "The node advertises more volumes than it can attach",
	stages: starting, find: findNoSlot,
	restsOn: []snapshot.Kind{snapshot.CSINodes, snapshot.Pods},
}

func findNoSlot(q *inquiry) *Finding {
	if q.node == nil {
		return nil
	}
	for _, f := range q.failures() {
		s := q.slotsFor(f)
		if !s.full {
			continue
		}
		lower := "lower the node's limit"
		if s.safe != nil {
			safe := s.safe.Limit
			if attached := q.attachedTo(q.node, f.Driver); attached > 0 {
				safe = min(safe, attached)
			}
			lower = fmt.Sprintf("lower the limit of %s to %d", q.node.InstanceType(), max(safe, 1))
		}
		if !s.sure && q.EC2 == nil {
			s.evidence = append(s.evidence, "Only EC2 shows the node's network interfaces and other disks: add --aws.")
		}
		fix := do("To cure the node, " + lower + ", with ebsk8s_csi_addon or with node.volumeAttachLimit in the " +
			"driver's values. The latter holds for all types of that DaemonSet, so go no higher than the smallest " +
			"allows. " + restartsPlugins + " A pod that is deleted after that waits for a node with room.")
		if !f.needsDriver() {
			fix = do("Auto Mode's limit cannot be set, so keep its NodePool to types such as m7i and m8g, " +
				"whose volumes share no slots with interfaces. That replaces its nodes of other types.")
		}
		return &Finding{
			Inferred: !s.sure,
			Summary:  fmt.Sprintf("Node %s has no attachment slot left, though it advertises one.", q.node.Name),
			Evidence: s.evidence,
			Fix:      q.moveOff(fix),
		}
	}
	return nil
}

// leftoversOn returns the node's attachments of volumes that no pod there uses.
func (v *view) leftoversOn(node *snapshot.Node) []*snapshot.Attachment {
	load := v.loadOf(node)
	return list.Where(v.attachmentsOn[node.Name], func(a *snapshot.Attachment) bool { return !load.Mounts(v.IDOf(a)) })
}

// limitOf returns how many volumes of a driver a node advertises. Without a limit the scheduler places any number.
func (v *view) limitOf(node *snapshot.Node, driver string) (int, bool) {
	limit := v.Registrations[node.Name][driver].Limit
	if limit == nil {
		return 0, false
	}
	return *limit, true
}

// attachedTo counts the volumes of a driver that are attached to a node.
func (v *view) attachedTo(node *snapshot.Node, driver string) int {
	attached := list.Where(v.attachmentsOn[node.Name], func(a *snapshot.Attachment) bool {
		return a.Attached && a.Driver == driver
	})
	return max(len(attached), len(node.Attached))
}
