package slots

import (
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
)

func driverOf(node *snapshot.Node) string {
	if node.IsAutoMode() {
		return cluster.AutoModeProvisioner
	}
	return cluster.DriverProvisioner
}

// used needs no VolumeAttachments for a node whose status lists no volume. A dump has none while nothing is attached.
func used(s *snapshot.Snapshot, node *snapshot.Node, load *schedule.Node) Count {
	return Count{
		N:       max(load.SlotsUsed(driverOf(node)), len(node.Attached)),
		IsKnown: s.Shows(snapshot.Pods) && (s.Shows(snapshot.Attachments) || len(node.Attached) == 0),
	}
}

// withUntracedClaims returns the nodes that have a pod with a claim whose driver only an unread object would tell.
func withUntracedClaims(s *snapshot.Snapshot) map[string]bool {
	nodes := map[string]bool{}
	if s.Shows(snapshot.Claims, snapshot.Volumes, snapshot.Classes) {
		return nodes
	}
	for _, pod := range s.Pods {
		for _, m := range s.MountsOf(pod) {
			if m.Driver == "" && !pod.HasEnded() {
				nodes[s.Destination(pod)] = true
			}
		}
	}
	return nodes
}

func advertised(s *snapshot.Snapshot, node *snapshot.Node, doubt func(Doubt)) Count {
	if limit := s.Registrations[node.Name][driverOf(node)].Limit; limit != nil {
		return Count{*limit, true}
	}
	if s.Shows(snapshot.CSINodes) {
		doubt(NoLimit)
	}
	return Count{}
}

func safe(s *snapshot.Snapshot, node *snapshot.Node, types catalog.Catalog, doubt func(Doubt)) Count {
	machine, isListed := s.MachineOf(node, types)
	switch {
	case node.IsAutoMode():
		doubt(AutoMode)
		return Count{}
	case node.InstanceType() == "":
		doubt(NoType)
		return Count{}
	case !isListed:
		doubt(UnknownType)
		return Count{}
	}
	if instance := s.InstanceOf(node); instance == nil {
		doubt(Disks)
	} else {
		// Something beside the CNI, such as Multus, may have attached more than its settings allow for.
		machine.Network.ExtraENIs += max(instance.Interfaces-machine.Safe().Interfaces, 0)
	}
	return Count{machine.Safe().Limit, true}
}
