package harness

import (
	"archive/zip"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// DriverModule is the Go module of the EBS CSI driver, which also holds its chart.
const DriverModule = "github.com/kubernetes-sigs/aws-ebs-csi-driver"

// VersionsOf returns the versions of a Go module that make e2e downloads, oldest first.
func VersionsOf(t testing.TB, module string) []string {
	t.Helper()
	var versions []string
	for line := range strings.FieldsSeq(ReadFile(t, filepath.Join(Root(), "test", "catalog", "modules.txt"))) {
		if version, ok := strings.CutPrefix(line, module+"@"); ok {
			versions = append(versions, version)
		}
	}
	if len(versions) == 0 {
		t.Fatalf("modules.txt lacks %s", module)
	}
	return versions
}

// SourceOf returns a folder of one of those versions, from its archive in Go's cache.
func SourceOf(t testing.TB, module, version, folder string) fs.FS {
	t.Helper()
	cache, err := exec.CommandContext(t.Context(), "go", "env", "GOMODCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	archive, err := zip.OpenReader(filepath.Join(strings.TrimSpace(string(cache)), "cache", "download", module, "@v", version+".zip"))
	if err != nil {
		t.Fatalf("%v; make e2e downloads it", err)
	}
	t.Cleanup(func() { _ = archive.Close() })
	files, err := fs.Sub(archive, module+"@"+version+"/"+folder)
	if err != nil {
		t.Fatal(err)
	}
	return files
}
