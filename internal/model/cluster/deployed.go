package cluster

import (
	"math"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
)

// Deployed is what an installation of the driver puts into the cluster, be it rendered from values or observed.
type Deployed struct {
	// Version is the driver's release, where it is known.
	Version release.Version
	Plugins []Plugin
	// Controller is nil when only the node plugin is installed.
	Controller *Controller
	Classes    []Class
	// RefreshesCount is set when the CSIDriver asks kubelets to fetch the limit again and again.
	RefreshesCount bool
	// RefreshUnknown is set when the CSIDriver was not observed.
	RefreshUnknown bool
	// These are set when that part depends on a value that is not known. What the other fields say of it means nothing.
	PluginsUnknown, ControllerUnknown, ClassesUnknown bool
}

// The plugin's flags and variables that decide its limit.
const (
	IMDSDisabledVariable = "AWS_EC2_METADATA_DISABLED"

	LimitFlag    = "--volume-attach-limit"
	ReservedFlag = "--reserved-volume-attachments"
	SourcesFlag  = "--metadata-sources"
)

// DriverContainer is the name of the container that runs the driver, in the plugin and in the controller.
const DriverContainer = "ebs-plugin"

// Plugin is a DaemonSet of the node plugin.
type Plugin struct {
	Name string
	// Place is set for a DaemonSet that was observed.
	Place Place
	// Path leads to its values: node, or an entry of additionalDaemonSets. It is nil where there are no values.
	Path []string
	// OS is that of the image, which the user's selector may contradict.
	OS     string
	Labels map[string]string
	Pod    corev1.PodSpec
	// Limit and Reserved are the two flags, nil where they are not passed. The driver takes -1 as not passed.
	Limit, Reserved *int
	// LimitIsArgument is set when Limit comes from additionalArgs.
	LimitIsArgument bool
	// MetadataSources is the flag of that name as it was written, or "".
	MetadataSources string
	// IMDSDisabled is set by the variable AWS_EC2_METADATA_DISABLED.
	IMDSDisabled bool
	LegacyXFS    bool
	// SettingsUnknown is set when a flag or a variable that decides the limit is not known.
	SettingsUnknown bool
}

// NoLimit is what a fixed limit of 0 amounts to: the scheduler then places any number of volumes on the node.
const NoLimit = math.MaxInt32

// FixedLimit returns the limit that the plugin reports without counting, which may be NoLimit.
func (p Plugin) FixedLimit() (int, bool) {
	if p.Limit != nil && *p.Limit == 0 {
		return NoLimit, true
	}
	return flagValue(p.Limit)
}

// FixedReserve returns the slots that the plugin sets aside in place of the system volumes that it would find.
func (p Plugin) FixedReserve() (int, bool) { return flagValue(p.Reserved) }

func flagValue(flag *int) (int, bool) {
	if flag == nil || *flag < 0 {
		return 0, false
	}
	return *flag, true
}

// JoinFlags returns arguments with each of the plugin's flags and the value after it joined as --flag=value.
func JoinFlags(arguments []string) []string {
	var joined []string
	for _, argument := range arguments {
		last := len(joined) - 1
		if last >= 0 && slices.Contains([]string{LimitFlag, ReservedFlag, SourcesFlag}, joined[last]) {
			joined[last] += "=" + argument
		} else {
			joined = append(joined, argument)
		}
	}
	return joined
}

// TakeArguments applies flags as JoinFlags returns them. They win over what the plugin has so far.
func (p *Plugin) TakeArguments(arguments []string) {
	for _, argument := range arguments {
		flag, value, _ := strings.Cut(argument, "=")
		number, err := strconv.Atoi(value)
		switch {
		case flag == LimitFlag && err == nil:
			p.Limit = &number
			p.LimitIsArgument = true
		case flag == ReservedFlag && err == nil:
			p.Reserved = &number
		case flag == SourcesFlag && p.MetadataSources != "":
			p.MetadataSources += "," + value // a list flag adds up
		case flag == SourcesFlag:
			p.MetadataSources = value
		case flag == "--legacy-xfs":
			p.LegacyXFS = value != "false"
		}
	}
}

// MetadataSource is where the plugin learns of its node.
type MetadataSource string

// The sources.
const (
	FromIMDS       MetadataSource = "imds"
	FromKubernetes MetadataSource = "kubernetes"
	FromLabeler    MetadataSource = "metadata-labeler"
)

// Sources returns the metadata sources in the order in which the plugin tries them.
func (p Plugin) Sources() []MetadataSource {
	if p.MetadataSources == "" {
		return []MetadataSource{FromIMDS, FromKubernetes}
	}
	var sources []MetadataSource
	for name := range strings.SplitSeq(p.MetadataSources, ",") {
		sources = append(sources, MetadataSource(strings.ToLower(strings.Trim(name, ` "`))))
	}
	return sources
}

// The annotations that give a pod an IAM role: IRSA's on its service account, and kube2iam's on the pod.
const (
	RoleAnnotation     = "eks.amazonaws.com/role-arn"
	Kube2IAMAnnotation = "iam.amazonaws.com/role"
)

// credentialVariables are those by which AWS's SDK for Go finds credentials.
var credentialVariables = []string{
	"AWS_ACCESS_KEY_ID", "AWS_ACCESS_KEY", "AWS_SECRET_ACCESS_KEY", "AWS_SECRET_KEY",
	"AWS_ROLE_ARN", "AWS_WEB_IDENTITY_TOKEN_FILE",
	"AWS_CONTAINER_CREDENTIALS_FULL_URI", "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
	"AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE", "AWS_PROFILE", "AWS_DEFAULT_PROFILE",
	"AWS_EC2_METADATA_SERVICE_ENDPOINT",
}

// TakeVariable applies a variable of the controller's environment.
func (c *Controller) TakeVariable(name, value string) {
	c.HasOtherCredentials = c.HasOtherCredentials || IsUnknown(name) || slices.Contains(credentialVariables, name)
	if name == IMDSDisabledVariable {
		c.IMDSDisabled = strings.EqualFold(value, "true")
	}
}

// Controller is the driver's Deployment.
type Controller struct {
	// Place is set for a Deployment that was observed.
	Place    Place
	Replicas int
	Labels   map[string]string
	Pod      corev1.PodSpec
	// Role is the annotation on the service account that the chart creates.
	Role Role
	// HasCredentials is set when the values give the controller credentials, or leave that to something else.
	HasCredentials bool
	// HasOtherCredentials is set when they come, or may come, from a secret, a variable or kube2iam.
	HasOtherCredentials bool
	// IMDSDisabled is set by the variable AWS_EC2_METADATA_DISABLED, which keeps it from the role of its node.
	IMDSDisabled   bool
	ServiceAccount string
	// RunsLabeler is set when its sidecar writes each node's disks and interfaces into the node's labels.
	RunsLabeler bool
	// SkipsInvalidTags is set when it runs, or may run, with --warn-on-invalid-tag.
	SkipsInvalidTags bool
}
