package explain

var requestInvalid = &Cause{
	ID: "request-invalid", Title: "The volume cannot be made or attached as it is asked for",
	stages: unscheduled | starting, find: findInvalidRequest,
}

var (
	// sourceFragments are about the snapshot or the claim that a new volume is filled from.
	sourceFragments = []string{
		"InvalidSnapshot", "error getting handle for DataSource", " source was not found", "Error source volume",
		"the PVC source", "dataSource", "Cannot provision clone", "unencrypted clone", "ReferenceGrants",
	}
	// parameterFragments are about its size, or what its classes say.
	parameterFragments = []string{
		"infeasible error", "code = InvalidArgument", "code = OutOfRange", "InvalidParameter", "UnknownVolumeType",
		"UnsupportedOperation", "InvalidZone.NotFound", "TagLimitExceeded", "TagPolicyViolation",
		"Volume capabilities not supported", "specify either IOPS or IOPSPerGb", "multi-attach is only supported",
		"CSI does not support", "CSI driver does not support", "failed to translate storage class",
		"fstype specified in parameters", "failed to strip CSI Parameters", "referenced in PVC is for driver",
		`volumeattributesclasses.storage.k8s.io "`,
		// The class names a Secret, which the driver never needs.
		"name and namespace template", "error resolving value", "is not a valid namespace name",
		"is not a valid secret name", "error getting secret",
	}
)

func findInvalidRequest(q *inquiry) *Finding {
	for _, failed := range q.failures() {
		f := &Finding{
			Summary:  "The driver or EC2 rejects the claim's size or source, or its class's parameters.",
			Evidence: []string{failed.quote()},
		}
		switch {
		case !failed.isUnbound() && failed.has("code = InvalidArgument", "failed to load secret", "failed to translate"):
			f.Summary = "The driver or its attacher rejects what the PersistentVolume says."
			f.Fix = append(q.keepVolume(failed.mount), do("Keep the claim. Supply what the message misses, such as a Secret "+
				"or a setting of the driver. Only if the PersistentVolume itself is wrong, replace it with one that has the "+
				"same volumeHandle and claimRef, as its source cannot be edited.")...)
		case !failed.isUnbound():
			continue
		case failed.has("is not in requisite", "is not in allowed topologies"):
			f.Summary = "The storage class does not allow the zone of the node that was chosen."
			f.Fix = do("Recreate the class with that zone in allowedTopologies, which leaves its volumes alone. " +
				"Or keep the pod to the class's zones, which restarts its workload.")
		case failed.has("Selector is not supported"):
			f.Summary = "The claim has a selector that no PersistentVolume matches, and none is made for such a claim."
			f.Fix = append(do("If the pod needs data that exists, give that PersistentVolume the labels, class, size and "+
				"access mode that the claim asks for. Go on only for an empty volume, once the workload has no selector."),
				q.recreateEmptyClaim(failed.mount)...)
		case failed.has("Cannot provision clone with the specified topology"):
			f.Summary = "A clone is made in its source's zone, and the pod was placed in another."
			f.Fix = do("Keep the pod to the source volume's zone, which restarts its workload. Or go through a snapshot, " +
				"which restores in any zone.")
		case failed.has(sourceFragments...):
			f.Fix = append(do("Check that the claim's source exists, in this namespace, region and account, and that the "+
				"claim is no smaller. The provisioner tries again by itself. Go on only if the claim must name another "+
				"source or size."), q.recreateEmptyClaim(failed.mount)...)
		case failed.has(parameterFragments...):
			f.Fix = append(do("Correct what the message names. A class cannot be edited: delete it and create it again, "+
				"which leaves its volumes alone. Go on only if the claim itself is at fault, once the workload is corrected."),
				q.recreateEmptyClaim(failed.mount)...)
		default:
			continue
		}
		return f
	}
	return nil
}
