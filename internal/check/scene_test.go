package check_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/assemble"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/kube"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/live"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/report"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/whatif"
)

// scene is an eksctl cluster with the add-on, a sound system group in us-east-1a, and whatever a case adds.
type scene struct {
	kubernetes, addon string
	// group holds the fields of a managed group named db, in us-east-1a unless it says otherwise.
	group, values, more string
	// others holds the fields of further managed groups.
	others []string
	ec2    *cluster.EC2Facts
	change func(*cluster.Cluster)
	levels cluster.Levels
	// running is a dump, on which a plan is tried.
	running string
	// inProvider has the provider ask, and not the command.
	inProvider bool
}

// text has each group, the add-on and each further object on a line of its own.
func (s scene) text() string {
	groups := "{name: system, instanceTypes: [m7i.large, m7a.large], availabilityZones: [us-east-1a], " +
		"labels: {pool: system}, taints: [{key: CriticalAddonsOnly, effect: NoSchedule}]}"
	if s.group != "" && !strings.Contains(s.group, "availabilityZones") {
		s.group += ", availabilityZones: [us-east-1a]"
	}
	if s.group != "" {
		groups += ",\n  {name: db, " + s.group + "}"
	}
	for _, other := range s.others {
		groups += ",\n  {" + other + "}"
	}
	return fmt.Sprintf(`{apiVersion: eksctl.io/v1alpha5, kind: ClusterConfig, iam: {withOIDC: true},
  metadata: {name: c, region: us-east-1, version: %q},
  addons: [{name: aws-ebs-csi-driver, version: %s, configurationValues: %q}],
  managedNodeGroups: [%s]}`,
		cmp.Or(s.kubernetes, "1.33"), cmp.Or(s.addon, "latest"), s.values, groups) + s.more
}

func (s scene) run(t *testing.T) report.Result {
	t.Helper()
	return report.NewResult(s.check(t))
}

func (s scene) check(t *testing.T) (*cluster.Cluster, check.Report) {
	t.Helper()
	var set kube.Set
	err := set.Add(cluster.Place{File: "cluster.yaml"}, s.text())
	parts, partsErr := set.Parts()
	if err != nil || partsErr != nil {
		t.Fatal(err, partsErr)
	}
	c := &assemble.Join(parts)[0]
	if s.change != nil {
		s.change(c)
	}
	found, err := check.Run(check.Input{
		Cluster: c, Catalog: catalog.Embedded(), EC2: s.ec2, Levels: s.levels, InProvider: s.inProvider, Planned: s.planned(t, c),
	})
	if err != nil {
		t.Fatal(err)
	}
	demandAdviceAndGrounds(t, found)
	if !s.inProvider && !c.Driver().Generated && !c.Driver().Sensitive && c.Driver().Place.Address == "" {
		demandNoWordOfTheProvider(t, found)
	}
	return c, found
}

func (s scene) planned(t *testing.T, c *cluster.Cluster) *whatif.Result {
	if s.running == "" {
		return nil
	}
	seen, err := live.Reader{}.ReadDump(cluster.Place{}, []byte(s.running))
	if err != nil {
		t.Fatal(err)
	}
	w, err := whatif.New(c, catalog.Embedded(), seen)
	if err != nil {
		t.Fatal(err)
	}
	result, err := w.Try(whatif.Scenario{Plan: true})
	if err != nil {
		t.Fatal(err)
	}
	return &result
}

// A case wants silence, or notChecked and a part of the reason, or else a part of the rule's one finding.
const (
	silent     = "silent"
	notChecked = "not checked: "
)

type cases map[string]struct {
	scene
	want string
}

func (all cases) judge(t *testing.T, rule string) {
	t.Helper()
	for name, c := range all {
		t.Run(rule+"/"+name, func(t *testing.T) {
			found, gaps := c.outcome(t, rule)
			var holds bool
			switch reason, lacks := strings.CutPrefix(c.want, notChecked); {
			case c.want == silent:
				holds = len(found)+len(gaps) == 0
			case lacks:
				holds = len(found) == 0 && reason != "" && strings.Contains(strings.Join(gaps, " "), reason)
			default:
				holds = len(found) == 1 && strings.Contains(found[0], c.want)
			}
			if !holds {
				t.Errorf("want %q, got findings %q and gaps %q", c.want, found, gaps)
			}
		})
	}
}

// outcome returns what one rule says, and demands that each object is placed at the line that declares it.
func (s scene) outcome(t *testing.T, rule string) (found, gaps []string) {
	t.Helper()
	result := s.run(t)
	for _, f := range result.Findings {
		if f.Rule != rule {
			continue
		}
		found = append(found, string(f.Severity)+": "+f.Message())
		for _, object := range f.Objects {
			if !s.declares(object) {
				t.Errorf("%s %q is placed at %q", object.Kind, object.Name, object.Place)
			}
		}
	}
	for _, gap := range result.NotChecked {
		if gap.Rule == rule {
			gaps = append(gaps, gap.Reason)
		}
	}
	return found, gaps
}

func (s scene) declares(object cluster.Object) bool {
	if object.Place.File == "" {
		return s.change != nil // only what a case adds to the model has no place
	}
	line := strings.Split(s.text(), "\n")[max(object.Place.Line, 1)-1]
	switch object.Kind {
	case cluster.KindDriver, cluster.KindController, cluster.KindDriverValue:
		return strings.Contains(line, cluster.DriverName) || strings.Contains(line, "ClusterConfig") // which lacks one
	case cluster.KindClass:
		// A class that EKS or the add-on brings is placed at a claim on it, or at the add-on.
		return strings.Contains(line, object.Name) || strings.Contains(line, "defaultStorageClass") ||
			object.Name == cluster.BuiltInClass && strings.Contains(line, "Claim")
	case cluster.KindClaim:
		template, _, _ := strings.Cut(object.Name, "-")
		return strings.Contains(line, "name: "+template)
	}
	return strings.Contains(line, object.Name)
}

func object(version, kind, name, fields string) string {
	return fmt.Sprintf("\n---\n{apiVersion: %s, kind: %s, metadata: {name: %s}, %s}", version, kind, name, fields)
}

func class(name, fields string) string {
	if !strings.Contains(fields, "provisioner") {
		fields = "provisioner: ebs.csi.aws.com, " + fields
	}
	return object("storage.k8s.io/v1", "StorageClass", name, fields)
}

// store is a StatefulSet, labelled app=<name>, with this many claims a pod.
func store(name string, replicas, claims int, pod string) string {
	return object("apps/v1", "StatefulSet", name, fmt.Sprintf(
		"spec: {replicas: %d, template: {metadata: {labels: {app: %s}}, spec: {%s}}, volumeClaimTemplates: [%s]}",
		replicas, name, pod, strings.Repeat("{metadata: {name: data}, spec: {storageClassName: gp2}},", claims)))
}

// nodePool is a Karpenter pool with its class.
func nodePool(requirements string) string {
	return object("karpenter.sh/v1", "NodePool", "apps", "spec: {template: {spec: {nodeClassRef: {name: plain}, requirements: ["+requirements+"]}}}") +
		object("karpenter.k8s.aws/v1", "EC2NodeClass", "plain", "spec: {amiFamily: AL2023}")
}

func partial(c *cluster.Cluster) { c.AddUnlisted(gap.Groups) }

func unread(c *cluster.Cluster) { c.AddUnlisted(gap.Anything) }

func byKops(c *cluster.Cluster) {
	c.ByKops = true
	c.KopsClassesAt = &cluster.Place{}
}

func unknown(aspects cluster.Aspects) func(*cluster.Cluster) {
	return func(c *cluster.Cluster) { c.Groups[1].Unknown |= aspects }
}

func autoscaler(version string) func(*cluster.Cluster) {
	return func(c *cluster.Cluster) { c.Versions.Autoscaler = release.Must(version) }
}
