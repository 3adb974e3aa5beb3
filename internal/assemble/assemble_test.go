package assemble

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// objects are manifests that refer to nothing.
type objects []cluster.Cluster

func (o objects) Parts(with ...cluster.Manifests) ([]cluster.Cluster, error) {
	all := slices.Clone(o)
	for _, other := range with {
		parts, _ := other.Parts()
		all = append(all, parts...)
	}
	return all, nil
}

func (o objects) WithoutWorkloads() cluster.Manifests {
	rest := slices.Clone(o)
	for i := range rest {
		rest[i].Workloads, rest[i].Claims = nil, nil
	}
	return rest
}

// unitOf reads a path, and then what is there, as in "k8s/prod base=k8s class=fast set=db".
func unitOf(line string) cluster.Unit {
	words := strings.Fields(line)
	u := cluster.Unit{Path: words[0], Folder: words[0], Written: words[0]}
	var named, rest cluster.Cluster
	for _, word := range words[1:] {
		switch key, name, _ := strings.Cut(word, "="); key {
		case "eksctl":
			named = cluster.Cluster{Name: name, Groups: []cluster.Group{{Name: "nodes"}}}
		case "makes", "calls":
			place := cluster.Place{File: u.Path + "/main.tf", Address: "aws_eks_cluster.this"}
			if key == "calls" {
				place = cluster.Place{File: "eks/main.tf", Address: "module.it.aws_eks_cluster.this"}
			}
			u.IsRoot, u.Makes = true, append(u.Makes, cluster.Made{Name: name, Title: name, Place: place})
			u.Parts = append(u.Parts, cluster.Cluster{Name: name, Groups: []cluster.Group{{Name: "nodes"}}})
		case "names":
			u.IsRoot, u.Parts = true, append(u.Parts, cluster.Cluster{Name: name, Drivers: []cluster.Driver{{Installer: cluster.Addon}}})
		case "base":
			u.Bases = append(u.Bases, name)
		case "to":
			u.Destination = name
		case "class":
			rest.Classes = append(rest.Classes, cluster.Class{Name: name})
		case "claim":
			rest.Claims = append(rest.Claims, cluster.Claim{Name: name})
		case "set":
			rest.Workloads = append(rest.Workloads, cluster.Workload{Name: name, OwnClaims: []cluster.Claim{{Class: new("fast")}}})
		case "mounts":
			rest.Workloads = append(rest.Workloads, cluster.Workload{Name: "app", SharedClaims: []string{name}})
		}
	}
	if !u.IsRoot {
		u.Manifests = objects{named, rest}
	}
	return u
}

func formOf(t *testing.T, in Input, lines ...string) []cluster.Cluster {
	t.Helper()
	for _, line := range lines {
		in.Units = append(in.Units, unitOf(line))
	}
	clusters, _, err := Form(in)
	if err != nil {
		t.Fatal(err)
	}
	return clusters
}

// describe gives each cluster as NAME@VARIANT and its members, with ? after one that is said to be undecided.
func describe(clusters []cluster.Cluster) string {
	var all []string
	for _, c := range clusters {
		var paths []string
		for _, m := range c.Members {
			isSaid := slices.ContainsFunc(c.Gaps, func(g cluster.Gap) bool { return strings.Contains(g.Reason, m.Path) })
			paths = append(paths, m.Path+map[bool]string{true: "?"}[isSaid && m.By == cluster.Undecided])
		}
		all = append(all, fmt.Sprintf("%s@%s: %s", c.Name, c.Variant, strings.Join(list.Distinct(paths), " ")))
	}
	return strings.Join(list.Distinct(all), "; ")
}

func TestTheRule(t *testing.T) {
	for name, test := range map[string]struct{ units, want string }{
		"with one cluster, all join it": {"eks eksctl=a, far/away class=x", "a@: eks far/away"},
		"overlays of one base": {
			"eks eksctl=a, o/dev base=b set=x, o/prod base=b set=y", "a@dev: eks o/dev; a@prod: eks o/prod",
		},
		"destinations":  {"apps to=eu set=x, apps to=us set=y", "@eu: apps; @us: apps"},
		"a stated name": {"clusters/eks makes=a, clusters/addons names=a", "a@: clusters/addons clusters/eks"},
		"a name before a folder": {
			"a makes=x, b makes=y, a/addons names=y", "x@a: a; y@b: a/addons b",
		},
		"a name, but in another stage": {
			"envs/prod makes=a, envs/dev names=a", "a@dev: envs/dev; a@prod: envs/prod",
		},
		"the nearest of two namesakes": {
			"eu/eks makes=a, us/eks makes=a, us/addons names=a", "a (eu/eks)@eu: eu/eks; a (us/eks)@us: us/addons us/eks",
		},
		"a word before a folder": {
			"x/one makes=shop-prod, y/two makes=shop-dev, y/production class=c",
			"shop-dev@y/two: y/two; shop-prod@x/one: x/one y/production",
		},
		"a cluster that is named as a variant": {
			"eks eksctl=shop-dev, o/dev base=b set=x, o/prod base=b set=x", "@prod: o/prod; shop-dev@dev: eks o/dev",
		},
		"the better word wins": {
			"envs/prod makes=a, envs/dev makes=b, clusters/prod class=c, clusters/production class=c",
			"@production: clusters/production; a@prod: clusters/prod envs/prod; b@dev: envs/dev",
		},
		"the nearest folder": {"a/eks makes=x, b/eks makes=y, a/k8s class=c", "x@a: a/eks a/k8s; y@b: b/eks"},
		"a tie is said":      {"a makes=x, b makes=y, k8s class=c", "@: k8s?; x@a: a; y@b: b"},
		"a tie of alternatives is said": {
			"a makes=x, b makes=y, k/blue class=c, k/green class=c", "@blue: k/blue?; @green: k/green?; x@a: a; y@b: b",
		},
		"an example takes nothing away": {
			"eks makes=a, examples/x calls=a, k8s class=c", "a@eks: eks k8s; a@examples/x: examples/x",
		},
		"folders above all say nothing": {
			"clusters/it/envs/a eksctl=x, clusters/it/envs/b eksctl=y, clusters/it/k/a base=k set=s, clusters/it/k/b base=k set=s",
			"x@a: clusters/it/envs/a clusters/it/k/a; y@b: clusters/it/envs/b clusters/it/k/b",
		},
		"one workload's name is not enough": {"a set=db class=c, b set=db", "@: a b"},
		"unless it is all that they have":   {"a set=db, b set=db", "@a: a; @b: b"},
		"or they are stages":                {"dev set=db class=c, prod set=db", "@dev: dev; @prod: prod"},
		"two are enough":                    {"a set=db set=mq class=c, b set=db set=mq", "@a: a; @b: b"},
		"a folder stays whole": {
			"a/app mounts=w, a/disks claim=w, b mounts=w, b/disks claim=w", "@a: a/app a/disks; @b: b b/disks",
		},
	} {
		t.Run(name, func(t *testing.T) {
			lines := strings.Split(test.units, ", ")
			random := rand.New(rand.NewPCG(5, 1))
			for range 6 {
				if got := describe(formOf(t, Input{}, lines...)); got != test.want {
					t.Fatalf("%q gives\n%s, want\n%s", lines, got, test.want)
				}
				random.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
			}
		})
	}
}

func TestTheConfigurationGoesFirst(t *testing.T) {
	clusters := formOf(t, Input{IsOneCluster: true}, "envs/a eksctl=x", "envs/b class=c")
	if got := describe(clusters); got != "x@: envs/a envs/b" || clusters[0].Members[1].By != cluster.ByConfiguration {
		t.Errorf("got %s, %v", got, clusters[0].Members)
	}
}

func TestWhatMayBelongLeavesAClusterOpen(t *testing.T) {
	clusters := formOf(t, Input{}, "a eksctl=x set=db", "b eksctl=y", "k8s class=fast")
	if !clusters[0].MayLack(gap.Classes) || clusters[1].MayLack(gap.Classes) {
		t.Errorf("they hide %v and %v", clusters[0].Hidden(), clusters[1].Hidden())
	}
	if c := formOf(t, Input{}, "a eksctl=x set=db", "b eksctl=y", "docs class=fast")[0]; c.Hidden() != gap.Nothing {
		t.Errorf("beside a sample it hides %v", c.Hidden())
	}
	for folder, want := range map[string]bool{"docs/samples": true, "storage": false} {
		if c := formOf(t, Input{}, "app set=db", folder+" class=c")[0]; c.MayLack(gap.Classes) != want {
			t.Errorf("beside a class in %s it hides %v", folder, c.Hidden())
		}
	}
}

func TestARunningClusterGoesByItsContext(t *testing.T) {
	for source, want := range map[string]string{
		"arn:aws:eks:us-east-1:123456789012:cluster/y": "y", "me@x.us-east-1.eksctl.io": "x", "dumps/b.yaml": "y", "laptop": "laptop",
	} {
		running := cluster.Running{Source: source, Part: cluster.Cluster{Claims: []cluster.Claim{{}}}}
		clusters := formOf(t, Input{Running: []cluster.Running{running}}, "a makes=x", "b makes=y")
		got := list.Where(clusters, func(c cluster.Cluster) bool { return len(c.Claims) > 0 })
		if len(got) != 1 || got[0].Name != want {
			t.Errorf("%s went to %s", source, describe(got))
		}
	}
}

func TestManySharedWorkloadsAreCheckedOnceForEachOffer(t *testing.T) {
	shared := "shared claim=w"
	for i := range mostRepeats {
		shared += fmt.Sprint(" set=s", i)
	}
	clusters := formOf(t, Input{}, "eks eksctl=x", shared,
		"o/a base=b set=own", "o/b base=b set=own class=unused", "o/c base=b class=fast", "o/d base=b mounts=w")
	for i, want := range []int{mostRepeats + 1, 1, mostRepeats, mostRepeats + 1} {
		c := clusters[i]
		if isSaid := len(cluster.Listed(c.Gaps)) > 0; len(c.Workloads) != want || isSaid != (want == 1) {
			t.Errorf("%s has %d workloads, and the gaps %v", c.Variant, len(c.Workloads), c.Gaps)
		}
	}
}

func TestJoin(t *testing.T) {
	with := func(name, group string) cluster.Cluster {
		return cluster.Cluster{Name: name, Groups: []cluster.Group{{Name: group}}}
	}
	class, unread := cluster.Cluster{Classes: []cluster.Class{{}}}, cluster.Cluster{Gaps: []cluster.Gap{{Reason: "unread"}}}
	for name, c := range map[string]struct {
		parts objects
		// want gives each cluster as name:groups/classes/gaps, with a ~ if it is partial.
		want string
	}{
		"nothing":                   {nil, ""},
		"two files of one cluster":  {objects{with("a", "x"), class, with("a", "y")}, "a:2/1/0 "},
		"one name, defined twice":   {objects{with("a", "x"), with("a", "x")}, "a:1/0/0 a:1/0/0 "},
		"a class of either cluster": {objects{with("a", "x"), with("b", "x"), class}, "a:1/0/0 b:1/0/0 :0/1/1 "},
		"a pool of either cluster":  {objects{with("a", "x"), with("b", "x"), with("", "p")}, "~a:1/0/0 ~b:1/0/0 :1/0/1 "},
		"a gap is not lost":         {objects{with("a", "x"), with("b", "x"), unread}, "a:1/0/1 b:1/0/0 "},
	} {
		got := ""
		for _, one := range Join(c.parts) {
			if one.Hidden() == gap.Groups {
				got += "~"
			}
			got += fmt.Sprintf("%s:%d/%d/%d ", one.Name, len(one.Groups), len(one.Classes), len(cluster.Listed(one.Gaps)))
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
