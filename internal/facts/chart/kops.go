package chart

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// RenderKops models the manifest, derived from the chart, that a release of kOps installs.
func RenderKops(driver cluster.Driver, kops release.Version, controlPlaneGroups int) cluster.Deployed {
	linux := map[string]string{corev1.LabelOSStable: "linux"}
	controller := cluster.Controller{
		Replicas: 1, HasCredentials: true, Labels: map[string]string{AppLabel: ControllerName},
		Pod: corev1.PodSpec{NodeSelector: linux, Tolerations: []corev1.Toleration{tolerateCritical, tolerateBriefly}},
	}
	onWorkers := driver.Kops.ExternalPermissions
	if controlPlaneGroups > 1 || onWorkers && release.KopsAlwaysRunsTwoOnWorkers.In(kops) {
		controller.Replicas = 2
	}
	if !onWorkers {
		controller.Pod.Tolerations = []corev1.Toleration{tolerateAll}
		controller.Pod.Affinity = requiring(corev1.NodeSelectorRequirement{
			Key: cluster.ControlPlaneLabel, Operator: corev1.NodeSelectorOpExists,
		})
	}
	if release.KopsSpreadsController.In(kops) {
		spread := corev1.TopologySpreadConstraint{
			MaxSkew: 1, TopologyKey: corev1.LabelHostname, WhenUnsatisfiable: corev1.DoNotSchedule,
		}
		selectController(&spread)
		controller.Pod.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{spread}
	}
	return cluster.Deployed{
		Version:        cmp.Or(driver.Version, release.DriverOfKops(kops)),
		RefreshesCount: release.KopsRefreshesCount.In(kops),
		Controller:     &controller,
		Plugins: []cluster.Plugin{{
			Name: NodeName, OS: "linux", Labels: map[string]string{AppLabel: NodeName}, Limit: driver.Kops.Limit,
			Pod: corev1.PodSpec{
				NodeSelector: linux, Tolerations: []corev1.Toleration{tolerateAll},
				HostNetwork: driver.Kops.HostNetwork,
			},
		}},
	}
}
