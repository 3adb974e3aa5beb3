// Package render builds kustomize overlays and Helm charts, with those tools' own libraries.
//
// Neither library can be interrupted, so they run in a copy of this program, which ends when it passes a limit.
// That copy reads only within the checked folders, writes nothing, opens no socket and can start no other program.
package render

import (
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/folders"
)

// Limits on one build of an overlay or a chart.
const (
	defaultTimeLimit = 15 * time.Second
	memoryLimit      = 1 << 30
	// sizeLimit bounds each file that is read, all files of a chart, and all that is built.
	sizeLimit = 32 << 20
)

// ErrLimit is wrapped by the error for a build that passed a limit.
var ErrLimit = errors.New("the limit")

// Renderer builds what lies in a set of folders. All paths are absolute and without links.
type Renderer struct {
	Folders folders.Set
	// TimeLimit has a default.
	TimeLimit time.Duration

	worker         *worker
	kustomizations map[string]*Kustomization
	sources        map[string]*source
}

type worker struct {
	process  *exec.Cmd
	input    io.Closer
	requests *gob.Encoder
	replies  *gob.Decoder
}

// request asks for an overlay or a chart.
type request struct {
	Roots     []string
	TimeLimit time.Duration
	Overlay   *overlayRequest
	Chart     *chartRequest
}

type reply struct {
	Texts        []text
	Dependencies []Dependency
	// Failure is the tool's own message.
	Failure string
}

// text is what was built from one file.
type text struct{ File, YAML string }

func startWorker() (*worker, error) {
	if os.Getenv(workerVariable) != "" {
		// Each copy would start another, until the machine gave out.
		return nil, errors.New("this program does not call ServeIfWorker")
	}
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	process := exec.Command(program)
	// Without a PATH, kustomize finds no git.
	process.Env = []string{workerVariable + "=1"}
	input, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &worker{process, input, gob.NewEncoder(input), gob.NewDecoder(output)}, process.Start()
}

// ask returns the worker's reply, which may hold something even beside an error.
func (r *Renderer) ask(question request) (reply, error) {
	if r.worker == nil {
		started, err := startWorker()
		if err != nil {
			return reply{}, fmt.Errorf("the renderer did not start: %w", err)
		}
		r.worker = started
	}
	question.Roots = r.Folders.Roots()
	question.TimeLimit = cmp.Or(r.TimeLimit, defaultTimeLimit)
	var answer reply
	if r.worker.requests.Encode(question) != nil || r.worker.replies.Decode(&answer) != nil {
		return reply{}, whyEnded(r.stop(), question.TimeLimit)
	}
	if answer.Failure != "" {
		return answer, errors.New(r.presentable(answer.Failure))
	}
	return answer, nil
}

func whyEnded(status int, timeLimit time.Duration) error {
	switch status {
	case exitTime:
		return fmt.Errorf("it took longer than %w of %s", ErrLimit, timeLimit)
	case exitMemory:
		return fmt.Errorf("it took more memory than %w of %d MiB", ErrLimit, memoryLimit>>20)
	}
	return fmt.Errorf("it crashed the renderer, as it does past %w on memory or on nesting", ErrLimit)
}

// stop ends the worker, and returns its exit status.
func (r *Renderer) stop() int {
	ended := r.worker
	r.worker = nil
	_ = ended.input.Close() // it may be gone already
	_ = ended.process.Wait()
	return ended.process.ProcessState.ExitCode()
}

// Close ends the copy of the program, if one was started.
func (r *Renderer) Close() {
	if r.worker != nil {
		r.stop()
	}
}
