package gitops

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/files"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/kube"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/render"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

func TestMain(m *testing.M) {
	render.ServeIfWorker()
	m.Run()
}

var hows = map[value.How]string{
	value.Computed: "computed", value.Literal: "literal", value.Default: "default", value.Patched: "patched",
	value.Templated: "templated",
}

// Each file of testdata/origins is a repository whose entry point is entry.yaml. A comment "#= db: replicas, patched"
// says that this setting of this object is written on its line, and how. No other line will do.
func TestOrigins(t *testing.T) {
	archives, _ := filepath.Glob(filepath.Join("testdata", "origins", "*.txt"))
	if len(archives) == 0 {
		t.Fatal("there are no cases")
	}
	for _, archive := range archives {
		for _, newline := range []string{"\n", "\r\n"} {
			t.Run(filepath.Base(archive), func(t *testing.T) {
				want := unpack(t, archive, newline)
				got := originsIn(t)
				for setting, origin := range want {
					if got[setting] != origin {
						t.Errorf("%s: got %q, want %q", setting, got[setting], origin)
					}
				}
			})
		}
	}
}

func unpack(t *testing.T, archive, newline string) (want map[string]string) {
	text, err := os.ReadFile(archive)
	t.Chdir(t.TempDir())
	want = map[string]string{}
	for _, part := range strings.Split("\n"+string(text), "\n-- ")[1:] {
		name, body, _ := strings.Cut(part, " --\n")
		lines := strings.Split(body, "\n")
		for i, line := range lines {
			notes := strings.Split(line, " #= ")
			lines[i] = notes[0]
			for _, note := range notes[1:] {
				setting, how, _ := strings.Cut(note, ", ")
				want[setting] = strings.TrimSpace(fmt.Sprintf("%s:%d %s", name, i+1, how))
			}
		}
		if err == nil {
			err = os.MkdirAll(filepath.Dir(name), 0o700)
		}
		if err == nil {
			err = os.WriteFile(name, []byte(strings.Join(lines, newline)+newline), 0o600)
		}
	}
	if err != nil || len(want) == 0 {
		t.Fatal("nothing is wanted", err)
	}
	return want
}

func originsIn(t *testing.T) map[string]string {
	entry, _ := os.ReadFile("entry.yaml")
	var set kube.Set
	set.Salvage(cluster.Place{File: "entry.yaml"}, string(entry))
	reader := &Reader{Renderer: &render.Renderer{Folders: files.New(".")}, Progress: func(string) {}}
	defer reader.Close()
	tree := reader.NewTree(files.Real("entry.yaml"), set)
	tree.Follow()
	parts, err := tree.Set.Parts()
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	add := func(name string, place cluster.Place, origins cluster.Origins) {
		got[name] = filepath.ToSlash(place.String())
		for setting, o := range origins {
			got[name+": "+string(setting)] = fmt.Sprintf("%s:%d %s", filepath.ToSlash(o.File), o.Line, hows[o.How])
		}
	}
	for _, part := range parts {
		t.Log(part.Gaps)
		for _, g := range part.Groups {
			add(g.Name, g.Place, g.Origins)
		}
		for _, w := range part.Workloads {
			add(w.Name, w.Place, w.Origins)
			for _, c := range w.OwnClaims {
				add(w.Name+"/"+c.Name, c.Place, c.Origins)
			}
		}
		for _, c := range part.Classes {
			add(c.Name, c.Place, c.Origins)
		}
		for _, c := range part.AttributesClasses {
			add(c.Name, c.Place, c.Origins)
		}
		for _, c := range part.Claims {
			add(c.Name, c.Place, c.Origins)
		}
		for _, v := range part.Volumes {
			add(v.Name, v.Place, v.Origins)
		}
		for _, d := range part.Drivers {
			add(string(d.Installer), d.Place, d.Origins)
			for _, key := range []string{"volumeAttachLimit", "tolerateAllTaints", "hostNetwork"} {
				if d.Sets("node", key) {
					add(key, d.PlaceOf("node", key), nil)
				}
			}
		}
		for _, slip := range part.Misspellings {
			add(slip.Written, slip.Place, nil)
		}
	}
	return got
}
