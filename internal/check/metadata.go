package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/change"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

var nodePluginCrashes = Rule{
	ID: "node-plugin-crashes", Level: cluster.Warning, check: checkPluginCrashes, quotesValues: true,
	Title: "The node plugin exits, because it gets no metadata about its node",
	Symptom: "ebs-csi-node is in CrashLoopBackOff, and logs: Failed to initialize metadata when it is required\n" +
		driverNotRegistered,
	Why: "The plugin tries the sources in node.metadataSources in order, and exits if none works. " +
		"imds needs a hop limit of 2 or hostNetwork, and metadata-labeler needs its sidecar. " +
		"kubernetes always works. The plugin also exits on a name that its release does not know.",
	Fix: advise(endWithKubernetes),
}

var endWithKubernetes = restartsPlugin.to("Add kubernetes to the end of metadataSources").
	but("where it falls back on that, it assumes one disk and one network interface")

func checkPluginCrashes(t *topology.Topology, out *output) {
	const outcome = " The plugin would exit again and again, and its nodes would mount no volume."
	for _, p := range t.Driver.Plugins {
		if p.MetadataSources == "" || p.SettingsUnknown {
			continue
		}
		isRefused := func(source cluster.MetadataSource) bool { return takesSource(t, source).Verdict == verdict.No }
		if refused := list.Where(p.Sources(), isRefused); len(refused) > 0 {
			out.Report(sourcesOf(t, p), finding.Finding{
				Message: fmt.Sprintf("names the metadata source %q, which driver %s rejects",
					refused[0], t.Driver.Deployed.Version),
				Detail: "The sources are imds and kubernetes from driver 1.45, and metadata-labeler from 1.52." + outcome,
				Fix: advise(
					restartsPlugin.to("Correct the name, and separate the names with commas"),
					restartsDriver.to("Upgrade the driver"),
				),
			}, only("source refused"))
		} else if !t.Driver.Deployed.Version.Known() {
			out.NotChecked(t.Driver.MissingRelease())
		}
	}
	for _, g := range t.PluginGroups() {
		out.NotChecked(t.Driver.LacksPlugins())
		for _, p := range pluginsOf(g, verdict.Yes) {
			metadata := t.MetadataOf(g, p)
			obstacle, removal := describeObstacle(t, g, p)
			out.At(settingsOf(metadata)...).Judge(g.Object(), metadata.Starts.Not(), finding.Finding{
				Message: "would run an EBS plugin that exits at once",
				SetAt:   lineOfPlugin(&t.Driver, p, "metadataSources", "additionalArgs"),
				Detail: fmt.Sprintf("None of the metadata sources of DaemonSet %s works there (%s).",
					p.Name, obstacle) + outcome + droppedMetadata(g),
				Fix: adviseOn(t, append([]cure{endWithKubernetes, removal}, heedMetadataOptions(g)...)...),
			}, because("no source for", p.Name))
		}
	}
}

// settingsOf names the group's setting that keeps a plugin from instance metadata, if it is one of the group's.
func settingsOf(m topology.Metadata) []cluster.Setting {
	ofGroup := m.Obstacle == topology.HopLimitTooLow || m.Obstacle == topology.EndpointDisabled
	if ofGroup && m.SeesDevices.Verdict == verdict.No {
		return []cluster.Setting{cluster.OfMetadata}
	}
	return nil
}

// sourcesOf returns the value that gives a plugin its metadata sources. An entry inherits node's.
func sourcesOf(t *topology.Topology, p *topology.Plugin) cluster.Object {
	if t.Driver.Observed != nil {
		return t.Driver.PluginObject(p)
	}
	for _, owner := range [][]string{p.Path, {"node"}} {
		for _, key := range []string{"metadataSources", "additionalArgs"} {
			if path := append(slices.Clone(owner), key); t.Driver.Sets(path...) {
				return t.Driver.Key(path...)
			}
		}
	}
	return t.Driver.Object()
}

const onHostNetwork = "it shares the node's network, and can use the node's role"

// describeObstacle words what keeps a plugin from instance metadata, as a part of a sentence, and gives the cure.
// That is never a higher hop limit, which replaces the nodes and opens their role to every pod.
func describeObstacle(t *topology.Topology, g *topology.Group, p *topology.Plugin) (cause string, removal cure) {
	switch t.MetadataOf(g, p).Obstacle {
	case topology.EndpointDisabled:
		return "its endpoint is disabled", replacesNodes.to("Enable the endpoint, and run the plugin with hostNetwork").
			but("pods on the node's network can use the node's role")
	case topology.IMDSDisabled:
		return cluster.IMDSDisabledVariable + " is set", restartsPlugin.to("Remove that variable from the plugin's env")
	case topology.IMDSNotListed:
		return "metadataSources leaves out imds", restartsPlugin.to("Add imds to metadataSources, before kubernetes")
	case topology.KubernetesFirst:
		return "metadataSources has kubernetes first, which always works",
			restartsPlugin.to("Put imds first in metadataSources").by(imdsFirst(t, p)...)
	case topology.LabelerNotRunning:
		return "the metadata labeler does not run",
			restartsDriver.to("Set sidecars.metadataLabeler.enabled, which only the Helm chart has").
				but("the controller may then change nodes' labels")
	}
	return "a hop limit of 1 keeps pods from it",
		setOnPlugin(t, p, "Set", "hostNetwork", "hostNetwork", true).but(onHostNetwork)
}

// imdsFirst changes the order where a plugin's own values set it.
func imdsFirst(t *topology.Topology, p *topology.Plugin) []change.Edit {
	path := append(slices.Clone(p.Path), "metadataSources")
	if !t.Driver.Sets(path...) {
		return nil
	}
	order := []string{string(cluster.FromIMDS)}
	for _, source := range p.Sources() {
		if source != cluster.FromIMDS {
			order = append(order, string(source))
		}
	}
	return []change.Edit{inValues(t, strings.Join(order, ","), path...)}
}

// droppedMetadata is a sentence for a user whose metadata options have no effect, or "".
func droppedMetadata(g *topology.Group) string {
	if g.MetadataDroppedBy == "" {
		return ""
	}
	return fmt.Sprintf(" Your metadata_options have no effect while %s is false.", g.MetadataDroppedBy)
}

// heedMetadataOptions gives the cure for a user who has raised the hop limit already, to no effect.
func heedMetadataOptions(g *topology.Group) []cure {
	if g.MetadataDroppedBy == "" {
		return nil
	}
	return []cure{needsGroup.to("Set %s = true, so that your metadata_options count", g.MetadataDroppedBy).
		but("every pod can then use the node's role")}
}

// takesSource tells whether the driver's release knows a source of metadata. On any other name it exits.
func takesSource(t *topology.Topology, source cluster.MetadataSource) topology.Answer {
	switch source {
	case cluster.FromIMDS, cluster.FromKubernetes:
		return t.Driver.Has(release.DriverTakesMetadataSources)
	case cluster.FromLabeler:
		return t.Driver.Has(release.DriverTakesLabeler)
	}
	return topology.No
}
