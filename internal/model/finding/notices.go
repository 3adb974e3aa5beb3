package finding

import "github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"

// Notice is a warning of the provider about a resource's own arguments, or about a change to them.
// Users set its level as a rule's. It never reaches the findings output, which cannot depend on the last apply.
type Notice struct {
	ID string
	// Title says what it warns of, in one line.
	Title string
}

// The notices.
var (
	NothingToCheck    = Notice{"nothing-to-check", "An argument holds nothing that the rules read"}
	DisksUnknown      = Notice{"disks-unknown", "A group's disks are not in the input, so its limit allows for two"}
	OverrideUnused    = Notice{"override-unused", "limit_overrides names a type that no group uses"}
	OverrideTooHigh   = Notice{"override-too-high", "The override of a type that no group uses is above its safe limit"}
	OptionIgnored     = Notice{"option-ignored", "An argument has no effect under the chosen limit_strategy"}
	ManyDaemonSets    = Notice{"many-daemon-sets", "The values make so many DaemonSets that the chart renders slowly"}
	NullDropped       = Notice{"null-dropped", "A null in values is left out, so the chart's default stays"}
	LimitReplaced     = Notice{"limit-replaced", "Under reserved, the limit in values is lowered for all types"}
	LimitRises        = Notice{"limit-rises", "A limit rises while running nodes may lack the slots"}
	GuardDropped      = Notice{"guard-dropped", "A resource goes while its guarded DaemonSets may still run"}
	OutputWithdrawn   = Notice{"output-withdrawn", "sensitive_values makes configuration_values null"}
	PoolLeavesZone    = Notice{"pool-leaves-zone", "A pool leaves a zone, where volumes may be stranded"}
	PoolReplaced      = Notice{"pool-replaced", "A change to a pool replaces its managed groups"}
	StartupTaintAdded = Notice{"startup-taint-added", "A pool gives the start-up taint to nodes that are running"}
	NameTooLong       = Notice{"name-too-long", "A new group's name is too long for terraform-aws-modules/eks"}
	DefaultHidden     = Notice{"default-hidden", "A pool's groups replace a setting that the pool does not state"}
	CNIIncomplete     = Notice{"cni-values-incomplete", "The CNI's values would switch on custom networking alone"}
	IgnoreUnused      = Notice{"ignore-unused", "An ignore matches no finding"}
)

// Notices lists every notice.
var Notices = []Notice{
	NothingToCheck, DisksUnknown, OverrideUnused, OverrideTooHigh, OptionIgnored, ManyDaemonSets, NullDropped,
	LimitReplaced, LimitRises, GuardDropped, OutputWithdrawn, PoolLeavesZone, PoolReplaced, StartupTaintAdded,
	NameTooLong, DefaultHidden, CNIIncomplete, IgnoreUnused,
}

// About returns the notice as a warning about an object.
func (n Notice) About(object cluster.Object, message, detail, fix string) Finding {
	return Finding{Rule: n.ID, Severity: cluster.Warning, Object: object, Message: message, Detail: detail, Fix: fix}
}
