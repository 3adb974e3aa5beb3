package accept_test

import (
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/run/accept"
)

const rule = "group-spans-zones"

func entries(t *testing.T, objects ...string) []accept.Entry {
	t.Helper()
	var all []accept.Entry
	for i, object := range objects {
		e, err := accept.NewEntry(cluster.Place{File: "config", Line: i + 1}, rule, object, "stateless")
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, e)
	}
	return all
}

func on(objects ...cluster.Object) []finding.Finding {
	var found []finding.Finding
	for _, o := range objects {
		found = append(found, finding.Finding{Rule: rule, Object: o})
	}
	return found
}

func TestWhatAnEntryNames(t *testing.T) {
	const address = `module.eks.module.group["a.b"].aws_eks_node_group.this[0]`
	object := cluster.Object{Namespace: "shop", Name: "web-1", Place: cluster.Place{Address: address}}
	for pattern, want := range map[string]bool{
		"web-1": true, " web-1 ": true, "web-*": true, "web-?": true, "*": true, "shop/web-1": true, "shop/*": true,
		address: true, "module.eks": true, "module.eks.module.group": true, `module.eks.module.group["a.b"]`: true,
		`*["a.b"]`: true, "*.aws_eks_node_group.this": true,

		"web": false, "WEB-1": false, "web.1": false, "web-[0-9]": false, "bank/web-1": false, "shop": false,
		"module": false, "module.ek": false, "module.eks.module": false, `module.eks.module.group["a`: false,
	} {
		t.Run(pattern, func(t *testing.T) {
			var list accept.List
			all := entries(t, pattern)
			kept, ignored := list.Sift(all, on(object))
			if len(kept)+len(ignored) != 1 || (len(ignored) == 1) != want || list.IsUsed(all[0]) != want {
				t.Errorf("want a match %v, got %v and %v", want, kept, ignored)
			}
		})
	}
}

func TestAnEntryIsForOneRule(t *testing.T) {
	found := on(cluster.Object{Name: "web"})
	found[0].Rule = "single-instance-type"
	if kept, _ := new(accept.List).Sift(entries(t, "*"), found); len(kept) != 1 {
		t.Error("another rule's finding is accepted")
	}
}

func TestEveryEntryThatMatchesIsUsed(t *testing.T) {
	var list accept.List
	all := entries(t, "web", "w*", "dbs")
	_, ignored := list.Sift(all, on(cluster.Object{Name: "web"}, cluster.Object{Name: "db"}))
	if len(ignored) != 1 || ignored[0].By != all[0] || !list.IsUsed(all[1]) || list.IsUsed(all[2]) {
		t.Errorf("got %v", ignored)
	}
	d := list.Unused(all[2])
	if d.Rule != "ignore-unused" || d.Object.Place.String() != "config:3" || d.Detail != `The rule fires on "db".` {
		t.Errorf("got %+v", d)
	}
}

func TestOnlyTheGapsOfAnAcceptedObjectGo(t *testing.T) {
	web := cluster.Object{Kind: cluster.KindNodeGroup, Name: "web"}
	gaps := []cluster.Gap{{Rule: rule, Object: web}, {Rule: rule}, {Rule: "other", Object: web}}
	kept := new(accept.List).SiftGaps(entries(t, "*"), gaps)
	if len(kept) != 2 || kept[0] != gaps[1] {
		t.Errorf("got %v", kept)
	}
}

func TestBadEntries(t *testing.T) {
	for want, fields := range map[string][3]string{
		"needs the id of a rule":          {"", "web", "why"},
		"Did you mean group-spans-zones?": {"group-span-zones", "web", "why"},
		"needs an object":                 {rule, " ", "why"},
		"needs a reason":                  {rule, "web", " "},
	} {
		t.Run(want, func(t *testing.T) {
			_, err := accept.NewEntry(cluster.Place{}, fields[0], fields[1], fields[2])
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestACommentCoversTheObjectOrItsSettingAtFault(t *testing.T) {
	found := on(cluster.Object{Name: "web", Place: cluster.Place{File: "base.yaml", Line: 3}})
	found[0].At = cluster.Place{File: "patch.yaml", Line: 70}
	for file, spans := range map[string]map[accept.Span]bool{
		"base.yaml":  {{First: 1, Last: 9}: true, {First: 70, Last: 70}: false},
		"patch.yaml": {{First: 1, Last: 9}: false, {First: 70, Last: 70}: true, {First: 2, Last: 200}: true},
	} {
		for span, want := range spans {
			comment, _ := accept.NewComment(cluster.Place{File: file}, rule, "known", span)
			if _, ignored := new(accept.List).Sift([]accept.Entry{comment}, found); len(ignored) > 0 != want {
				t.Errorf("%s %v: got %v", file, span, ignored)
			}
		}
	}
}
