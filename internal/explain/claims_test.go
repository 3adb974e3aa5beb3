package explain

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
)

const (
	vanishes     = "timed out waiting for volume to create: api error InvalidVolume.NotFound"
	inconsistent = "parameters on this idempotent request are inconsistent with parameters used in previous request(s)"
)

func ofClass(class *string) func(*scene) {
	return func(s *scene) {
		s.unbind()
		s.data.Class = class
	}
}

func asking(mode corev1.PersistentVolumeAccessMode, block bool, volumeType string) func(*scene) {
	return func(s *scene) {
		s.provisioning()
		s.data.AccessModes, s.data.Block = []corev1.PersistentVolumeAccessMode{mode}, block
		s.Classes["gp3"].Parameters["type"] = volumeType
	}
}

var claimCases = cases{
	{"no default class", "no-storage-class", "no default one", ofClass(nil)},
	{"a misspelled class", "no-storage-class", "Did you mean gp3?", ofClass(new("gp4"))},
	{"no class on purpose", "no-storage-class", "made by hand", ofClass(new(""))},
	{"classes out of sight", "unknown?", "kinds that were not read", func(s *scene) {
		ofClass(new("gp3"))(s)
		s.hide(snapshot.Classes)
	}},
	{"classes out of sight, and the binder's word", "no-storage-class", "FailedBinding", func(s *scene) {
		ofClass(nil)(s)
		s.hide(snapshot.Classes)
		s.event(snapshot.Claims, "data", "FailedBinding", "no persistent volumes available for this claim and no storage class is set")
	}},
	{"a bound claim needs no class", "fine", "", func(s *scene) {
		s.started()
		clear(s.Classes)
	}},
	{"another driver's claim", "no concern", "", func(s *scene) {
		s.provisioning(vanishes)
		s.Classes["gp3"] = cluster.Class{Provisioner: "efs.csi.aws.com"}
	}},

	{"many writers", "access-mode-unsupported", "ReadWriteMany", asking(corev1.ReadWriteMany, false, "io2")},
	{"many readers", "access-mode-unsupported", "ReadOnlyMany", asking(corev1.ReadOnlyMany, true, "io2")},
	{"a shared gp3 device", "access-mode-unsupported", "ReadWriteMany", asking(corev1.ReadWriteMany, true, "gp3")},
	{"a shared io2 device is allowed", "unknown?", "has no volume", asking(corev1.ReadWriteMany, true, "io2")},
	{"so is io1, by newer drivers", "unknown?", "has no volume", asking(corev1.ReadWriteMany, true, "io1")},
	{"and not by older ones", "access-mode-unsupported", "ReadWriteMany", func(s *scene) {
		asking(corev1.ReadWriteMany, true, "io1")(s)
		s.Driver = release.Must("1.66.1")
	}},

	{"bad parameters", "request-invalid", "iops", func(s *scene) { s.provisioning("code = InvalidArgument desc = iops") }},
	{"a zone that the class excludes", "request-invalid", "allowedTopologies", func(s *scene) {
		s.provisioning("topology map[zone:us-east-1a] is not in requisite")
	}},
	{"handed back to the scheduler", "request-invalid", "iops", func(s *scene) {
		s.provisioning("code = InvalidArgument desc = iops")
		s.data.SelectedNode = ""
	}},
	{"an old failure gives way to a newer one", "controller-credentials", "Unauthorized", func(s *scene) {
		s.provisioning("code = InvalidArgument", "UnauthorizedOperation")
	}},
	{"the failure of an earlier claim of that name", "unknown?", "", func(s *scene) {
		s.provisioning("code = InvalidArgument")
		s.data.UID, s.Events[0].UID = "new", "old"
	}},

	{"volumes vanish", "kms-key-denied?", "names the key alias/db", func(s *scene) {
		s.provisioning(vanishes, inconsistent)
		s.Classes["gp3"].Parameters["kmsKeyID"] = "alias/db"
	}},
	{"the first event has expired", "kms-key-denied?", "get-ebs-default-kms-key-id", func(s *scene) { s.provisioning(inconsistent) }},
	{"a revoked key", "kms-key-denied", "encrypted with key/1", func(s *scene) {
		s.attaching("api error CustomerKeyHasBeenRevoked")
		s.askEC2(1)
		s.EC2.Volumes["vol-data"].KMSKey = "key/1"
	}},
	{"EC2 refuses the key as a parameter", "kms-key-denied", "", func(s *scene) {
		s.provisioning("code = InvalidArgument desc = InvalidKMSKey.Id")
	}},

	{"deleted from EC2", "volume-missing", "Only if the data may be lost", func(s *scene) { s.attaching("InvalidVolume.NotFound") }},
	{"EC2 says so before any error", "volume-missing", "not among the volumes of EC2 in us-east-1", func(s *scene) {
		s.attaching("")
		s.askEC2(1)
		s.EC2.Volumes["vol-data"] = nil
	}},
	{"EC2 has it after all", "unknown?", "the volume is available", func(s *scene) {
		s.attaching("InvalidVolume.NotFound")
		s.askEC2(1)
	}},
	{"a lost claim", "volume-missing", "is Lost, and names pv-data", func(s *scene) {
		clear(s.Volumes)
		s.data.Phase = corev1.ClaimLost
	}},
	{"a volume that came between two lists", "unknown?", "", func(s *scene) { clear(s.Volumes) }},
	{"no such claim", "volume-missing", "claim that does not exist", func(s *scene) {
		clear(s.Claims)
		s.scheduler(`persistentvolumeclaim "data" not found`)
	}},
	{"a claim that vanished between two lists", "fine", "", func(s *scene) {
		s.started()
		clear(s.Claims)
	}},
	{"a claim that is being deleted", "volume-missing", "First keep the data", func(s *scene) { s.data.Deleted = true }},

	{"growth that fails", "resize-stuck", "Wait: EC2", func(s *scene) {
		s.started()
		s.data.Resize = &snapshot.Resize{From: "1Gi", To: "2Gi", Since: now}
		s.event(snapshot.Claims, "data", "VolumeResizeFailed", "volume in OPTIMIZING state")
	}},
	{"growth under way", "fine", "", func(s *scene) {
		s.started()
		s.data.Resize = &snapshot.Resize{Since: ago(5 * time.Minute)}
	}},
	{"growth that ended after a failure", "fine", "", func(s *scene) {
		s.started()
		s.event(snapshot.Claims, "data", "VolumeResizeFailed", "volume in OPTIMIZING state")
	}},
	{"a file system that does not follow", "resize-stuck", "restart the pod", func(s *scene) {
		s.started()
		s.data.Resize = &snapshot.Resize{Since: ago(time.Hour), OnNode: true}
	}},
	{"growth that fails at the mount", "resize-stuck", "only once you have a snapshot", func(s *scene) {
		s.attached()
		s.says("FailedMount", `MountVolume.NodeExpandVolume failed for volume "pv-data"`)
	}},
}

func TestClaims(t *testing.T) { claimCases.run(t) }
