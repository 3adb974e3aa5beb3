package main

import (
	"encoding/xml"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
)

func mapExample(name string) string { return filepath.Join(harness.Root(), "examples", "map", name) }

func TestMapAsText(t *testing.T) {
	const want = `Cluster shop in us-east-1

GROUP         1a     1b     1c ✕  1d     TYPE           SLOTS OF ONE NODE
db ✕ [3] [4]  ·      ·      1-3   ·      m5d.4xlarge ✕  █▒▒▒▒▒▒▒■■■··············!!!!!!!  17 safe, 3 used, 24 advertised
web [2]       <2-6>  <2-6>  ·     ·      m7i.xlarge +1  █·······························  31 safe

groups        1      1      1     0
types         2      2      1     0
volumes       0      0      2     1 [1]

us-east-1d has volumes and no group.
✕ If you lose zone us-east-1c, orders keeps no ready pod.
✕ If you lose type m5d.4xlarge, orders keeps no ready pod.
✕ If you lose group db, orders keeps no ready pod.

[1]  error    PersistentVolume "orders-2" would have no node in us-east-1d (volume-zone-unserved)
`
	drawn := ebsk8s("", "map", mapExample(""))
	drawn.expect(t, exitClean)
	got, _, _ := strings.Cut(drawn.stdout, "[2]  note")
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestMapShowsWhatIsUncertainOrLeftOut(t *testing.T) {
	const pool = `{apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {name: plain}, spec: {amiFamily: AL2023}}
---
{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: wide}, spec: {template: {spec: {nodeClassRef: {name: plain}}}}}`
	cluster := mapExample("cluster.yaml")
	for name, c := range map[string]struct {
		flags         []string
		want, wantNot string
	}{
		"a pool's many types are summed up": {[]string{"-"}, "more types, with", "depends on"},
		"a refreshed count does no harm":    {[]string{"--kubernetes-version", "1.34"}, "17 safe\n", "·!"},
		"other groups may serve":            {[]string{"--partial"}, "1+", "depends on"},
		"without pods, what a zone has":     {nil, "us-east-1c depends on m5d.4xlarge alone.", "✕"},
		"a group without volumes":           {[]string{"--no-ebs", "db"}, "uses no EBS volume", "m5d.4xlarge"},
	} {
		t.Run(name, func(t *testing.T) {
			drawn := ebsk8s(pool, slices.Concat([]string{"map", cluster}, c.flags)...)
			drawn.expect(t, exitClean, c.want)
			if strings.Contains(drawn.stdout, c.wantNot) {
				t.Errorf("want no %q in:\n%s", c.wantNot, drawn.stdout)
			}
		})
	}
	class := "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: a}, provisioner: ebs.csi.aws.com}"
	ebsk8s(class, "map", "-").expect(t, exitUnusable, "nothing to draw")
}

func TestMapAsSVGKeepsNamesAsTextAndNeedsNoOtherFile(t *testing.T) {
	const name = `<script>&"x"</script>`
	input := strings.Replace(harness.ReadFile(t, mapExample("cluster.yaml")), "name: db", "name: '"+name+"'", 1)
	drawn := ebsk8s(input, "map", "--format", "svg", "-")
	drawn.expect(t, exitClean, "prefers-color-scheme: dark")
	var image struct {
		Texts  []string `xml:"text"`
		Others []struct {
			XMLName xml.Name
		} `xml:",any"`
	}
	if err := xml.Unmarshal([]byte(drawn.stdout), &image); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{name, "us-east-1c", "17 safe, 24 advertised"} {
		if !slices.Contains(image.Texts, want) {
			t.Errorf("want %q among %q", want, image.Texts)
		}
	}
	for _, element := range image.Others {
		if !slices.Contains([]string{"title", "style", "rect", "path"}, element.XMLName.Local) {
			t.Errorf("the image has a %s element", element.XMLName.Local)
		}
	}
	if strings.Contains(drawn.stdout, "href") || strings.Contains(drawn.stdout, "url(") {
		t.Error("the image refers to another file")
	}
}

func TestMapDrawsNoFreeSlotThatIsNotAdvertised(t *testing.T) {
	for limit, want := range map[string]string{
		"3": `▒■■■ +17 safe, 3 used, 3 advertised: full\n`,
		"5": `▒■■■·· +17 safe, 3 used, 5 advertised\n`,
	} {
		drawn := ebsk8s("node: {volumeAttachLimit: "+limit+"}", "map", mapExample(""), "--values", "-")
		if !regexp.MustCompile(want).MatchString(drawn.stdout) {
			t.Errorf("want %s in:\n%s%s", want, drawn.stdout, drawn.stderr)
		}
	}
}
