package chart

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/release"
)

// Controller is the driver's Deployment.
type Controller struct {
	Replicas int
	Labels   map[string]string
	Pod      corev1.PodSpec
	// Role is the annotation on the service account that the chart creates.
	Role cluster.Role
	// HasCredentials is set when the values give the controller credentials, or leave that to something else.
	HasCredentials bool
}

var roleAnnotation = []string{"controller", "serviceAccount", "annotations", "eks.amazonaws.com/role-arn"}

func (r *renderer) renderController() {
	if r.values.On("nodeComponentOnly") {
		return
	}
	values := r.values.Map("controller")
	controller := Controller{
		Labels: r.podLabels(ControllerName, values),
		Pod:    r.pod(values, r.user.Map("controller"), []string{"controller"}, "linux"),
	}
	var err error
	if controller.Replicas, err = strconv.Atoi(values.Text("replicaCount")); err != nil {
		controller.Replicas = 1 // what the API server makes of none
	}
	if !release.ChartHasControllerDefaults.In(r.chart) {
		controller.Pod.Tolerations = append([]corev1.Toleration{tolerateCritical, tolerateBriefly}, controller.Pod.Tolerations...)
	}
	for i := range controller.Pod.TopologySpreadConstraints {
		selectController(&controller.Pod.TopologySpreadConstraints[i])
	}

	if values.On("serviceAccount", "create") {
		controller.Role = cluster.Role{
			Field: "the annotation " + roleAnnotation[3], ARN: r.values.Text(roleAnnotation...), Place: r.driver.PlaceOf(roleAnnotation...),
		}
	}
	setsAWSVariable := slices.ContainsFunc(values.List("env"), func(item any) bool {
		variable, _ := item.(map[string]any)
		name := Values(variable).Text("name")
		return strings.HasPrefix(name, "AWS_") && !strings.HasSuffix(name, "REGION")
	})
	controller.HasCredentials = controller.Role.ARN != "" || !values.On("serviceAccount", "create") ||
		r.values.On("awsAccessSecret") || setsAWSVariable || values.On("envFrom") || values.On("podAnnotations", "iam.amazonaws.com/role")
	r.Controller = &controller
}

// selectController forces the controller's own label into a constraint, as the template does.
func selectController(constraint *corev1.TopologySpreadConstraint) {
	if constraint.LabelSelector == nil {
		constraint.LabelSelector = &metav1.LabelSelector{}
	}
	metav1.AddLabelToSelector(constraint.LabelSelector, AppLabel, ControllerName)
}
