package live

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
)

func TestWhichDiskIsFull(t *testing.T) {
	spec := corev1.PodSpec{
		Volumes: []corev1.Volume{
			{Name: "data", VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "db"}}},
			{Name: "scratch"},
		},
		Containers: []corev1.Container{{Name: "main", VolumeMounts: []corev1.VolumeMount{
			{Name: "data", MountPath: "/data/"}, {Name: "scratch", MountPath: "/data/cache"},
		}}},
	}
	const none, some = "none", "some"
	for message, want := range map[string]string{
		"starting\r\nwrite /data/wal/01: no space left on device\r\n":                     "db",
		`{"file":"/src/main.go","err":"open \"/data/x\": No space left on device"}`:       "db",
		`could not write to file "pg_wal/xlogtemp.1": No space left on device`:            some,
		"write /database/x: no space left on device":                                      some,
		"database or disk is full":                                                        some,
		"write /data/cache/x: no space left on device":                                    none,
		"write /tmp/x: no space left on device":                                           none,
		"inotify_add_watch /data: no space left on device":                                none,
		`could not resize shared memory segment "/PostgreSQL.1": No space left on device`: none,
		"open /data/x: permission denied":                                                 none,
	} {
		ended := corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 1, Message: message}}
		crash := crashOf(&snapshot.Pod{Claims: []string{"db"}}, spec, corev1.ContainerStatus{Name: "main", State: ended})
		got := crash.Named
		if !crash.OutOfSpace {
			got = none
		} else if got == "" {
			got = some
		}
		if got != want {
			t.Errorf("%q: got %s, want %s", message, got, want)
		}
	}
}

func TestAProbeLeavesOnlyThatADiskIsFull(t *testing.T) {
	c := Reader{}.newCollector()
	for _, output := range []string{"secret: No space left on device", "secret: refused"} {
		c.event(&corev1.Event{Reason: "Unhealthy", Message: output, InvolvedObject: corev1.ObjectReference{Kind: "Pod"}})
	}
	if len(c.Events) != 1 || !c.Events[0].OutOfSpace || c.Events[0].Message != "" {
		t.Errorf("got %+v", c.Events)
	}
}
