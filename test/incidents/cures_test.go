//go:build e2e

package incidents

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// The StatefulSet's one pod, and its claim.
const db, dbClaim = "db-0", "data-db-0"

// precious makes claims whose volumes are destroyed with them, as provisioned ones are. It returns the first one's id.
func (p *patient) precious(zone string, claims ...string) string {
	p.volumes(zone, claims...)
	for _, claim := range claims {
		p.patch(volumesPath+p.volumeOf(claim), `{"spec": {"persistentVolumeReclaimPolicy": "Delete"}}`)
	}
	return "vol-" + p.volumeOf(claims[0])
}

// statefulSet makes its pod and its claim again as soon as they are gone.
func (p *patient) statefulSet(otherClaims ...string) {
	p.create("/apis/apps/v1/namespaces/"+p.name+"/statefulsets", `{metadata: {name: db}, spec: {selector: {matchLabels: {app: db}},
template: {metadata: {labels: {app: db}}, spec: %s},
volumeClaimTemplates: [{metadata: {name: data}, spec: {resources: {requests: {storage: 1Gi}}, %sgp3}}]}}`,
		p.podSpec("", "10m", otherClaims...), newClaim)
}

func (p *patient) refuse(id, code string) {
	p.refusal = func(volume, node string) string {
		if volume == id && node == p.name+"-1" {
			return attachFailed + "api error " + code
		}
		return ""
	}
}

// deletedClaim has the pod "next" wait for a claim that the StatefulSet's pod keeps Terminating.
func (p *patient) deletedClaim() (id string, commands []string) {
	id = p.precious(zoneA, dbClaim)
	p.statefulSet()
	p.runsOn(db, id)
	p.remove(p.core("persistentvolumeclaims/" + dbClaim))
	p.pod("next", dbClaim)
	return id, p.commands("next", "volume-missing")
}

// released leaves a retained volume whose claim, "data", is gone.
func (p *patient) released() string {
	p.volumes(zoneA, "data")
	p.remove(p.core("persistentvolumeclaims/data"))
	await(p.stage, "the release", volumesPath, func(volume corev1.PersistentVolume) bool {
		return volume.Name == p.volumeOf("data") && volume.Status.Phase == corev1.VolumeReleased
	})
	return "vol-" + p.volumeOf("data")
}

// createAgain makes a deleted claim anew, as its manifest would: with no volumeName.
func (p *patient) createAgain(claim string) {
	p.until("the claim to go", func() bool {
		_, err := plane.Request(http.MethodGet, p.core("persistentvolumeclaims/"+claim), nil)
		return err != nil
	})
	p.claim(claim, newClaim+"gp3")
}

// cures each have one node in zone A to begin with.
var cures = map[string]func(*patient){
	"deleted-claim": func(p *patient) {
		id, commands := p.deletedClaim()
		p.paste(commands[:len(commands)-1]) // the last one looks at the claim, once that is back
		p.runsOn(db, id)
		p.runsOn("next", id)
		p.paste(commands[len(commands)-1:])
		if p.try(commands[1]) == nil {
			p.Error("the reservation can be repeated, and would unbind the new claim")
		}
	},
	// This shows that the others can fail.
	"retain-alone": func(p *patient) {
		_, commands := p.deletedClaim()
		p.paste([]string{commands[0], commands[2]})
		p.runsOn(db, p.emptyVolume())
	},
	"deleted-volume": func(p *patient) {
		id := p.precious(zoneA, dbClaim)
		p.remove(volumesPath + p.volumeOf(dbClaim))
		p.statefulSet()
		p.paste(p.commands(db, "volume-being-deleted"))
		p.runsOn(db, id)
	},
	"deleted-both": func(p *patient) {
		id, _ := p.deletedClaim()
		p.remove(volumesPath + p.volumeOf(dbClaim))
		p.paste(p.commands("next", "volume-being-deleted"))
		p.awaitClaim(dbClaim, func(c corev1.PersistentVolumeClaim) bool { return c.Status.Phase == corev1.ClaimBound })
		commands := p.commands("next", "volume-missing")
		p.paste(commands[:len(commands)-1])
		p.runsOn(db, id)
	},
	"no-claim": func(p *patient) {
		id := p.released()
		p.pod("app", "data")
		p.paste(p.commands("app", "volume-missing"))
		p.claim("data", newClaim+"gp3")
		p.runsOn("app", id)
	},
	"remade-claim": func(p *patient) {
		id := p.released()
		p.claim("data", newClaim+"retired")
		p.pod("app", "data")
		p.paste(p.commands("app", "volume-missing"))
		p.runsOn("app", id)
	},
	"named-volume": func(p *patient) {
		id := p.released()
		p.claim("other", newClaim+"gp3, volumeName: "+p.volumeOf("data"))
		p.pod("app", "other")
		p.paste(p.commands("app", "volume-missing"))
		p.runsOn("app", id)
	},
	"lost-claim": func(p *patient) {
		id := p.precious(zoneA, dbClaim)
		p.remove(volumesPath + p.volumeOf(dbClaim))
		p.patch(volumesPath+p.volumeOf(dbClaim), `{"metadata": {"finalizers": null}}`)
		p.statefulSet()
		p.paste(p.commands(db, "volume-missing"), "VOLUME_ID="+id, "ZONE="+zoneA)
		p.runsOn(db, id)
	},
	"gone-from-ec2": func(p *patient) {
		p.refuse(p.precious(zoneA, dbClaim), "InvalidVolume.NotFound")
		p.statefulSet()
		p.paste(p.commands(db, "volume-missing"), "VOLUME_ID=vol-restored")
		p.runsOn(db, "vol-restored")
	},
	"other-cluster": func(p *patient) {
		p.refuse(p.precious(zoneA, dbClaim), "VolumeInUse")
		p.statefulSet()
		commands := p.commands(db, "attached-elsewhere")
		removal := commands[slices.IndexFunc(commands, func(command string) bool { return strings.Contains(command, "pvc/") })]
		if p.try(removal) == nil || p.try(removal, "VOLUME_ID=steady-data") == nil {
			p.Fatal("the claim is deleted before a volume is reserved for it")
		}
		p.paste(commands, "VOLUME_ID=vol-copy")
		p.runsOn(db, "vol-copy")
	},
	"two-zones": func(p *patient) {
		id := p.precious(zoneA, dbClaim)
		p.precious(zoneB, "wal")
		p.statefulSet("wal")
		p.paste(p.commands(db, "zone-has-no-node"), "VOLUME_ID=vol-wal")
		p.createAgain("wal")
		p.runsOn(db, id, "vol-wal")
	},
	"other-region": func(p *patient) {
		p.precious("us-west-2a", dbClaim)
		p.statefulSet()
		p.paste(p.commands(db, "zone-has-no-node"), "VOLUME_ID=vol-copied", "ZONE="+zoneA)
		p.runsOn(db, "vol-copied")
	},
	"wrong-zone": func(p *patient) {
		id := p.precious(zoneA, dbClaim)
		p.refuse(id, "InvalidVolume.ZoneMismatch")
		p.node("2", machine{zone: zoneB}, 31)
		p.statefulSet()
		p.paste(p.commands(db, "volume-zone-mismatch"), "ZONE="+zoneB)
		p.runsOn(db, id)
	},
	"no-zone": func(p *patient) {
		p.create(volumesPath, `{metadata: {name: zoneless}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce],
storageClassName: gp3, claimRef: {namespace: %s, name: %s}, csi: {driver: %s, volumeHandle: vol-zoneless}}}`,
			p.name, dbClaim, cluster.DriverProvisioner)
		p.refuse("vol-zoneless", "InvalidVolume.ZoneMismatch")
		p.statefulSet()
		commands := p.commands(db, "volume-zone-mismatch")
		p.node("2", machine{zone: zoneB}, 31)
		p.paste(commands, "ZONE="+zoneB)
		p.runsOn(db, "vol-zoneless")
	},
	"gone-node": func(p *patient) {
		id := p.precious(zoneA, dbClaim)
		p.create(attachmentsPath, "{metadata: {name: orphan}, spec: {attacher: %s, nodeName: gone, source: {persistentVolumeName: %s}}}",
			cluster.DriverProvisioner, p.volumeOf(dbClaim))
		p.refusal = func(_, _ string) string {
			if _, err := plane.Request(http.MethodGet, attachmentsPath+"/orphan", nil); err == nil {
				return attachFailed + "api error VolumeInUse"
			}
			return ""
		}
		p.statefulSet()
		p.paste(p.commands(db, "attached-elsewhere"))
		p.runsOn(db, id)
	},
	"dead-with-deleted-claim": func(p *patient) {
		id := p.precious(zoneA, dbClaim)
		p.statefulSet()
		p.runsOn(db, id)
		p.remove(p.core("persistentvolumeclaims/" + dbClaim))
		p.node("2", machine{}, 31)
		p.patch(nodesPath+"/"+p.name+"-1/status",
			`{"status": {"conditions": [{"type": "Ready", "status": "Unknown", "lastTransitionTime": %q}]}}`, timestamp())
		p.paste(p.commands(db, "node-lost"))
		p.runsOn(db, id)
	},
	"crowded": func(p *patient) {
		id := p.precious(zoneA, dbClaim)
		p.refuse(id, "AttachmentLimitExceeded")
		p.statefulSet()
		p.commands(db, "no-physical-slot")
		p.node("2", machine{}, 31)
		commands := p.commands(db, "no-physical-slot")
		p.paste(commands[:len(commands)-1])
		p.runsOn(db, id)
		p.paste(commands[len(commands)-1:])
	},
	"recreate": func(p *patient) {
		rollout := &patient{newStage(p.T, p.name+"-web"), p.user, p.refusal}
		_, successor := rollout.rollOut("{type: RollingUpdate}")
		rollout.paste(rollout.commands(successor.Name, "attached-elsewhere"))
		rollout.runsOn(successor.Name, "vol-"+rollout.volumeOf("data"))
	},
	"grown": func(p *patient) {
		id := p.precious(zoneA, "data")
		p.pod("app", "data")
		p.fill(p.start("app", "data"))
		p.patch(storagePath+"storageclasses/gp3", `{"allowVolumeExpansion": false}`)
		commands := p.commands("app", "volume-full")
		if len(commands) != 2 || p.try(commands[1], "SIZE=2Gi") == nil {
			p.Fatalf("the class is not in the way, or is left as it is: %q", commands)
		}
		p.paste(commands[:1])
		p.until("the claim to take the size", func() bool { return p.try(commands[1], "SIZE=2Gi") == nil })
		if p.try(commands[1], "SIZE=1Mi") == nil || p.try(commands[1]) == nil {
			p.Error("the command takes a smaller size, or none")
		}
		p.runsOn("app", id)
	},
	"unshared": func(p *patient) {
		p.create(volumesPath, `{metadata: {name: shared}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteMany], storageClassName: gp3,
persistentVolumeReclaimPolicy: Delete, claimRef: {namespace: %s, name: data}, csi: {driver: %s, volumeHandle: vol-shared}}}`,
			p.name, cluster.DriverProvisioner)
		p.claim("data", "accessModes: [ReadWriteMany], storageClassName: gp3, volumeName: shared")
		p.refusal = func(_, _ string) string {
			if strings.Contains(string(plane.Send(p, http.MethodGet, volumesPath+"shared", nil)), `"accessModes":["ReadWriteMany"]`) {
				return "rpc error: code = InvalidArgument desc = Volume capability not supported"
			}
			return ""
		}
		p.pod("app", "data")
		p.paste(p.commands("app", "access-mode-unsupported"))
		p.runsOn("app", "vol-shared")
	},

	// These claims have no data yet.
	"unpinned": func(p *patient) {
		p.pinnedClaim("data")
		p.pod("app", "data")
		p.paste(p.commands("app", "claim-pinned-to-node"))
		p.runsOn("app", p.emptyVolume())
	},
	"placed-by-name": func(p *patient) {
		p.claim("data", newClaim+"gp3")
		p.podWith("app", p.podSpec("nodeName: "+p.name+"-1,", "10m", "data"))
		p.paste(p.commands("app", "claim-pinned-to-node"))
		p.runsOn("app", p.emptyVolume())
	},
	"given-a-class": func(p *patient) {
		p.claim("data", "accessModes: [ReadWriteOnce]")
		p.pod("app", "data")
		p.paste(p.commands("app", "no-storage-class")[:1], "CLASS=gp3")
		p.runsOn("app", p.emptyVolume())
	},
	"other-class": func(p *patient) {
		p.claim("data", newClaim+"retired")
		p.pod("app", "data")
		commands := p.commands("app", "no-storage-class")
		p.paste(commands)
		p.createAgain("data")
		p.runsOn("app", p.emptyVolume())
		if p.try(commands[0]) == nil {
			p.Error("the command also deletes a claim that has a volume")
		}
	},
}

// testCures pastes the commands that why prints. No volume may be destroyed, and the pod must end up on its data.
func (u user) testCures(t *testing.T) {
	for name, cure := range cures {
		t.Run(name, func(t *testing.T) {
			p := &patient{newStage(t, name), u, func(_, _ string) string { return "" }}
			p.node("1", machine{}, 31)
			cure(p)
		})
	}
}
