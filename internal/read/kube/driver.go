package kube

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/iam"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/object"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// driverObjects are the driver's own objects, be they rendered, written by hand or taken from a running cluster.
type driverObjects struct {
	plugins     []component
	controllers []component
	accounts    []serviceAccount
	// refreshes holds, for each CSIDriver, whether it asks kubelets to fetch the limit again.
	refreshes []bool
}

// component is the controller or one DaemonSet of the plugin.
type component struct {
	id    objectID
	place cluster.Place
	// unknown is set when the object could not be read whole.
	unknown     bool
	version     release.Version
	origins     cluster.Origins
	installedBy cluster.Installer
	running     bool

	plugin     cluster.Plugin
	controller cluster.Controller
	account    objectID
}

type serviceAccount struct {
	id   objectID
	role cluster.Role
}

func (d *driverObjects) join(other driverObjects) {
	d.plugins = append(d.plugins, other.plugins...)
	d.controllers = append(d.controllers, other.controllers...)
	d.accounts = append(d.accounts, other.accounts...)
	d.refreshes = append(d.refreshes, other.refreshes...)
}

var managers = map[string]cluster.Installer{"EKS": cluster.Addon, "Helm": cluster.Chart, "kops": cluster.ByKops}

func (r *reader) component(w cluster.Workload, container *value.Node) component {
	r.Excuse("metadata.labels", "metadata.annotations", "spec.template.metadata.annotations")
	return component{
		id: objectID{w.Kind, w.Namespace, w.Name}, place: w.Place, unknown: r.Excuse(""),
		version:     object.ImageVersion(container.TextAt("image")),
		origins:     cluster.Keys{cluster.OfVersion: {"image"}}.In(container),
		installedBy: managers[r.Object.TextAt("metadata", "labels", "app.kubernetes.io/managed-by")],
		running:     r.Object.At("metadata", "uid") != nil,
	}
}

// plugin and controller are given the index of the driver's container.
func (r *reader) plugin(w cluster.Workload, pod podSpec, at int) {
	isKnown := r.DecodeAside(pod.HostNetwork, "hostNetwork", &w.Pod.HostNetwork)
	c := r.component(w, pod.Containers.Items[at])
	c.plugin = PluginOf(w.Name, w.Pod, pod.containers()[at])
	c.plugin.Place, c.plugin.Labels = w.Place, w.Labels
	c.plugin.SettingsUnknown = c.plugin.SettingsUnknown || !isKnown
	r.found.driver.plugins = append(r.found.driver.plugins, c)
}

func (r *reader) controller(w cluster.Workload, pod podSpec, at int) {
	c, containers := r.component(w, pod.Containers.Items[at]), pod.containers()
	c.unknown = c.unknown || r.Object.At("spec", "replicas").IsUnknown()
	c.account = objectID{namespace: w.Namespace, name: cmp.Or(pod.ServiceAccountName, "default")}
	c.controller = cluster.Controller{
		Place: w.Place, Replicas: w.Replicas, Labels: w.Labels, Pod: w.Pod,
		RunsLabeler:         slices.ContainsFunc(containers, runsLabeler),
		ServiceAccount:      c.account.name,
		HasOtherCredentials: w.Annotations[cluster.Kube2IAMAnnotation] != "" || len(containers[at].EnvFrom) > 0,
	}
	r.DecodeAside(pod.HostNetwork, "hostNetwork", &c.controller.Pod.HostNetwork)
	for _, variable := range containers[at].Env {
		if !isStockSecret(variable) {
			c.controller.TakeVariable(variable.Name, variable.Value)
		}
	}
	r.found.driver.controllers = append(r.found.driver.controllers, c)
}

// isStockSecret tells the optional secret to which the driver's stock Deployment refers.
func isStockSecret(variable corev1.EnvVar) bool {
	from := variable.ValueFrom
	return from != nil && from.SecretKeyRef.Name == "aws-secret" && *from.SecretKeyRef.Optional
}

func (r *reader) serviceAccount(node *value.Node) {
	namespace := cmp.Or(node.TextAt("metadata", "namespace"), defaultNamespace)
	account := serviceAccount{id: objectID{namespace: namespace, name: node.TextAt("metadata", "name")}}
	if arn := node.At("metadata", "annotations", cluster.RoleAnnotation); arn != nil {
		account.role = cluster.Role{
			Field: "the annotation " + cluster.RoleAnnotation, ARN: object.OrUnknown(arn.Text), Place: r.Place.From(arn.Origin),
		}
	}
	r.found.driver.accounts = append(r.found.driver.accounts, account)
	if role := account.role; role.ARN != "" {
		role.Account = iam.ServiceAccount{
			Namespace: object.OrUnknown(node.TextAt("metadata", "namespace")), Name: object.OrUnknown(account.id.name),
		}
		r.Part.Accounts = append(r.Part.Accounts, role)
	}
}

func (r *reader) csiDriver(node *value.Node) {
	period := node.At("spec", "nodeAllocatableUpdatePeriodSeconds")
	if node.TextAt("metadata", "name") == cluster.DriverProvisioner && !period.IsUnknown() {
		r.found.driver.refreshes = append(r.found.driver.refreshes, period != nil)
	}
}

// addTo adds the installation that the objects make up, if there are any.
func (d *driverObjects) addTo(part *cluster.Cluster) {
	plugins := distinct(d.plugins, part)
	controllers := distinct(d.controllers, part)
	all := slices.Concat(plugins, controllers)
	if len(all) == 0 {
		return
	}
	// With its CSIDriver, a declared installation is whole.
	isWhole := len(d.refreshes) > 0 && !all[0].running && !part.MayLack(gap.Driver)
	isForLinux := func(c component) bool { return c.plugin.OS == "linux" }
	deployed := &cluster.Deployed{
		Version: all[0].version, PluginsUnknown: !isWhole && !slices.ContainsFunc(plugins, isForLinux),
		ControllerUnknown: len(controllers) == 0,
		RefreshesCount:    slices.Contains(d.refreshes, true), RefreshUnknown: len(d.refreshes) == 0,
	}
	for _, c := range plugins {
		deployed.Plugins = append(deployed.Plugins, c.plugin)
		deployed.PluginsUnknown = deployed.PluginsUnknown || c.unknown
	}
	if len(controllers) > 0 {
		deployed.Controller = d.withAccount(controllers[0])
		deployed.ControllerUnknown = controllers[0].unknown
	}
	part.Add(cluster.Cluster{Drivers: []cluster.Driver{{
		Installer: cluster.Objects, Place: all[0].place, Version: deployed.Version, Origins: all[0].origins,
		Namespace: namespaceOf(all[0]), Observed: deployed, InstalledBy: all[0].installedBy, Running: all[0].running,
	}}})
}

// namespaceOf takes the default namespace for one that is left to kubectl.
func namespaceOf(c component) string {
	if c.id.namespace == defaultNamespace {
		return ""
	}
	return c.id.namespace
}

// distinct sorts components, and keeps one of each name: applied together, the others would only replace it.
func distinct(components []component, part *cluster.Cluster) []component {
	var kept []component
	for _, c := range slices.SortedFunc(slices.Values(components), compareComponents) {
		if last := len(kept) - 1; last >= 0 && kept[last].id == c.id {
			part.AddNotRead(gap.OneCluster, gap.Nothing, "%s: %s %q was not checked, as %s has one too.",
				c.place, c.id.kind, c.id.name, kept[last].place)
		} else {
			kept = append(kept, c)
		}
	}
	return kept
}

func compareComponents(a, b component) int {
	return cmp.Or(
		cmp.Compare(a.id.name, b.id.name), cmp.Compare(a.id.namespace, b.id.namespace), a.place.Compare(b.place),
	)
}

// withAccount gives the controller its account's role. An account that is made elsewhere may have one.
func (d *driverObjects) withAccount(c component) *cluster.Controller {
	controller := c.controller
	shown := false
	for _, account := range d.accounts {
		// helm template leaves some objects' namespace to kubectl.
		inNamespace := account.id.namespace == c.account.namespace || account.id.namespace == defaultNamespace
		if account.id.name == c.account.name && inNamespace {
			shown = true
			controller.Role = cmp.Or(controller.Role, account.role)
		}
	}
	controller.HasCredentials = controller.HasOtherCredentials || !shown || controller.Role.ARN != ""
	return &controller
}
