package generate

import (
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate/csi"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/eksmodule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// CSIAddon computes an ebsk8s_csi_addon.
func CSIAddon(request Request) Result {
	r := startAddon(request)
	names := slices.Concat(r.cluster.InstanceTypes(), sortedKeys(r.options.Overrides))
	if types, ready := r.catalogFor(names); ready {
		r.generateForTrial(types)
		if r.trial != nil && r.hasSensitiveValues() {
			r.trial.Public = r.withoutSensitiveValues(types)
		}
	}
	r.setCompanions()
	return r.result()
}

// RemovalHazards warns of what destroying a resource with this state may do.
func RemovalHazards(state *value.Node) []finding.Finding {
	var trusted reader
	levels := trusted.levels(argument{node: state.At("rules")})
	return finding.WithLevels(lastApply(state).RemovalHazards(), levels)
}

func startAddon(request Request) *clusterRun {
	r := startCluster(request, true, "configuration_values", "sensitive_configuration_values", "limits", "strategy")
	root := r.root
	r.options = csi.Options{
		Strategy:       choice(&r.reader, root.at("limit_strategy"), csi.Strategies),
		Overrides:      r.limits(root.at("limit_overrides")),
		Headroom:       r.count(root.at("headroom"), 0),
		MaxDaemonSets:  r.count(root.at("max_daemon_sets"), 1),
		NoOverlapGuard: !r.flagOr(root.at("overlap_guard"), true),
		Applied:        lastApply(r.Prior),
	}
	if strategy := r.options.Decided(); strategy != "" {
		r.outputs["strategy"] = text(strategy)
	}
	if r.hasSensitiveValues() {
		r.outputs["configuration_values"] = null()
		if r.Prior.At("configuration_values") != nil {
			r.notify(finding.OutputWithdrawn.About(cluster.ArgumentNamed(sensitiveValues).Object(),
				"makes configuration_values null",
				"An add-on that is given null keeps its old values, so no later limit would reach the nodes.",
				"Give the add-on sensitive_configuration_values. If you have, go on."))
		}
	}
	return r
}

func (r *clusterRun) generateForTrial(types catalog.Catalog) {
	notices := r.generate(types)
	if !r.prepareTrial(types) {
		return
	}
	r.trial.OfValues = notices
	if r.hasKnownOptions() && r.hasOnlyValuesUnknown() {
		r.trial.Early = r.generatedFromLastValues(types)
		r.trial.HasOverrides = len(r.options.Overrides) > 0
	}
}

func (r *reader) limits(byType argument) map[string]int {
	limits := map[string]int{}
	entries := r.entries(byType)
	for _, name := range sortedKeys(entries) {
		limits[name] = r.count(entries[name], 1)
	}
	return limits
}

func (r *clusterRun) hasKnownOptions() bool {
	awaitsKarpenter := r.options.Decided() == "" && !r.root.known("karpenter_version")
	return !awaitsKarpenter && r.root.known("manifests", "network", "vpc_cni_values",
		"limit_strategy", "limit_overrides", "headroom", "max_daemon_sets", "overlap_guard")
}

// generate puts the generated values in place of the user's, for the rules to examine.
// While only some groups are unknown it does so for the rest, and keeps the outputs unknown.
func (r *clusterRun) generate(types catalog.Catalog) (notices []finding.Finding) {
	driver := &r.cluster.Drivers[0]
	if driver.ValuesUnknown || !r.hasKnownOptions() {
		driver.ValuesUnknown = true
		return nil
	}
	c, module := r.forGenerator()
	result, err := csi.Generate(c, types, r.options)
	if err == nil {
		*driver, err = result.Install(*driver)
	}
	if err != nil {
		r.fail(r.root.at("values"), err)
		return nil
	}
	needed := csi.Reads(c, settledGroups(c, module))
	if !r.root.known("node_pools", "node_group", "partial") || isPending(module, needed) {
		return nil
	}
	if !r.hasSensitiveValues() {
		r.outputs["configuration_values"] = text(result.Values)
	}
	r.outputs["sensitive_configuration_values"] = text(result.Values)
	r.outputs["limits"] = mapOf(result.Limits, number)
	r.outputs["strategy"] = text(result.InForce)
	options := r.options
	options.Strategy = result.InForce
	r.notify(csi.Hazards(r.priorOutcome(), csi.Outcome{Options: options, Limits: result.Limits})...)
	return result.Notices
}

// forGenerator returns a copy of the cluster. Where the user's settings allow, the module's groups are in it without
// their user data, so that an ARN there leaves the values known.
func (r *clusterRun) forGenerator() (*cluster.Cluster, eksmodule.Result) {
	c := *r.cluster
	c.Drivers = slices.Clone(c.Drivers)
	if csi.NeedsUserData(&c) {
		return &c, r.module.whole
	}
	declared := r.module.declared.Cluster().Groups
	c.Groups = slices.Concat(c.Groups[:len(c.Groups)-len(declared)], declared)
	return &c, r.module.declared
}

// settledGroups returns the groups whose taints and size at the start are final. The module's are the cluster's last.
func settledGroups(c *cluster.Cluster, module eksmodule.Result) []cluster.Group {
	settled := slices.Clone(c.Groups[:len(c.Groups)-len(module.Groups)])
	for _, group := range module.Groups {
		if !group.Pending.Has(cluster.Taints | cluster.StartSize) {
			settled = append(settled, group.Group)
		}
	}
	return settled
}

func (r *clusterRun) priorOutcome() csi.Outcome {
	var trusted reader // state was valid when it was written
	prior := argument{node: r.Prior}
	return csi.Outcome{
		Limits: trusted.limits(prior.at("limits")),
		Options: csi.Options{
			Overrides: trusted.limits(prior.at("limit_overrides")),
			Headroom:  trusted.count(prior.at("headroom"), 0),
		},
	}
}

// setCompanions fills the outputs that need no limits.
func (r *clusterRun) setCompanions() {
	root := r.root
	networkKnown := root.known("manifests", "network", "vpc_cni_values")
	cniValues := csi.CNIValues(r.cluster.Network, r.cniValues)
	r.outputs["vpc_cni_configuration_values"] = unless(!networkKnown, text(cniValues))
	if networkKnown {
		r.notify(csi.CNIHazards(r.cluster.Network, r.cniValues)...)
	}

	nodesKnown := root.known("manifests", "node_pools", "node_group")
	argsKnown := nodesKnown && root.known("autoscaler_version") && !isPending(r.module.whole, cluster.Taints)
	r.outputs["cluster_autoscaler_args"] = unless(!argsKnown, textList(csi.AutoscalerArgs(r.cluster)))

	switch driver := r.cluster.Driver(); {
	case root.at("addon_version").isSet():
	case !nodesKnown || !root.known("chart_version"):
		r.outputs["addon_version"] = unknown()
	case driver.Installer == cluster.Addon:
		r.outputs["addon_version"] = text(driver.Installed().String())
	default:
		r.outputs["addon_version"] = null()
	}
}
