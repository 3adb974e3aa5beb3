package chart

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
)

var roleAnnotation = []string{"controller", "serviceAccount", "annotations", cluster.RoleAnnotation}

func (r *renderer) renderController() {
	r.ControllerUnknown = r.values.isUnknown("nodeComponentOnly") || r.values.isUnknown("controller", "replicaCount")
	if r.values.On("nodeComponentOnly") {
		return
	}
	values := r.values.Map("controller")
	controller := cluster.Controller{
		Labels: r.podLabels(ControllerName, values),
		Pod:    r.pod(values, r.user.Map("controller"), []string{"controller"}, "linux"),

		RunsLabeler: r.values.On("sidecars", "metadataLabeler", "enabled"),
	}
	for _, spread := range controller.Pod.TopologySpreadConstraints {
		hidesSpread := cluster.IsUnknown(spread.TopologyKey + string(spread.WhenUnsatisfiable))
		r.ControllerUnknown = r.ControllerUnknown || hidesSpread
	}
	r.refuseNodeFlags(values)
	controller.SkipsInvalidTags = slices.ContainsFunc(Arguments(values), func(argument string) bool {
		return cluster.IsUnknown(argument) || strings.TrimSuffix(argument, "=true") == "--warn-on-invalid-tag"
	})
	var err error
	if controller.Replicas, err = strconv.Atoi(values.Text("replicaCount")); err != nil {
		controller.Replicas = 1 // what the API server makes of none
	}
	if !release.ChartHasControllerDefaults.In(r.chart) {
		fixed := []corev1.Toleration{tolerateCritical, tolerateBriefly}
		controller.Pod.Tolerations = append(fixed, controller.Pod.Tolerations...)
	}
	for i := range controller.Pod.TopologySpreadConstraints {
		selectController(&controller.Pod.TopologySpreadConstraints[i])
	}

	if values.On("serviceAccount", "create") {
		controller.Role = cluster.Role{
			Field: "the annotation " + roleAnnotation[3],
			ARN:   r.values.Text(roleAnnotation...),
			Place: r.driver.PlaceOf(roleAnnotation...),
		}
	}
	controller.HasOtherCredentials = r.values.On("awsAccessSecret") || values.On("envFrom") || values.isUnknown("env") ||
		values.On("podAnnotations", cluster.Kube2IAMAnnotation)
	for _, item := range values.List("env") {
		variable, _ := item.(map[string]any)
		controller.TakeVariable(Values(variable).Text("name"), Values(variable).Text("value"))
	}
	ownAccount := !values.On("serviceAccount", "create") || values.holdsUnknown("serviceAccount")
	controller.HasCredentials = controller.Role.ARN != "" || ownAccount || controller.HasOtherCredentials
	controller.ServiceAccount = cmp.Or(values.Text("serviceAccount", "name"), cluster.ControllerServiceAccount)
	if values.isUnknown("serviceAccount", "name") {
		controller.ServiceAccount = cluster.UnknownText
	}
	r.Controller = &controller
}

// refuseNodeFlags reports the flags that the driver takes only as a node plugin.
func (r *renderer) refuseNodeFlags(values Values) {
	keys := map[string]string{cluster.LimitFlag: LimitKey, cluster.ReservedFlag: ReservedKey}
	for _, argument := range Arguments(values) {
		flag, _, _ := strings.Cut(argument, "=")
		if key, ofNode := keys[flag]; ofNode {
			r.report([]string{"controller", "additionalArgs"}, finding.Finding{
				Rule: finding.ValuesInvalid, Severity: cluster.Warning,
				Message: "passes " + flag + ", which only the node plugin takes",
				Detail:  "The controller exits on a flag that it does not know, and no node gets the setting.",
				Fix:     "Remove the flag, and set node." + key + ".",
			})
		}
	}
}

// selectController forces the controller's own label into a constraint, as the template does.
func selectController(constraint *corev1.TopologySpreadConstraint) {
	if constraint.LabelSelector == nil {
		constraint.LabelSelector = &metav1.LabelSelector{}
	}
	metav1.AddLabelToSelector(constraint.LabelSelector, AppLabel, ControllerName)
}
