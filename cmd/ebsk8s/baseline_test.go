package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
)

func withLimit(limit int, types string) string {
	return fmt.Sprintf(`apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: demo, region: us-east-1, version: "1.33"}
iam: {withOIDC: true}
addons: [{name: aws-ebs-csi-driver, configurationValues: "node: {volumeAttachLimit: %d}"}]
managedNodeGroups: [{name: db, instanceTypes: [%s], availabilityZones: [us-east-1a]}]
`, limit, types)
}

func classWith(parameters string) string {
	return strings.Replace(badClass("a"), "type: io2", parameters, 1)
}

// overlays has one base, and a fault in each of the overlays that are named.
func overlays(faulty ...string) tree {
	const plain = "resources: [../base]\n"
	all := tree{
		"base/kustomization.yaml": "resources: [a.yaml]", "base/a.yaml": classWith("type: gp3"),
		"eu/kustomization.yaml": plain, "us/kustomization.yaml": plain,
	}
	for _, name := range faulty {
		all[name+"/kustomization.yaml"] += "patches:\n- target: {kind: StorageClass}\n" +
			"  patch: '- {op: replace, path: /parameters/type, value: io2}'"
	}
	return all
}

func rootWith(types string) string {
	return `variable "env" { default = "" }
resource "aws_eks_cluster" "this" { name = "main" }
resource "aws_eks_node_group" "db" {
  cluster_name    = aws_eks_cluster.this.name
  node_group_name = "db"
  instance_types  = [` + types + `]
}`
}

func TestWhatIsNewToABaseline(t *testing.T) {
	const isNew, isKnown = exitFindings, exitClean
	const twoTypes = "m5.4xlarge, m5d.4xlarge"
	one := func(text string) tree { return tree{"a.yaml": text} }
	bad, good := badClass("a"), classWith("type: gp3")
	mixed, sound := rootWith(`"m7g.large", "m7i.large"`), rootWith(`"m7a.large", "m7i.large"`)
	twoRoots := tree{"eu/main.tf": mixed, "us/main.tf": sound}
	withVars := tree{"main.tf": mixed, "eu.tfvars": "", "us.tfvars": ""}
	common := overlays()
	common["eks/c.yaml"] = withLimit(23, twoTypes)

	for name, c := range map[string]struct {
		before, after       tree
		written, in, readBy string
		want                int
	}{
		"a higher limit":  {before: one(withLimit(23, twoTypes)), after: one(withLimit(120, twoTypes)), want: isNew},
		"a lower limit":   {before: one(withLimit(23, twoTypes)), after: one(withLimit(18, twoTypes)), want: isKnown},
		"one more type":   {before: one(withLimit(23, "m5d.4xlarge")), after: one(withLimit(23, twoTypes)), want: isNew},
		"one type fewer":  {before: one(withLimit(23, twoTypes)), after: one(withLimit(23, "m5.4xlarge")), want: isKnown},
		"one more fault":  {before: one(bad), after: one(classWith("type: io2, tipe: a")), want: isNew},
		"another fault":   {before: one(classWith("iop: a")), after: one(classWith("tipe: a")), want: isNew},
		"one fault fewer": {before: one(classWith("type: io2, tipe: a")), after: one(bad), want: isKnown},
		"other words":     {before: one(bad), after: one(classWith("type: io1")), want: isKnown},
		"other lines":     {before: one(bad), after: one("\n\n" + bad), want: isKnown},

		"another file":         {before: one(bad), after: tree{"a.yaml": "", "k8s/b.yaml": bad}, want: isKnown},
		"another overlay":      {before: overlays("eu"), after: overlays("us"), want: isNew},
		"one overlay fewer":    {before: overlays("eu", "us"), after: overlays("us"), want: isKnown},
		"another root":         {before: twoRoots, after: tree{"eu/main.tf": sound, "us/main.tf": mixed}, want: isNew},
		"from dev to prod":     {before: tree{"dev/a.yaml": bad}, after: tree{"dev/a.yaml": "", "prod/a.yaml": bad}, want: isNew},
		"to another layout":    {before: tree{"envs/a/a.yaml": bad}, after: tree{"envs/a/a.yaml": "", "envs/b/a.yaml": bad}, want: isNew},
		"to another rival":     {before: tree{"eu/a.yaml": bad, "us/a.yaml": good}, after: tree{"eu/a.yaml": good, "us/a.yaml": bad}, want: isNew},
		"a copy checked alone": {before: tree{"eu/a.yaml": bad}, after: tree{"us/a.yaml": bad}, readBy: "us", want: isNew},
		"a sibling alone":      {before: overlays("eu", "us"), written: "base eu", readBy: "base us", want: isNew},
		"another, alone":       {before: overlays("eu"), after: overlays("us"), readBy: "base us", want: isNew},
		"other variables":      {before: withVars, written: "--var-file eu.tfvars", readBy: "--var-file us.tfvars", want: isNew},
		"the same variables":   {before: withVars, written: "--var-file eu.tfvars", readBy: "--var-file ./eu.tfvars", want: isKnown},
		"another stage":        {before: withVars, written: "--var env=dev", readBy: "--var env=prod", want: isNew},

		"from within an overlay": {before: overlays("eu"), in: "eu", readBy: ". ../base", want: isKnown},
		"overlays from below":    {before: overlays("eu"), in: "us", readBy: "..", want: isKnown},
		"from within a root":     {before: twoRoots, in: "eu", want: isKnown},
		"roots from below":       {before: twoRoots, in: "us", readBy: "..", want: isKnown},
		"a common file alone":    {before: common, readBy: "eks/c.yaml", want: isKnown},
		"a common folder alone":  {before: common, in: "eks", want: isKnown},
	} {
		for kind, enter := range map[string]func(*testing.T, tree){"in a checkout": inCheckout, "in a folder": inFolder} {
			t.Run(name+" "+kind, func(t *testing.T) {
				enter(t, c.before)
				baseline, _ := filepath.Abs("b.json")
				checkWith(c.written+" --write-baseline b.json").expect(t, exitClean)
				checkWith(c.written+" --strict --baseline b.json").expect(t, exitClean)
				for path, text := range c.after {
					if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
						t.Fatal(err)
					}
					write(t, path, text)
				}
				t.Chdir(filepath.Join(".", c.in))
				args := strings.Fields(c.readBy)
				ebsk8s("", append([]string{"check"}, args...)...).expect(t, exitFindings)
				ebsk8s("", append([]string{"check", "--baseline", baseline}, args...)...).expect(t, c.want)
			})
		}
	}
}

// The command of 71b16be wrote the fixture's baseline.json, with check --write-baseline in its folder.
func TestABaselineOfTheFirstFormatIsReadWhole(t *testing.T) {
	fixture := os.DirFS(filepath.Join(harness.Root(), "cmd", "ebsk8s", "testdata", "baseline-format-1"))
	inCheckout(t, tree{})
	if err := os.CopyFS(".", fixture); err != nil {
		t.Fatal(err)
	}
	first := harness.ReadFile(t, "baseline.json")
	held := fmt.Sprintf("%d findings in the baseline.", strings.Count(first, `"fingerprint"`))
	checkWith("--strict --baseline baseline.json").expect(t, exitClean, held+" The baseline's format is too old")

	checkWith("--write-baseline second.json").expect(t, exitClean)
	checkWith("--strict --baseline second.json").expect(t, exitClean, "findings in the baseline.\n")

	dev, prod := "overlays/dev/kustomization.yaml", "overlays/prod/kustomization.yaml"
	faulty, sound := harness.ReadFile(t, dev), harness.ReadFile(t, prod)
	write(t, dev, sound)
	write(t, prod, faulty)
	checkWith("--baseline baseline.json").expect(t, exitFindings, "(storage-class-parameters)")
	checkWith("--baseline baseline.json base overlays/prod").expect(t, exitFindings, "(storage-class-parameters)")
	if harness.ReadFile(t, "baseline.json") != first {
		t.Error("reading has changed the file")
	}
}

func TestARecordOfTheSecondFormatNeedsItsGrounds(t *testing.T) {
	inCheckout(t, tree{"a.yaml": badClass("a")})
	checkWith("--write-baseline b.json").expect(t, exitClean)
	before, _, _ := strings.Cut(harness.ReadFile(t, "b.json"), `"grounds"`)
	write(t, "b.json", before+`"grounds": null}]}`)
	checkWith("--baseline b.json").expect(t, exitUnusable, "b.json:4: A finding needs its grounds")
}
