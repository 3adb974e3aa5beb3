package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// crash is nil unless a container of the pod keeps failing. One that has stayed up since may be recovering.
func (q *inquiry) crash() *snapshot.Crash {
	crash := q.pod.Crash
	if q.stage != running || crash == nil || crash.Restarted && (crash.Restarts < 2 || q.age(crash.Ended) > DefaultMinAge) {
		return nil
	}
	return crash
}

// CloudNativePG labels its pods so, and exits so when it has no room for another WAL segment.
const (
	postgresLabel = "cnpg.io/cluster"
	noRoomForWAL  = 4
)

var volumeFull = &Cause{
	ID: "volume-full", Title: "The volume is full", stages: running, find: findFullVolume,
	restsOn: []snapshot.Kind{snapshot.Volumes},
}

func findFullVolume(q *inquiry) *Finding {
	crash := q.crash()
	if crash == nil {
		return nil
	}
	f := &Finding{Summary: "A container keeps failing, as its volume has no space left."}
	names := crash.Claims
	ends := fmt.Sprintf("Container %s of %s has restarted %s, and exits with %d", crash.Container, q.pod.Name.Name,
		phrase.Count(crash.Restarts, "time"), crash.ExitCode)
	isOutOfSpace := func(probe snapshot.Event) bool { return probe.OutOfSpace }
	switch {
	case q.pod.Labels[postgresLabel] != "" && crash.ExitCode == noRoomForWAL:
		f.Evidence = []string{ends + ", which is CloudNativePG's code for no space for WAL."}
		if wal := list.Where(names, func(name string) bool { return strings.HasSuffix(name, "-wal") }); len(wal) > 0 {
			names = wal
		}
	case !crash.OutOfSpace && !slices.ContainsFunc(q.podEvents(q.pod, "Unhealthy"), isOutOfSpace):
		return nil
	case crash.Named != "":
		f.Evidence = []string{ends + `. Its last words say "no space left" or the like, of a path on the volume.`}
		names = []string{crash.Named}
	default:
		f.Evidence = []string{ends + `. Its last words or a probe say "no space left" or the like, and not on which disk.`}
		f.Inferred = true
		f.Fix = do("See in its log which disk is full, as it may be the node's own:", q.lastLog(q.pod, crash.Container))
	}
	full := list.Where(q.mounts, func(m mount) bool { return m.Claim != nil && slices.Contains(names, m.Name) })
	if len(full) == 0 {
		return nil
	}
	for _, m := range full {
		f.Evidence = append(f.Evidence, fmt.Sprintf("%s has %s.", m, m.Claim.Size))
		if m.Claim.Resize != nil {
			f.Evidence = append(f.Evidence, fmt.Sprintf("It asks for %s already.", m.Claim.Resize.To))
		}
	}
	f.Fix = append(f.Fix, q.grow(full)...)
	return f
}

// grow is for claims of which one is full.
func (q *inquiry) grow(full []mount) Fix {
	const keep = "Keep the claim, and delete no file to make room: a database cannot recover without its logs. "
	const starts = "The container starts by itself within five minutes after that."
	if !slices.ContainsFunc(full, func(m mount) bool { return m.Claim.Resize == nil }) {
		return do(keep + "Wait for the volume to grow. " + starts)
	}
	var fix Fix
	var allow []string
	for _, m := range full {
		switch class := m.Claim.Class; {
		case class == nil || *class == "":
			return do(keep + "Kubernetes grows no claim that has no class. Take a snapshot, grow the volume in EC2, " +
				"and then its file system on the node. " + starts)
		case m.Class == nil && q.Shows(snapshot.Classes):
			fix = do("The claim's class is gone. Create one of that name with allowVolumeExpansion, or it cannot grow.")
		case !q.Expandable[*class]:
			allow = append(allow, q.kubectl("patch", "storageclass/"+*class, "-p", `{"allowVolumeExpansion":true}`))
		}
	}
	if allow != nil {
		fix = fix.then("Let the class's claims grow, here and where it is declared. Nothing restarts:", list.Distinct(allow)...)
	}
	claim, choose := full[0].Claim.Name, ""
	if len(full) > 1 {
		claim.Name, choose = theClaim, "Set CLAIM to the one that is full. "
	}
	fix = fix.then(keep+choose+"Set SIZE to a greater size, with the unit Gi, and grow it. Leave room to spare: EC2 takes "+
		"no further change for a while, and a volume never shrinks. "+starts,
		q.kubectlOn("patch", "pvc", claim, "-p", `{"spec":{"resources":{"requests":{"storage":"`+theSize+`"}}}}`),
	).withVariables(true)
	const noReplacement = " Apply no plan or forced sync that would replace the claim, as that can destroy the volume."
	switch {
	case q.pod.Labels[postgresLabel] != "":
		return fix.then("Give the Cluster the same size, in storage.size or, for a claim that ends in -wal, " +
			"walStorage.size. See whether archiving fails or a replication slot is idle, or WAL will fill it again.")
	case q.pod.Owner.Kind == cluster.StatefulSet:
		return fix.then("Give the same size where the claim is declared. If no operator owns the StatefulSet, delete it " +
			"with --cascade=orphan, which keeps its pods and claims, and create it with the new template." + noReplacement)
	}
	return fix.then("Give the same size where the claim is declared." + noReplacement)
}
