package main

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
)

// additions each return files that someone adds to a repository, and that cure nothing in it.
var additions = map[string]func(own tree) tree{
	"an example that calls the root": func(own tree) tree {
		return beside(own, "*.tf", func(string) (string, string) {
			return "examples/called/main.tf", `module "it" { source = "../.." }`
		})
	},
	"an overlay on top": func(own tree) tree {
		return beside(own, "overlays/*/kustomization.yaml", func(file string) (string, string) {
			name := path.Base(path.Dir(file))
			return "overlays/" + name + "-preview/kustomization.yaml", "namePrefix: preview-\nresources: [../" + name + "]"
		})
	},
	"an example on top": func(own tree) tree {
		return beside(own, "*/kustomization.yaml", func(file string) (string, string) {
			return "examples/on-" + file, "namePrefix: my-\nresources: [../../" + path.Dir(file) + "]"
		})
	},
	"a reader of each file": func(own tree) tree {
		return beside(own, "*.yaml", func(file string) (string, string) {
			return "tools/" + file + ".tf", fmt.Sprintf(
				"resource \"aws_eks_addon\" %q {\n  addon_name = substr(file(\"../%s\"), 0, 4)\n}",
				strings.TrimSuffix(file, ".yaml"), file)
		})
	},
	"example values": func(own tree) tree {
		return beside(own, "charts/*/Chart.yaml", func(file string) (string, string) {
			return path.Dir(file) + "/values.example.yaml", "type: gp3\naws-ebs-csi-driver: {enabled: false}"
		})
	},
	"a sibling from eksctl": func(tree) tree {
		return tree{"sibling/cluster.yaml": strings.Replace(twoGroups, "name: demo", "name: sibling", 1)}
	},
	"a sibling from Terraform": func(tree) tree {
		return tree{"second/main.tf": rootWith(`"m7i.large", "m7a.large"`)}
	},
	"an unrelated application": func(tree) tree {
		return tree{"wiki/db.yaml": strings.Replace(snippets.Replace("DATABASE"), "name: db", "name: wiki", 1)}
	},
	"samples with the same names": func(tree) tree {
		return tree{"docs/samples/all.yaml": snippets.Replace("CLASS\nmetadata: {name: fast}\n---\nDATABASE")}
	},
}

// beside returns a file for each of a repository's own that matches.
func beside(own tree, glob string, add func(file string) (name, text string)) tree {
	added := tree{}
	for file := range own {
		if matches, _ := path.Match(glob, file); matches {
			name, text := add(file)
			added[name] = text
		}
	}
	return added
}

// typings each give a working directory and a path for the checkout in a folder, beside which is a link to it.
var typings = []func(checkout string) (from, path string){
	func(checkout string) (string, string) { return filepath.Dir(checkout), checkout },
	func(checkout string) (string, string) { return filepath.Dir(checkout), "checkout/" },
	func(checkout string) (string, string) { return filepath.Dir(checkout), "link" },
	func(checkout string) (string, string) { return checkout, "../checkout" },
	func(checkout string) (string, string) { return filepath.Join(checkout, "empty"), ".." },
	func(checkout string) (string, string) {
		return filepath.Join(checkout, "../../.."), "clusters/prod/checkout"
	},
}

// judged is the findings of a report, each as its severity, fingerprint, cluster and variant.
type judged struct {
	all []string
	// errors gives the file of each error's fingerprint.
	errors map[string]string
	gaps   []string
}

func judgedIn(t *testing.T, o outcome) judged {
	t.Helper()
	var report struct {
		Findings []struct {
			Rule, Severity, Cluster, Variant string
			Objects                          []struct{ File, Fingerprint string }
		}
		NotChecked []struct{ Reason string } `json:"not_checked"`
	}
	if err := json.Unmarshal([]byte(o.stdout), &report); err != nil {
		t.Fatalf("%v: %s", err, o.stderr)
	}
	j := judged{errors: map[string]string{}}
	for _, f := range report.Findings {
		for _, object := range f.Objects {
			j.all = append(j.all, fmt.Sprintln(f.Severity, f.Rule, object.Fingerprint, f.Cluster, f.Variant))
			if f.Severity == "error" {
				j.errors[f.Rule+" "+object.Fingerprint] = filepath.ToSlash(object.File)
			}
		}
	}
	for _, gap := range report.NotChecked {
		j.gaps = append(j.gaps, filepath.ToSlash(gap.Reason))
	}
	slices.Sort(j.all)
	return j
}

// names tells whether a gap that was not there before names a file, or a folder that holds it.
func (j judged) names(file string, before judged) bool {
	for _, gap := range j.gaps {
		if slices.Contains(before.gaps, gap) {
			continue
		}
		for word := range strings.FieldsSeq(strings.NewReplacer(",", " ", ":", " ").Replace(gap)) {
			if word == file || strings.HasPrefix(file, word+"/") {
				return true
			}
		}
	}
	return false
}

func filesOf(t *testing.T, folder string) tree {
	all := tree{}
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			all[name] = harness.ReadFile(t, filepath.Join(folder, name))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// enterCheckout writes the files under folders whose names would mean something within a repository.
func enterCheckout(t *testing.T, files tree, hasGit bool) string {
	all := tree{"clusters/prod/checkout/empty/.keep": ""}
	for name, text := range files {
		all["clusters/prod/checkout/"+name] = text
	}
	if hasGit {
		all["clusters/prod/checkout/.git/HEAD"] = ""
	}
	inFolder(t, all)
	if err := os.Symlink("checkout", "clusters/prod/link"); err != nil {
		t.Fatal(err)
	}
	checkout, _ := filepath.Abs("clusters/prod/checkout")
	t.Chdir(checkout)
	return checkout
}

func checkAsJSON(path string) outcome {
	return ebsk8s("", "check", "--format", "json", "--allow-empty", path)
}

func TestNoNeighbourAndNoPathMakesAnErrorVanish(t *testing.T) {
	cases, _ := filepath.Glob(filepath.Join(harness.Root(), "testdata", "cases", "*"))
	tried := map[string]bool{}
	for _, folder := range cases {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			own := filesOf(t, folder)
			enterCheckout(t, own, true)
			first := checkAsJSON(".")
			if first.exit != exitFindings {
				return
			}
			random := rand.New(rand.NewPCG(20, uint64(crc32.ChecksumIEEE([]byte(filepath.Base(folder))))))
			for range 4 {
				files, added := tree{}, []string{}
				for _, name := range slices.Sorted(maps.Keys(additions)) {
					if more := additions[name](own); len(more) > 0 && random.IntN(2) == 0 {
						maps.Copy(files, more)
						added, tried[name] = append(added, name), true
					}
				}
				maps.Copy(files, own)
				t.Logf("with %q", added)
				expectErrorsToStay(t, judgedIn(t, first), files, random)
			}
		})
	}
	if len(tried) < len(additions) {
		t.Errorf("only these were tried: %v", tried)
	}
}

func expectErrorsToStay(t *testing.T, before judged, files tree, random *rand.Rand) {
	checkout := enterCheckout(t, files, random.IntN(2) == 0)
	o := checkAsJSON(".")
	now := judgedIn(t, o)
	for key, file := range before.errors {
		if now.errors[key] == "" && !now.names(file, before) {
			t.Errorf("%s in %s is gone. Left are\n%s%q", key, file, now.all, now.gaps)
		}
	}
	if again := checkAsJSON("."); again != o {
		t.Errorf("a second run differs:\n%s", cmp.Diff(o.stdout, again.stdout))
	}
	from, typed := typings[random.IntN(len(typings))](checkout)
	t.Chdir(from)
	if diff := cmp.Diff(now.all, judgedIn(t, checkAsJSON(typed)).all); diff != "" {
		t.Errorf("as %s from %s:\n%s", typed, from, diff)
	}
}

func TestNamesakesGoByTheirFolderInTheRepository(t *testing.T) {
	mixed := rootWith(`"m7g.large", "m7i.large"`)
	checkout := enterCheckout(t, tree{"eks/a/main.tf": mixed, "eks/b/main.tf": mixed}, true)
	want := judgedIn(t, checkWith("--format json ."))
	if !strings.Contains(want.all[0], "main (eks/") {
		t.Errorf("got %q", want.all)
	}
	for _, typing := range append(typings, func(string) (string, string) { return filepath.Join(checkout, "eks"), "a b" }) {
		from, typed := typing(checkout)
		t.Chdir(from)
		if diff := cmp.Diff(want.all, judgedIn(t, checkWith("--format json "+typed)).all); diff != "" {
			t.Errorf("as %s from %s:\n%s", typed, from, diff)
		}
	}
}

func TestABaselineOutlastsAnObjectJoiningItsCluster(t *testing.T) {
	other := strings.Replace(twoGroups, "name: demo", "name: other", 1)
	inCheckout(t, tree{"a/eks/c.yaml": twoGroups, "a/second/c.yaml": other, "a/k8s/class.yaml": badClass("fast"), "b/x": ""})
	checkWith("--write-baseline b.json").expect(t, exitClean, "The objects in "+filepath.FromSlash("a/k8s")+" may belong")
	if err := os.Rename("a/second", "b/second"); err != nil {
		t.Fatal(err)
	}
	checkWith("--verbose").expect(t, exitFindings, "By the nearest folder: "+filepath.FromSlash("a/k8s"))
	if got := found(t, "--baseline b.json"); strings.Contains(got, "storage-class-parameters") {
		t.Errorf("got %s", got)
	}
}
