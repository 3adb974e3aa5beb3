//go:build e2e

package incidents

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness/kube"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// The guide's blocks of code, in its order.
const (
	setVariables = iota
	retain
	stopWrites
	takeSnapshot
	makeCopy
	reserveCopy
	goBack
	deleteOld
	blockCount
)

// mover follows the guide to moving a volume, with the real AWS CLI on moto. The StatefulSet is never paused.
type mover struct {
	*patient
	blocks []string
	// variables is the file that carries the shell's from one block to the next.
	variables string
	ec2       *url.URL
}

type disk struct {
	VolumeID, SnapshotID, AvailabilityZone, VolumeType, KmsKeyID string
	Size, Iops, Throughput                                       int
	Encrypted                                                    bool
	Tags                                                         []struct{ Key, Value string }
}

func (m *mover) shell(script string) error {
	m.Helper()
	return m.try("set -a; . " + m.variables + "\n" + script + "\nstatus=$?; export -p >" + m.variables + "; exit $status")
}

func (m *mover) must(script string) {
	m.Helper()
	if err := m.shell(script); err != nil {
		m.Fatal(err)
	}
}

func (m *mover) follow(blocks ...int) {
	m.Helper()
	for _, block := range blocks {
		m.must(m.blocks[block])
	}
}

func (m *mover) refuses(blocks ...int) {
	m.Helper()
	for _, block := range blocks {
		if m.shell(m.blocks[block]) == nil {
			m.Fatalf("block %d works out of turn", block)
		}
	}
}

func (m *mover) output(script string) string {
	m.Helper()
	m.must(script + " >" + m.variables + ".out")
	return strings.TrimSpace(harness.ReadFile(m, m.variables+".out"))
}

func (m *mover) disks() map[string]disk {
	disks := map[string]disk{}
	for _, d := range decode[struct{ Volumes []disk }](m.T, []byte(m.output("aws ec2 describe-volumes --output json"))).Volumes {
		disks[d.VolumeID] = d
	}
	return disks
}

// original makes the claim's volume in zone A, to be destroyed with it. In its source, ID stands for the volume's.
func (m *mover) original(options, source string) string {
	id := m.output("aws ec2 create-volume --size 100 --availability-zone " + zoneA + " --query VolumeId --output text " + options)
	m.create(volumesPath, `{metadata: {name: %s}, spec: {capacity: {storage: 100Gi}, accessModes: [ReadWriteOnce], storageClassName: gp3,
persistentVolumeReclaimPolicy: Delete, claimRef: {namespace: %s, name: %s}, %s,
nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [%s]}]}]}}}}`,
		m.volumeOf(dbClaim), m.name, dbClaim, strings.Replace(source, "ID}", id+"}", 1), zoneA)
	m.volume(m.volumeOf(dbClaim))
	return id
}

func (m *mover) volume(name string) corev1.PersistentVolume {
	return await(m.stage, "the binder to see "+name, volumesPath+"?fieldSelector=metadata.name="+name,
		func(volume corev1.PersistentVolume) bool { return volume.Status.Phase != corev1.VolumePending })
}

// running starts the StatefulSet on its volume.
func (m *mover) running(options string) string {
	id := m.original(options, "csi: {driver: "+cluster.DriverProvisioner+", fsType: xfs, volumeHandle: ID}")
	m.statefulSet()
	m.runsOn(db, id)
	return id
}

// copyOf returns the new volume's id, and demands that it is the old one's like but for its zone and further tags.
func (m *mover) copyOf(id, zone string, tags map[string]string) string {
	m.Helper()
	disks := m.disks()
	got, want := disks[m.output(`echo "$NEW_ID"`)], disks[id]
	if source := m.output("aws ec2 describe-snapshots --query 'Snapshots[0].VolumeId' --output text --snapshot-ids " + got.SnapshotID); source != id {
		m.Errorf("it is a copy of %s, not of %s", source, id)
	}
	gotTags := map[string]string{}
	for _, tag := range got.Tags {
		gotTags[tag.Key] = tag.Value
	}
	tags["ebs.csi.aws.com/cluster"], tags["eks:eks-cluster-name"] = "true", "prod"
	want.VolumeID, want.SnapshotID, want.Tags, want.AvailabilityZone = got.VolumeID, got.SnapshotID, got.Tags, zone
	if diff := cmp.Diff(want, got) + cmp.Diff(tags, gotTags); diff != "" {
		m.Error(diff)
	}
	return got.VolumeID
}

// detachesLate has EC2 say once that the volume is still in use. No snapshot may be taken before it is asked again.
func (m *mover) detachesLate() {
	var asked atomic.Int32
	proxy := httputil.NewSingleHostReverseProxy(m.ec2)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if bytes.Contains(body, []byte("Action=CreateSnapshot")) && asked.Load() < 2 {
			m.Error("the snapshot is taken while the volume is attached")
		}
		if bytes.Contains(body, []byte("Action=DescribeVolumes")) && asked.Add(1) == 1 {
			_, _ = io.WriteString(w, "<R><volumeSet><item><status>in-use</status></item></volumeSet></R>")
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	m.Cleanup(server.Close)
	m.must("AWS_ENDPOINT_URL=" + server.URL)
}

var moves = map[string]func(*mover){
	"to-another-zone": func(m *mover) {
		key := m.output("aws kms create-key --query KeyMetadata.Arn --output text")
		id := m.running("--volume-type gp3 --iops 6000 --throughput 250 --encrypted --kms-key-id " + key +
			" --tag-specifications 'ResourceType=volume,Tags=[{Key=backup,Value=every day},{Key=aws:backup:source,Value=x}]'")
		m.refuses(stopWrites)
		m.follow(retain)
		m.refuses(takeSnapshot, makeCopy, reserveCopy, deleteOld)
		m.follow(stopWrites)
		m.pod("app", dbClaim)
		m.refused("is being deleted")
		m.until("the volume to detach", func() bool { return len(m.attachments()) == 0 })
		m.detachesLate()
		m.follow(takeSnapshot, makeCopy)
		m.refuses(deleteOld)
		m.follow(reserveCopy)
		moved := m.copyOf(id, zoneB, map[string]string{"backup": "every day"})
		m.runsOn(db, moved)
		m.follow(deleteOld)
		if _, isLeft := m.disks()[id]; isLeft {
			m.Error("the old volume is left")
		}
		m.runsOn(db, moved)
	},
	"to-auto-mode": func(m *mover) {
		id := m.running("--volume-type io2 --iops 5000")
		m.must("ZONE=" + zoneA + " DRIVER=" + cluster.AutoModeProvisioner)
		m.follow(retain, stopWrites, takeSnapshot, makeCopy, reserveCopy)
		m.until("the pod to wait for Auto Mode", func() bool {
			return bytes.Contains(plane.Send(m, http.MethodGet, m.core("pods"), nil), []byte("PersistentVolume's node affinity"))
		})
		auto := m.launch("3", machine{})
		m.patch(nodesPath+"/"+auto, `{"metadata": {"labels": {%q: "auto"}}}`, cluster.ComputeTypeLabel)
		m.runsOn(db, m.copyOf(id, zoneA, map[string]string{}))
		m.until("Auto Mode's driver alone to attach it", func() bool {
			all := m.attachments()
			return len(all) == 1 && all[0].Spec.Attacher == cluster.AutoModeProvisioner && all[0].Spec.NodeName == auto
		})
		if csi := m.volume(m.output(`echo "$NEW_PV"`)).Spec.CSI; csi.FSType != "xfs" {
			m.Errorf("the copy is %v", csi)
		}
	},
	"from-in-tree": func(m *mover) {
		id := m.original("--volume-type gp2", "awsElasticBlockStore: {fsType: xfs, volumeID: aws://"+zoneA+"/ID}")
		m.claim(dbClaim, newClaim+"gp3")
		m.awaitClaim(dbClaim, func(c corev1.PersistentVolumeClaim) bool { return c.Status.Phase == corev1.ClaimBound })
		m.follow(retain, stopWrites, takeSnapshot, makeCopy, reserveCopy)
		// EC2 gives a gp2 volume's IOPS, and refuses to be told them.
		if like := m.output(`echo "$LIKE"`); strings.Contains(like, "Iops") {
			m.Errorf("it asks for %s", like)
		}
		m.createAgain(dbClaim)
		m.pod("app", dbClaim)
		m.runsOn("app", m.copyOf(id, zoneB, map[string]string{}))
		if csi := m.volume(m.output(`echo "$NEW_PV"`)).Spec.CSI; csi.FSType != "xfs" {
			m.Errorf("the copy is %v", csi)
		}
	},
	"given-up": func(m *mover) {
		id := m.running("")
		m.follow(retain, stopWrites, stopWrites, goBack)
		m.runsOn(db, id)
	},
	"there-and-back": func(m *mover) {
		id := m.running("")
		m.follow(retain, stopWrites, takeSnapshot, makeCopy, reserveCopy)
		m.runsOn(db, m.output(`echo "$NEW_ID"`))
		m.follow(stopWrites, goBack)
		m.runsOn(db, id)
		m.refuses(deleteOld)
	},
}

func (u user) testMoving(t *testing.T) {
	harness.Tool(t, "aws")
	harness.Tool(t, "jq")
	guide := harness.ReadFile(t, filepath.Join(harness.Root(), "templates", "guides", "moving.md.tmpl"))
	var blocks []string
	for _, match := range regexp.MustCompile("(?s)```shell\n(.*?)```").FindAllStringSubmatch(guide, -1) {
		blocks = append(blocks, match[1])
	}
	if len(blocks) != blockCount {
		t.Fatalf("the guide has %d blocks of code", len(blocks))
	}
	ec2, err := url.Parse(harness.StartMoto(t, "us-east-1"))
	if err != nil {
		t.Fatal(err)
	}
	for name, move := range moves {
		t.Run(name, func(t *testing.T) {
			p := &patient{newStage(t, name), u, func(_, _ string) string { return "" }}
			m := &mover{p, blocks, filepath.Join(t.TempDir(), "variables"), ec2}
			var variables string
			for name, value := range harness.Offline {
				variables += name + "=" + value + "\n"
			}
			variables += "AWS_ENDPOINT_URL=" + ec2.String() + " KUBECONFIG=" + plane.Kubeconfig(t, kube.Admin)
			if err := os.WriteFile(m.variables, []byte(variables), 0o600); err != nil {
				t.Fatal(err)
			}
			m.follow(setVariables)
			m.must("NS=" + name)
			p.node("1", machine{}, 31)
			p.node("2", machine{zone: zoneB}, 31)
			move(m)
		})
	}
}
