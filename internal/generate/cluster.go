package generate

import (
	"errors"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/assemble"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/chart"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate/csi"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate/nodepool"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/helmvalues"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/kube"
)

// clusterRun is the work that ebsk8s_csi_addon and ebsk8s_cluster_check share.
type clusterRun struct {
	*run
	// cluster holds what is known, and marks what is not.
	cluster *cluster.Cluster
	module  module
	// hasUnfollowed is set when a manifest installs what is not read. That binds the rules, and not the generator.
	hasUnfollowed bool
	// cniValues are the user's own, merged from cniFiles.
	cniValues chart.Values
	cniFiles  []cluster.ValuesFile

	// options are the add-on's.
	options csi.Options
}

// startCluster reads the arguments. With installs, the resource itself stands for the driver's installation.
func startCluster(request Request, installs bool, outputs ...string) *clusterRun {
	r := &clusterRun{run: start(request, append(outputs, "findings", "not_checked", "asg_tags")...)}
	r.readPolicy()
	r.readManifests()
	r.readAccess()
	settings := r.settings()
	r.readModule(settings.Versions.Over(r.cluster.Versions).Kubernetes)
	r.addGroups(slices.Concat(r.poolGroups(), r.existingGroups(), r.module.groups()))

	driverKnown := r.root.known("values", sensitiveValues, "addon_version", "chart_version")
	settings.Installs = installs || !driverKnown
	r.cluster.Apply(settings)
	if installs {
		r.settleInstallation()
	}
	r.cluster.DefaultValues = true
	r.cluster.NetworkUnknown = r.cluster.NetworkUnknown || !r.root.known("network", "vpc_cni_values")
	if !driverKnown {
		// Which installer an unknown version names is open too, so nothing can be said of a second one.
		r.cluster.Drivers = r.cluster.Drivers[:1]
		r.cluster.Drivers[0].ValuesUnknown = true
	}
	if !r.root.known("addon_version", "chart_version") {
		r.cluster.Drivers[0].Values = nil // which keys the release takes is open as well
	}
	return r
}

// settleInstallation does what is needed only where the driver's values and version become outputs.
func (r *clusterRun) settleInstallation() {
	driver := &r.cluster.Drivers[0]
	isSensitive := func(file cluster.ValuesFile) bool { return IsSensitive(file.Place) }
	r.refuseCredentials(slices.DeleteFunc(slices.Clone(driver.Values), isSensitive),
		"Move it to sensitive_values, and install sensitive_configuration_values")
	r.refuseCredentials(r.cniFiles,
		"Merge it into the vpc-cni add-on's values outside this resource: sensitive_values is for the driver alone")
	if IsSensitive(driver.Place) {
		driver.Place = cluster.Place{}
	}
	// Otherwise a new release of the provider would upgrade the driver.
	if driver.Installer == cluster.Addon && !driver.Version.Known() && r.root.known("addon_version", "chart_version") {
		driver.Version, _ = cluster.ParseAddonVersion(r.Prior.TextAt("addon_version"))
	}
}

func (r *clusterRun) settings() cluster.Settings {
	root := r.root
	addon, helm := root.at("addon_version"), root.at("chart_version")
	if addon.isSet() && helm.isSet() && root.known("addon_version", "chart_version") {
		r.failf(helm, "chart_version cannot be specified beside addon_version. Give the one that you install")
	}
	settings := cluster.Settings{
		Versions: cluster.Versions{
			Kubernetes: r.version(root.at("kubernetes_version"), release.ParseKubernetes),
			Autoscaler: r.version(root.at("autoscaler_version"), release.Parse),
			Karpenter:  r.version(root.at("karpenter_version"), release.Parse),
			Kops:       r.version(root.at("kops_version"), release.Parse),
		},
		AddonVersion: r.version(addon, cluster.ParseAddonVersion),
		ChartVersion: r.version(helm, cluster.ParseChartVersion),
		Values:       r.valuesFiles(root.at("values"), root.at(sensitiveValues)),
		Partial:      r.flagOr(root.at("partial"), !root.known("partial")),
		Installer:    cluster.Addon,
	}
	block := root.block("network")
	stated := r.network(block)
	r.cniFiles = r.valuesFiles(root.at("vpc_cni_values"))
	values, read := r.reader.cniValues(root.at("vpc_cni_values"), r.cniFiles)
	r.cniValues = values
	if root.known("vpc_cni_values") {
		r.refuseContradictions(block, stated, values, read)
	}
	if root.known("network", "vpc_cni_values") {
		settings.Network = stated.Over(read)
	}
	return settings
}

func (r *clusterRun) readManifests() {
	list := r.root.at("manifests")
	var set kube.Set
	for _, item := range r.knownTexts(list) {
		err := set.Add(item.place(), r.text(item))
		r.fail(item, err)
		if err == nil && isNoManifest(r.text(item)) {
			r.notify(finding.NothingToCheck.About(item.path.Object(), "holds no Kubernetes object",
				"It has no document with a kind or an apiVersion, so nothing in it is checked.",
				"Give manifests the text of a file, as from file(), and not its path."))
		}
	}
	parts, err := set.Parts()
	r.fail(list, err)
	clusters := assemble.Join(parts)
	if len(clusters) > 1 {
		r.failf(list, "they describe several clusters, among them %q and %q. Use one resource for each",
			clusters[0].Name, clusters[1].Name)
	}
	r.cluster = &cluster.Cluster{}
	if len(clusters) > 0 {
		r.cluster = &clusters[0]
	}
	if list.node.HoldsUnknown() {
		r.cluster.AddUnlisted(gap.Anything)
	}
	r.noteUnfollowed(set)
}

// noteUnfollowed names the objects of Flux and Argo CD, to follow which would take files and Helm.
func (r *clusterRun) noteUnfollowed(set kube.Set) {
	leading := []string{kube.HelmRelease, kube.FluxKustomization, kube.Application, kube.ApplicationSet}
	for _, object := range set.TakeDeferred() {
		if slices.Contains(leading, object.Kind) {
			r.hasUnfollowed = true
			r.cluster.AddNotRead(gap.NoStep, gap.Nothing,
				"The provider does not read what the %s in %s installs. Pass what it renders, or run ebsk8s check.",
				object.Kind, object.Place.Source())
		}
	}
}

// isNoManifest lets an empty text pass, which is how a condition leaves a manifest out.
func isNoManifest(text string) bool { return text != "" && !kube.HoldsObject(text) }

func (r *reader) valuesFiles(lists ...argument) []cluster.ValuesFile {
	var items []argument
	for _, list := range lists {
		items = append(items, r.knownTexts(list)...)
	}
	var files []cluster.ValuesFile
	size := 0
	for _, item := range items {
		text := r.text(item)
		size += len(text)
		if size > helmvalues.MaxSize {
			r.failf(item, "the values may have at most %d MiB in all", helmvalues.MaxSize>>20)
			break
		}
		read, err := helmvalues.Read(item.place(), text)
		r.fail(item, withoutKeys(err))
		files = append(files, read...)
	}
	return files
}

func (r *clusterRun) markPartial(leftOut bool) {
	if leftOut {
		r.cluster.AddUnlisted(gap.Groups)
	}
}

func (r *clusterRun) poolGroups() []cluster.Group {
	r.markPartial(!r.root.known("node_pools"))
	var groups []cluster.Group
	for _, spec := range r.knownItems(r.root.at("node_pools")) {
		pool, err := nodepool.ParseSpec(r.text(spec))
		r.fail(spec, err)
		groups = append(groups, pool.Groups(spec.place())...)
	}
	return groups
}

func (r *clusterRun) existingGroups() []cluster.Group {
	blocks := r.root.at("node_group")
	r.markPartial(blocks.isUnknown())
	var groups []cluster.Group
	for _, block := range r.items(blocks) {
		nodes := r.nodes(block)
		r.failWithin(block, nodes.Validate())
		tags := r.textMap(block.at("autoscaling_group_tags"))
		if !block.known("autoscaling_group_tags") {
			nodes.Unknown |= cluster.Tags
		}
		r.markPartial(!isJudgeable(block))
		if isJudgeable(block) {
			groups = append(groups, nodes.Group(block.place(), tags))
		}
	}
	return groups
}

func (r *clusterRun) addGroups(groups []cluster.Group) {
	places := map[string]cluster.Place{}
	for _, group := range groups {
		if first, taken := places[group.Name]; taken {
			r.failf(argument{path: group.Place.Argument},
				"%s has a group named %q too. Give each group a name of its own, and list it once", first, group.Name)
			break
		}
		places[group.Name] = group.Place
	}
	r.cluster.Groups = append(r.cluster.Groups, groups...)
}

// causeOf returns an error's message without its place.
func causeOf(err error) string {
	if fault, placed := errors.AsType[*cluster.InputError](err); placed {
		return fault.Cause()
	}
	return err.Error()
}
