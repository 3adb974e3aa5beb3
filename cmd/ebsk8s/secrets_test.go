package main

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
)

// secret is the marker that testdata/secrets plants.
const secret = "hunter2"

// spellings are the ways in which a message could give it away. Go prints bytes as numbers.
var spellings = []string{
	secret, base64.RawStdEncoding.EncodeToString([]byte(secret)), strings.Trim(fmt.Sprintf("%d", []byte(secret)), "[]"),
}

// planted is one case. In its file, "== name" begins it, "args:" adds arguments, each "want:" gives words that show
// that the command got as far as the secret and said something of use, and files follow as for inRepository.
type planted struct {
	name, files string
	args, want  []string
}

func plantedIn(t *testing.T, path string) []planted {
	var cases []planted
	for _, text := range strings.Split("\n"+harness.ReadFile(t, path), "\n== ")[1:] {
		head, files, hasFiles := strings.Cut(text+"\n", "\n-- ")
		c := planted{files: "-- cluster.yaml --\nADDON\n"}
		if hasFiles {
			c.files += "-- " + strings.ReplaceAll(files, `\xff`, "\xff")
		}
		c.name, head, _ = strings.Cut(head, "\n")
		for line := range strings.SplitSeq(head, "\n") {
			if want, ok := strings.CutPrefix(line, "want: "); ok {
				c.want = append(c.want, want)
			} else if args, ok := strings.CutPrefix(line, "args: "); ok {
				c.args = strings.Fields(args)
			}
		}
		if len(c.want) == 0 || !givesAway(text) {
			t.Fatalf("%s plants no secret, or wants nothing", c.name)
		}
		cases = append(cases, c)
	}
	return cases
}

func givesAway(text string) bool {
	return slices.ContainsFunc(spellings, func(spelling string) bool {
		return strings.Contains(strings.ToLower(text), strings.ToLower(spelling))
	})
}

// everyOutput asks the command for its formats, so that a new one is covered too.
func everyOutput(t *testing.T) [][]string {
	all := [][]string{{"check", "--verbose"}, {"check", "--verbose", "--write-baseline", "baseline.out"}}
	for _, command := range []string{"check", "map"} {
		formats, _, _ := strings.Cut(ebsk8s("", "__complete", command, "--format", "").stdout, ":")
		for format := range strings.FieldsSeq(formats) {
			all = append(all, []string{command, "--format", format})
		}
	}
	if len(all) < 9 {
		t.Fatalf("the outputs are only %q", all)
	}
	return all
}

// catchStreams sends to a file what a library or the renderer would print past the command's own writers.
func catchStreams(t *testing.T) string {
	file, err := os.Create(filepath.Join(t.TempDir(), "streams"))
	if err != nil {
		t.Fatal(err)
	}
	stdout, stderr := os.Stdout, os.Stderr
	os.Stdout, os.Stderr = file, file
	t.Cleanup(func() {
		os.Stdout, os.Stderr = stdout, stderr
		_ = file.Close()
	})
	return file.Name()
}

func TestNoOutputHoldsASecret(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join("testdata", "secrets", "*.txt"))
	if len(paths) == 0 {
		t.Fatal("there are no cases")
	}
	outputs := everyOutput(t)
	for _, path := range paths {
		for _, c := range plantedIn(t, path) {
			t.Run(strings.TrimSuffix(filepath.Base(path), ".txt")+"/"+c.name, func(t *testing.T) { c.check(t, outputs) })
		}
	}
}

func (c planted) check(t *testing.T, outputs [][]string) {
	inRepository(t, c.files)
	streams := catchStreams(t)
	for i, output := range outputs {
		o := ebsk8s("", slices.Concat(output, c.args)...)
		baseline, _ := os.ReadFile("baseline.out") // a run that fails writes none
		said := o.stdout + o.stderr + string(baseline) + harness.ReadFile(t, streams)
		if givesAway(said) {
			t.Fatalf("%s gives the secret away:\n%s", output, said)
		}
		for _, want := range c.want {
			if i == 0 && !strings.Contains(filepath.ToSlash(said), want) {
				t.Errorf("want %q in:\n%s", want, said)
			}
		}
	}
}

type panicking struct{}

func (panicking) Read([]byte) (int, error) { panic("cannot read " + secret) }

func TestACrashGivesItsPlaceAndNotItsValue(t *testing.T) {
	var said strings.Builder
	exit := execute([]string{"check", "-"}, panicking{}, &said, &said)
	if exit != exitUnusable || givesAway(said.String()) || !strings.Contains(said.String(), "panicking.Read") {
		t.Errorf("exit %d:\n%s", exit, said.String())
	}
}
