package render

import (
	"encoding/gob"
	"errors"
	"io"
	"os"
	"os/exec"
)

// worker is the copy of the program, as its parent sees it.
type worker struct {
	process  *exec.Cmd
	input    io.Closer
	requests *gob.Encoder
	replies  *gob.Decoder
}

func startWorker() (*worker, error) {
	if os.Getenv(workerVariable) != "" {
		// Each copy would start another, until the machine gave out.
		return nil, errors.New("this program does not call ServeIfWorker")
	}
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	// Its standard error goes nowhere, as the libraries' warnings and a crash's last words quote values.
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

// exchange fails only when the worker has ended.
func (w *worker) exchange(question request) (answer reply, answered bool) {
	answered = w.requests.Encode(question) == nil && w.replies.Decode(&answer) == nil
	return answer, answered
}

func (w *worker) kill() { _ = w.process.Process.Kill() } // it may be gone already

// wait lets the worker end, and returns its exit status.
func (w *worker) wait() int {
	_ = w.input.Close() // it may be gone already
	_ = w.process.Wait()
	return w.process.ProcessState.ExitCode()
}
