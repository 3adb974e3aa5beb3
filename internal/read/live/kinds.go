package live

import (
	"encoding/json"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/kube"
)

// kind is a kind of object that is listed.
type kind struct {
	name       snapshot.Kind
	apiVersion string
	// resource is the name that URLs and roles use.
	resource   string
	namespaced bool
	// keep puts an object into the snapshot. It is nil for a kind that only the rules read.
	keep func(*collector, []byte) error
	// forRules is set for a kind that Reader.Declare gets.
	forRules bool
	// optional is set for a kind that a cluster may not have, and that older ones serve only as v1beta1.
	optional bool
}

const storageV1 = "storage.k8s.io/v1"

// kinds are all that is ever asked for. The longest lists come first, as several are fetched at once.
var kinds = []kind{
	{
		name: snapshot.Pods, apiVersion: "v1", resource: "pods", namespaced: true,
		keep: as((*collector).pod), forRules: true,
	},
	{name: snapshot.Events, apiVersion: "v1", resource: "events", namespaced: true, keep: as((*collector).event)},
	{
		name: snapshot.Claims, apiVersion: "v1", resource: "persistentvolumeclaims", namespaced: true,
		keep: as((*collector).claim), forRules: true,
	},
	{
		name: snapshot.Volumes, apiVersion: "v1", resource: "persistentvolumes", keep: as((*collector).volume),
		forRules: true,
	},
	{
		name: snapshot.Attachments, apiVersion: storageV1, resource: "volumeattachments",
		keep: as((*collector).attachment),
	},
	{name: snapshot.Nodes, apiVersion: "v1", resource: "nodes", keep: as((*collector).node)},
	{name: snapshot.CSINodes, apiVersion: storageV1, resource: "csinodes", keep: as((*collector).csiNode)},
	{
		name: snapshot.Classes, apiVersion: storageV1, resource: "storageclasses", keep: as((*collector).class),
		forRules: true,
	},
	{
		name: snapshot.DaemonSets, apiVersion: "apps/v1", resource: "daemonsets", namespaced: true,
		keep: as((*collector).daemonSet), forRules: true,
	},
	{
		name: snapshot.Deployments, apiVersion: "apps/v1", resource: "deployments", namespaced: true,
		keep: as((*collector).deployment), forRules: true,
	},
	{name: "StatefulSet", apiVersion: "apps/v1", resource: "statefulsets", namespaced: true, forRules: true},
	{
		name: snapshot.Budgets, apiVersion: "policy/v1", resource: "poddisruptionbudgets", namespaced: true,
		forRules: true, optional: true,
	},
	{name: "CSIDriver", apiVersion: storageV1, resource: "csidrivers", forRules: true},
	{
		name: "VolumeAttributesClass", apiVersion: storageV1, resource: "volumeattributesclasses", forRules: true,
		optional: true,
	},
	{name: "NodePool", apiVersion: "karpenter.sh/v1", resource: "nodepools", forRules: true, optional: true},
	{
		name: "EC2NodeClass", apiVersion: "karpenter.k8s.aws/v1", resource: "ec2nodeclasses", forRules: true,
		optional: true,
	},
}

// as decodes an object into Kubernetes' own type, of which keep takes what it needs.
func as[T any](keep func(*collector, *T)) func(*collector, []byte) error {
	return func(c *collector, data []byte) error {
		var object T
		if err := json.Unmarshal(data, &object); err != nil {
			return err
		}
		keep(c, &object)
		return nil
	}
}

func kindOf(apiVersion, name string) (kind, bool) {
	at := slices.IndexFunc(kinds, func(k kind) bool {
		return string(k.name) == name && kube.GroupOf(k.apiVersion) == kube.GroupOf(apiVersion)
	})
	if at < 0 {
		return kind{}, false
	}
	return kinds[at], true
}

// path is where the kind is listed: in one namespace or, without one, in all.
func (k kind) path(namespace string) string {
	path := "/apis/" + k.apiVersion
	if kube.GroupOf(k.apiVersion) == "" {
		path = "/api/" + k.apiVersion
	}
	if namespace != "" {
		path += "/namespaces/" + namespace
	}
	return path + "/" + k.resource
}
