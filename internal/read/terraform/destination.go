package terraform

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// destination is what a provider's settings say of the cluster that it talks to.
type destination struct {
	// name is that of the cluster's part.
	name string
	// server is the same for providers that surely talk to one cluster, and alias is the block's.
	server, alias string
}

// findDestinations names the cluster of each resource that goes to the Kubernetes API, where there is a choice.
func (in *reader) findDestinations(resources []*resource.Resource) {
	found, names := map[string]destination{}, map[string]bool{}
	aliases := map[string]string{}
	for _, r := range in.All(eksCluster) {
		names[in.clusterMeantBy(r)] = true
	}
	for _, r := range resources {
		to := in.destinationOf(r)
		found[r.Address], names[to.name] = to, true
		if alias, isMet := aliases[to.server]; !isMet || to.alias < alias {
			aliases[to.server] = to.alias
		}
	}
	delete(names, "")
	delete(aliases, "")
	// Where nothing names a cluster, aliases still tell two apart.
	goesByAlias := len(names) == 0 && len(slices.Compact(slices.Sorted(maps.Values(aliases)))) > 1
	in.destinations = map[string]string{}
	for address, to := range found {
		switch {
		case len(names) > 1:
			in.destinations[address] = to.name
		case goesByAlias:
			in.destinations[address] = aliases[to.server]
		}
	}
}

var clusterInContext = regexp.MustCompile(`^arn:[\w-]+:eks:.*:cluster/(.+)$`)

// providerOf prefers the source, which has the settings that a plan only refers to. It may return nil.
func providerOf(r *resource.Resource) *resource.Resource {
	if r.Code != nil {
		return cmp.Or(r.Code.Provider(), r.Config.Provider())
	}
	return r.Config.Provider()
}

func (in *reader) destinationOf(r *resource.Resource) destination {
	provider := providerOf(r)
	if provider == nil {
		return destination{}
	}
	settings, path := provider.Value, []string{"host"}
	if nested := provider.At("kubernetes"); !nested.IsNull() {
		settings, path = nested, []string{"kubernetes", "host"}
	}
	host, context := settings.At("host").Identity(), settings.At("config_context").Identity()
	to := destination{
		server: cmp.Or(host, context, settings.At("config_path").Identity()), alias: provider.At("alias").KnownText(),
	}
	clusters := in.Lookup(eksCluster, "endpoint", host)
	if len(clusters) == 0 {
		clusters = provider.Config.Trace(path, eksCluster).Found
	}
	names := list.Map(clusters, in.clusterMeantBy)
	if names = slices.Compact(names); len(names) == 1 && names[0] != "" {
		to.name = names[0]
	} else if match := clusterInContext.FindStringSubmatch(context); match != nil {
		to.name = in.clusterCalled(match[1])
	} else {
		to.name = in.clusterCalled(tokenIsFor(settings.At("exec", "args").Items()))
	}
	return to
}

// tokenIsFor returns the cluster in the arguments of aws eks get-token or aws-iam-authenticator.
func tokenIsFor(arguments []resource.Value) string {
	for i := 1; i < len(arguments); i++ {
		if slices.Contains([]string{"--cluster-name", "--cluster-id", "-i"}, arguments[i-1].Text()) {
			return arguments[i].Identity()
		}
	}
	return ""
}

// clusterMeantBy returns the name of the part for a cluster or a data source, or "".
func (in *reader) clusterMeantBy(r *resource.Resource) string {
	if !r.IsData {
		return in.nameOf(r)
	}
	switch made := in.Link(r, []string{"name"}, eksCluster, "name"); len(made) {
	case 0:
		return in.clusterCalled(r.At("name").KnownText())
	case 1:
		return in.nameOf(made[0])
	}
	return ""
}

// clusterCalled returns the name of the part for a cluster's own name, or "" if that may mean several.
func (in *reader) clusterCalled(name string) string {
	made := slices.DeleteFunc(in.Managed(eksCluster), func(r *resource.Resource) bool {
		return r.At("name").Identity() != name
	})
	isUnnamed := func(r *resource.Resource) bool { return r.At("name").IsHidden() }
	switch {
	case name != "" && len(made) == 1:
		return in.nameOf(made[0])
	case len(made) > 0, cluster.IsUnknown(name), slices.ContainsFunc(in.Managed(eksCluster), isUnnamed):
		return ""
	}
	return name
}
