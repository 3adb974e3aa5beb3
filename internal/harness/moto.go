package harness

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// StartMoto returns the URL of an empty account, which lasts as long as the test.
func StartMoto(t testing.TB, region string) string {
	t.Helper()
	python := Tool(t, "python")
	if err := exec.CommandContext(t.Context(), python, "-c", "import moto, flask").Run(); err != nil {
		missing(t, "moto and its server in "+python)
	}
	server := exec.CommandContext(t.Context(), python, filepath.Join(Root(), "test", "aws", "moto_eks.py"))
	server.Env, server.Stderr = os.Environ(), os.Stderr
	for name, value := range Offline {
		server.Env = append(server.Env, name+"="+value)
	}
	server.Env = append(server.Env, "AWS_REGION="+region, "MOTO_IAM_LOAD_MANAGED_POLICIES=true")
	output, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() }) // the end of the test's context kills it
	url, err := bufio.NewReader(output).ReadString('\n')
	if err != nil {
		t.Fatalf("moto did not start: %v", err)
	}
	return strings.TrimSpace(url)
}
