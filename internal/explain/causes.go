package explain

import "github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"

// Cause is a reason for which pods get stuck.
type Cause struct {
	// ID never changes, as scripts rely on it.
	ID    string
	Title string
	// stages says at which points of a pod's life find is asked. It returns nil where the cause is another.
	stages stage
	find   func(*inquiry) *Finding
	// restsOn lists the kinds without which the cause is only inferred, as they could show another.
	restsOn []snapshot.Kind
}

// Causes are tried in this order, and the first that fits is the pod's. What no cure further down would get past
// comes first: a dead node, then a claim that cannot be met, then the driver, and last the room on nodes.
var Causes = []*Cause{
	nodeLost,
	volumeBeingDeleted,
	volumeMissing,
	noStorageClass,
	accessModeUnsupported,
	claimPinnedToNode,
	nodePluginMissing,
	nodePluginDown,
	attachedElsewhere,
	controllerCredentials,
	controllerDown,
	kmsKeyDenied,
	snapshotNotReady,
	quotaExceeded,
	requestInvalid,
	apiThrottled,
	volumeZoneMismatch,
	placedBeforeLimit,
	noPhysicalSlot,
	zoneHasNoNode,
	nodeVolumeLimit,
	zoneHasNoRoom,
	resizeStuck,
	volumeFull,
	mountFailed,
	unmountStuck,
	NotEBS,
	Unknown,
}
