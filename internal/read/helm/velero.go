package helm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/iam"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/kube"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

const veleroChart = "velero"

// readVelero finds nothing unless the values show that Velero would take snapshots itself, and with its role.
func readVelero(r Release) cluster.Cluster {
	values := r.printable()
	if r.ChartName() != veleroChart || r.ValuesUnknown || values.IsUnknown() || sparesEC2(values) || hasSecret(values) {
		return cluster.Cluster{}
	}
	server := values.At("serviceAccount", "server")
	account := iam.ServiceAccount{Namespace: r.Namespace, Name: cmp.Or(server.TextAt("name"), fullName(r, values)+"-server")}
	part := cluster.Cluster{
		Veleros: []cluster.Velero{{Place: r.Place, Account: account}}, HasSnapshotLocation: hasSnapshotLocation(values),
	}
	if arn := server.TextAt("annotations", cluster.RoleAnnotation); arn != "" {
		part.Accounts = []cluster.Role{
			{Field: "the annotation " + cluster.RoleAnnotation, ARN: arn, Place: r.Place, Account: account},
		}
	}
	return part
}

func fullName(r Release, values *value.Node) string {
	name := cmp.Or(r.Name, veleroChart)
	if !strings.Contains(name, veleroChart) {
		name += "-" + veleroChart
	}
	return cmp.Or(values.TextAt("fullnameOverride"), name)
}

// sparesEC2 tells whether backups may go through the CSI driver, or copy files, or leave volumes out.
func sparesEC2(values *value.Node) bool {
	mayBeOn := func(setting *value.Node) bool { return setting.Is(true) || setting.IsUnknown() }
	takesSnapshots := func(schedule value.Field) bool {
		template := schedule.Value.At("template")
		return !template.At("snapshotVolumes").Is(false) && !template.At("defaultVolumesToFsBackup").Is(true)
	}
	settings, schedules := values.At("configuration"), values.At("schedules").Entries()
	return strings.Contains(settings.TextAt("features"), "EnableCSI") || settings.At("features").IsUnknown() ||
		mayBeOn(settings.At("defaultVolumesToFsBackup")) || mayBeOn(settings.At("defaultVolumesToRestic")) ||
		len(schedules) > 0 && !slices.ContainsFunc(schedules, takesSnapshots)
}

func hasSecret(values *value.Node) bool {
	secret := values.At("credentials")
	return !secret.At("useSecret").Is(false) &&
		(secret.TextAt("existingSecret") != "" || len(secret.At("secretContents").Entries()) > 0)
}

func hasSnapshotLocation(values *value.Node) bool {
	settings := values.At("configuration")
	locations := settings.At("volumeSnapshotLocation").Elements()
	if len(locations) == 0 {
		locations = []*value.Node{settings.At("volumeSnapshotLocation")} // before chart 4 there is one
	}
	return !values.At("snapshotsEnabled").Is(false) && slices.ContainsFunc(locations, func(location *value.Node) bool {
		return kube.IsVeleroOnAWS(cmp.Or(location.TextAt("provider"), settings.TextAt("provider"))) &&
			location.TextAt("credential", "name") == ""
	})
}
