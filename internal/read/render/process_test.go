//go:build unix

package render

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/files"
)

// started returns a renderer whose worker runs, and a chart with this template.
func started(t *testing.T, template string) (*Renderer, Chart) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	r := &Renderer{Folders: files.New(dir)}
	if err == nil {
		r.worker, err = startWorker()
	}
	t.Cleanup(r.Close)
	if err := errors.Join(err, os.Mkdir(filepath.Join(dir, "templates"), 0o700),
		os.WriteFile(filepath.Join(dir, ChartFile), []byte("{apiVersion: v2, name: a, version: 1.0.0}"), 0o600),
		os.WriteFile(filepath.Join(dir, "templates", "a.yaml"), []byte(template), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	return r, Chart{Dir: dir, Release: "a"}
}

func TestWhatTheMachineDoesIsNoFaultOfTheInput(t *testing.T) {
	for want, test := range map[string]struct {
		signal   syscall.Signal
		patience time.Duration
	}{
		"gave no answer in 50ms":       {syscall.SIGSTOP, 50 * time.Millisecond},
		"something ended the renderer": {syscall.SIGKILL, time.Hour},
	} {
		t.Run(want, func(t *testing.T) {
			r, chart := started(t, "kind: ConfigMap")
			r.Patience = test.patience
			if err := r.worker.process.Process.Signal(test.signal); err != nil {
				t.Fatal(err)
			}
			_, _, err := r.Render(chart)
			if err == nil || errors.Is(err, ErrLimit) || r.Err() == nil || !strings.Contains(r.Err().Error(), want) {
				t.Errorf("the build gives %v, and the run %v", err, r.Err())
			}
			if _, _, err := r.Render(chart); err == nil || r.worker != nil {
				t.Error("it builds on, and would wait as long for each chart")
			}
		})
	}
}

// The system closes the worker's input when its parent ends, be that by a signal that cannot be caught.
func TestTheWorkerEndsWithItsInputDuringABuild(t *testing.T) {
	r, chart := started(t, "{{ range 2000000000 }}{{ range 2000000000 }}{{ end }}{{ end }}")
	question := request{Roots: r.Folders.Roots(), CPULimit: defaultCPULimit, Chart: &chart}
	if err := r.worker.requests.Encode(question); err != nil {
		t.Fatal(err)
	}
	if status := r.worker.wait(); status != 0 {
		t.Errorf("it ran on, and ended with status %d", status)
	}
}
