package check

import (
	"fmt"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// Rule is one known way for an EBS-backed pod to get stuck. Its texts make its page in the manual.
type Rule struct {
	ID    string
	Level cluster.Level
	// Title says what the rule finds, in one line.
	Title string
	// Symptom is what kubectl, Helm or AWS shows, word for word, so that a search for it finds the rule.
	Symptom  string
	Why, Fix string
	// NeedsAWS is set for the rules that run only with facts from EC2.
	NeedsAWS bool
	// NeedsPlan is set for the rules that compare a plan with its prior state.
	NeedsPlan bool
	// NeedsCluster is set for those of them that need the running cluster too.
	NeedsCluster bool
	// OfState is set for those of them that the provider runs too, on its own state, through RunOnChange.
	OfState bool
	// NeedsSource is set for the rules that ask what Terraform does not tell a provider.
	NeedsSource bool
	// OfGroup is set for the rules that judge a group alone, and so run on a pool as well.
	OfGroup bool

	// quotesValues is set where a finding may repeat something from the driver's values.
	quotesValues bool
	check        func(*topology.Topology, *output)
}

// Rules lists every rule. One added after the first release must start as a warning, so that no upgrade breaks a plan.
var Rules = []Rule{
	inputMisspelled, secretInValues,

	nodePluginMissing, nodePluginDoubled, nodePluginCrashes, valuesInvalid, valuesIgnored, driverNotInstalled,
	driverKnownFault,

	attachLimitTooHigh, attachLimitConflict, attachCountDrifts, driverMiscounts, noVolumeSlots,
	workloadDoesNotFit, startupTaintMissing, startupTaintMisplaced, maxPodsExceedsAddresses, karpenterDaemonSetOverhead,
	karpenterLabelRefused,

	groupSpansZones, scaleFromZeroLabels, asgTagsMissing, autoscalerSettings, volumeZoneUnserved, singleInstanceType,
	mixedInstanceSizes, architectureMismatch, typeNotOffered, subnetZoneMismatch,

	groupDestroyedFirst, zoneAbandoned, planStrandsPods, driverRemoved,

	podVolumeZoneConflict, volumeZoneUndeclared, rollingUpdateDeadlock, claimSharedAcrossNodes, accessModeUnsupported,
	storageClassMissing,
	volumeBeingDeleted,

	controllerUnschedulable, controllerCredentials, kmsKeyDenied, restoreKeyDenied,

	storageClassTopology, immediateBinding, defaultStorageClass, storageClassParameters, provisionerMismatch,
	xfsOldKernel, claimDoesNotSuitClass,
}

// Find returns the rule with this id.
func Find(id string) (Rule, error) {
	at := slices.Index(ruleIDs(), id)
	if at < 0 {
		return Rule{}, noSuchRule(id, ruleIDs())
	}
	return Rules[at], nil
}

func ruleIDs() []string {
	return list.Map(Rules, func(rule Rule) string { return rule.ID })
}

func noSuchRule(id string, ids []string) error {
	return fmt.Errorf("There is no rule %q.%s", id, phrase.DidYouMean(id, ids))
}

// ParseLevel reads the level that a user gives to a rule or a notice, and checks that it exists.
func ParseLevel(id, level string) (cluster.Level, error) {
	ids := append(ruleIDs(), list.Map(finding.Notices, func(notice finding.Notice) string { return notice.ID })...)
	if !slices.Contains(ids, id) {
		return "", noSuchRule(id, ids)
	}
	return cluster.ParseLevel(id, level)
}
