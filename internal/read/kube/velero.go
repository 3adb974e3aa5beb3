package kube

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/iam"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/object"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// IsVeleroOnAWS tells whether a provider of Velero's is its plugin for AWS.
func IsVeleroOnAWS(provider string) bool { return strings.TrimPrefix(provider, "velero.io/") == "aws" }

// snapshotLocation passes over one that has credentials of its own.
func (r *reader) snapshotLocation(node *value.Node) {
	r.Part.HasSnapshotLocation = IsVeleroOnAWS(node.TextAt("spec", "provider")) &&
		node.TextAt("spec", "credential", "name") == ""
}

// velero records a Deployment of Velero, unless it leaves snapshots to the CSI driver or copies files.
func (r *reader) velero(w cluster.Workload, pod podSpec) {
	sparesEC2 := func(argument string) bool {
		return strings.Contains(argument, "EnableCSI") || cluster.IsUnknown(argument) ||
			strings.TrimSuffix(argument, "=true") == "--default-volumes-to-fs-backup"
	}
	for _, c := range pod.containers() {
		if object.IsImage(c.Image, "/velero") && !slices.ContainsFunc(ArgumentsOf(c), sparesEC2) {
			account := iam.ServiceAccount{
				Namespace: r.Object.TextAt("metadata", "namespace"), Name: cmp.Or(pod.ServiceAccountName, "default"),
			}
			r.Part.Veleros = append(r.Part.Veleros, cluster.Velero{Place: w.Place, Account: account})
		}
	}
}
