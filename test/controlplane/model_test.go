//go:build e2e

package controlplane

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/assemble"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/chart"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate/csi"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/kube"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// version reads a release, or "" as unstated.
func version(t *testing.T, text string) release.Version {
	t.Helper()
	if text == "" {
		return release.Version{}
	}
	parsed, err := release.Parse(text)
	must(t, err)
	return parsed
}

func chartWith(t *testing.T, chartVersion, values string) cluster.Driver {
	t.Helper()
	documents, err := value.Parse(values)
	must(t, err)
	return cluster.Driver{Installer: cluster.Chart, Version: version(t, chartVersion), Values: []cluster.ValuesFile{{Root: documents[0]}}}
}

// installValues gives the cluster's driver the generated values, and returns the limits.
func installValues(t *testing.T, c *cluster.Cluster, options csi.Options) map[string]int {
	t.Helper()
	result, err := csi.Generate(c, catalog.Embedded(), options)
	must(t, err)
	driver, err := result.Install(c.Driver())
	must(t, err)
	c.Drivers = []cluster.Driver{driver}
	return result.Limits
}

func render(c *cluster.Cluster) cluster.Deployed {
	if c.Driver().Installer != cluster.ByKops {
		return chart.Render(c.Driver()).Deployed
	}
	controlPlane := slices.DeleteFunc(slices.Clone(c.Groups), func(g cluster.Group) bool { return !g.ControlPlane })
	return chart.RenderKops(c.Driver(), c.Versions.Kops, len(controlPlane))
}

func findings(t *testing.T, c *cluster.Cluster, rule string) []finding.Finding {
	t.Helper()
	report, err := check.Run(check.Input{Cluster: c, Catalog: catalog.Embedded()})
	must(t, err)
	return slices.DeleteFunc(report.Findings, func(f finding.Finding) bool { return f.Rule != rule })
}

// declare reads objects as the command would, and returns them as a cluster with these groups.
func declare(t *testing.T, groups []cluster.Group, objects ...any) *cluster.Cluster {
	t.Helper()
	var set kube.Set
	for _, object := range objects {
		text, err := json.Marshal(object)
		must(t, err)
		must(t, set.Add(cluster.Place{File: "objects.json"}, string(text)))
	}
	parts, err := set.Parts()
	must(t, err)
	c := &assemble.Join(parts)[0]
	c.Groups = groups
	return c
}
