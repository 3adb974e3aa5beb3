// Package harness lets tests drive real programs: above all a Terraform CLI with this provider.
package harness

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// startedIn is the folder of the package under test, before any test leaves it.
var startedIn, _ = os.Getwd()

// Root returns the checkout's top folder.
func Root() string {
	folder := startedIn
	for folder != filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
			break
		}
		folder = filepath.Dir(folder)
	}
	return folder
}

// Tool returns the path of a program on PATH. Without it the test is skipped, or fails in CI.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		missing(t, name+" on PATH")
	}
	return path
}

func missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("CI needs %s", what)
	}
	t.Skipf("this test needs %s; see CONTRIBUTING.md", what)
}

// Folder returns the folder of other projects' files that a variable names, and skips the test without it.
func Folder(t testing.TB, variable string) string {
	t.Helper()
	folder := os.Getenv(variable)
	if folder == "" {
		t.Skipf("set %s to run this test; see CONTRIBUTING.md", variable)
	}
	return folder
}

// Upstream returns a file among other projects' schemas.
func Upstream(t testing.TB, name string) string {
	t.Helper()
	return filepath.Join(Folder(t, "EBSK8S_UPSTREAM"), name)
}

// ReadFile returns a file's text.
func ReadFile(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// Offline holds the variables that keep Terraform and the AWS SDK on loopback. Nothing listens on the endpoint's port.
var Offline = map[string]string{
	"CHECKPOINT_DISABLE": "1", "TF_IN_AUTOMATION": "1", "TF_INPUT": "0", "TF_CLI_CONFIG_FILE": os.DevNull,
	"AWS_EC2_METADATA_DISABLED": "true", "AWS_ACCESS_KEY_ID": "testing", "AWS_SECRET_ACCESS_KEY": "testing",
	"AWS_REGION": "us-east-1", "AWS_ENDPOINT_URL": "http://127.0.0.1:1",
	"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
}
