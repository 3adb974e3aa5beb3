package harness

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
)

// CLI returns the Terraform or OpenTofu to test with: the one that TF_ACC_TERRAFORM_PATH names, or terraform on PATH.
func CLI(t testing.TB) string {
	t.Helper()
	return Tool(t, cmp.Or(os.Getenv("TF_ACC_TERRAFORM_PATH"), "terraform"))
}

// Mirror builds the provider, once, and returns the folder for init -plugin-dir.
var Mirror = sync.OnceValues(func() (string, error) {
	build := exec.Command("make", "--no-print-directory", "mirror")
	build.Dir = Root()
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("make mirror: %w\n%s", err, output)
	}
	return filepath.Join(Root(), ".build", "mirror"), nil
})

// Workspace is a Terraform working directory in a temporary folder.
type Workspace struct {
	Dir string
	CLI string
	// Env holds NAME=value pairs that win over Offline.
	Env []string
	// PluginDirs holds the mirrors of other providers.
	PluginDirs []string

	t           testing.TB
	initialised bool
}

// NewWorkspace returns an empty workspace.
func NewWorkspace(t testing.TB) *Workspace {
	t.Helper()
	return &Workspace{Dir: t.TempDir(), CLI: CLI(t), t: t}
}

// Write sets a file's text.
func (w *Workspace) Write(name, text string) *Workspace {
	w.t.Helper()
	if err := os.WriteFile(filepath.Join(w.Dir, name), []byte(text), 0o600); err != nil {
		w.t.Fatal(err)
	}
	return w
}

// Configure sets main.tf, for a configuration that needs this provider alone.
func (w *Workspace) Configure(config string) *Workspace {
	w.t.Helper()
	w.Write("versions.tf", "terraform {\n  required_providers {\n    ebsk8s = { source = \"ebsk8s/ebsk8s\" }\n  }\n}\n")
	return w.Write("main.tf", config)
}

// Copy copies a folder's files into the workspace.
func (w *Workspace) Copy(folder string) *Workspace {
	w.t.Helper()
	if err := os.CopyFS(w.Dir, os.DirFS(folder)); err != nil {
		w.t.Fatal(err)
	}
	return w
}

// Command prepares a call of the CLI. The first also runs init.
func (w *Workspace) Command(args ...string) *exec.Cmd {
	w.t.Helper()
	if !w.initialised {
		w.initialised = true
		mirror, err := Mirror()
		if err != nil {
			w.t.Fatal(err)
		}
		initArgs := []string{"init", "-plugin-dir=" + mirror}
		for _, folder := range w.PluginDirs {
			initArgs = append(initArgs, "-plugin-dir="+folder)
		}
		w.Run(initArgs...)
	}
	command := exec.CommandContext(w.t.Context(), w.CLI, args...)
	command.Dir = w.Dir
	command.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool { return strings.HasPrefix(pair, "AWS_") })
	for name, value := range Offline {
		command.Env = append(command.Env, name+"="+value)
	}
	command.Env = append(command.Env, w.Env...)
	return command
}

// Run returns the standard output of a call that must succeed.
func (w *Workspace) Run(args ...string) []byte {
	w.t.Helper()
	var stderr bytes.Buffer
	command := w.Command(args...)
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		w.t.Fatalf("%v: %v\n%s%s", args, err, output, &stderr)
	}
	return output
}

// Outcome is what a plan, an apply or a destroy said.
type Outcome struct {
	Failed      bool
	Diagnostics []tfjson.Diagnostic
	// Changes counts the resources to add, change and remove.
	Changes struct{ Add, Change, Remove int }
}

// IsEmpty tells whether no resource changes.
func (o Outcome) IsEmpty() bool { return o.Changes.Add+o.Changes.Change+o.Changes.Remove == 0 }

// String gives the diagnostics, one a line, as "severity: summary: detail [source line]".
func (o Outcome) String() string {
	var text strings.Builder
	for _, d := range o.Diagnostics {
		fmt.Fprintf(&text, "%s: %s: %s", d.Severity, d.Summary, strings.ReplaceAll(d.Detail, "\n", " "))
		if d.Snippet != nil {
			fmt.Fprintf(&text, " [%s]", strings.Join(strings.Fields(d.Snippet.Code), " "))
		}
		text.WriteString("\n")
	}
	return text.String()
}

// Try runs plan, apply or destroy with more arguments, and allows it to fail.
func (w *Workspace) Try(verb string, args ...string) Outcome {
	w.t.Helper()
	output, err := w.Command(append([]string{verb, "-json"}, args...)...).CombinedOutput()
	outcome := Outcome{Failed: err != nil}
	for line := range bytes.Lines(output) {
		var message struct {
			Diagnostic *tfjson.Diagnostic
			Changes    *struct{ Add, Change, Remove int }
		}
		if err := json.Unmarshal(line, &message); err != nil {
			w.t.Fatalf("%s printed something other than JSON:\n%s", verb, output)
		}
		if message.Diagnostic != nil {
			outcome.Diagnostics = append(outcome.Diagnostics, *message.Diagnostic)
		}
		if message.Changes != nil {
			outcome.Changes = *message.Changes
		}
	}
	return outcome
}

func (w *Workspace) must(outcome Outcome) Outcome {
	w.t.Helper()
	if outcome.Failed {
		w.t.Fatalf("Terraform failed:\n%s", outcome)
	}
	return outcome
}

// Plan makes a plan that must succeed, and saves it as tfplan.
func (w *Workspace) Plan() Outcome {
	w.t.Helper()
	return w.must(w.Try("plan", "-out=tfplan"))
}

// Apply plans and applies, which must succeed.
func (w *Workspace) Apply() Outcome {
	w.t.Helper()
	return w.must(w.Try("apply", "-auto-approve"))
}

// Saved returns the plan that Plan saved.
func (w *Workspace) Saved() *tfjson.Plan {
	w.t.Helper()
	var plan tfjson.Plan
	if err := json.Unmarshal(w.Run("show", "-json", "tfplan"), &plan); err != nil {
		w.t.Fatal(err)
	}
	return &plan
}

// Output decodes an output of the last apply.
func (w *Workspace) Output(name string, target any) {
	w.t.Helper()
	if err := json.Unmarshal(w.Run("output", "-json", name), target); err != nil {
		w.t.Fatal(err)
	}
}
