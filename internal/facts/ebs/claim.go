package ebs

import (
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

const bytesPerGiB = 1 << 30

// Volume is what a claim asks for.
type Volume struct {
	// Bytes is 0 where the size is not known.
	Bytes   int64
	IsBlock bool
	// MayHaveSource is set unless the volume is known to start empty.
	MayHaveSource bool
}

// FaultsFor lists what is refused for this volume, and would not be for some other.
func (r Request) FaultsFor(volume Volume) []Fault {
	j := &judgement{Request: r}
	if volume.Bytes > 0 {
		j.checkSize(int((volume.Bytes-1)/bytesPerGiB) + 1) // the driver rounds up
	}
	if rate, _ := r.number(initializationRate); rate > 0 && !volume.MayHaveSource {
		j.warn("initialization without a snapshot",
			"EC2 takes the class's %s only for a volume from a snapshot.", initializationRate)
	}
	if options := r.formatsWith(); volume.IsBlock && len(options) > 0 && r.Class.NeedsDriver() {
		j.warn("formatting a block device",
			"The driver rejects the class's %s for a raw block device.", phrase.And(options))
	}
	return j.faults
}

func (j *judgement) checkSize(gib int) {
	name, ranges, isKnown := j.volumeType()
	iops, hasIOPS := j.number("iops")
	perGB, hasPerGB := j.number("iopsPerGB")
	asked := max(iops, perGB*gib)
	allowed := max(ranges.iopsPerGiB*gib, ranges.leastIOPS)
	switch {
	case !isKnown || ranges.mostGiB == 0:
	case gib < ranges.leastGiB || gib > ranges.mostGiB:
		j.warn("size",
			"It asks for %d GiB, and %s volumes have %d to %d GiB.", gib, name, ranges.leastGiB, ranges.mostGiB)
	case !hasIOPS || !hasPerGB || asked == 0 || ranges.leastIOPS == 0 || iops > 0 && perGB > 0:
	case perGB > 0 && j.refusesAsTooFew(asked, ranges) == verdict.Yes:
		j.warn("too few IOPS for the size", "Its %d GiB at an iopsPerGB of %d give %d IOPS, and %s needs at least %d.",
			gib, perGB, asked, name, ranges.leastIOPS)
	case asked > allowed && ranges.iopsPerGiB*gib < ranges.leastIOPS && j.leavesSmallVolumesUncapped() != verdict.No:
		j.warnIf("too many IOPS for the size", j.leavesSmallVolumesUncapped(),
			"Its %d GiB allow %d IOPS, not %d. Drivers before %s do not lower the IOPS of so small a volume.",
			gib, allowed, asked, release.DriverCapsSmallVolumes.Since())
	default:
		j.checkThroughputAt(gib, max(min(asked, allowed), ranges.leastIOPS), ranges)
	}
}

func (r Request) leavesSmallVolumesUncapped() verdict.Verdict {
	return min(verdict.Of(r.Class.NeedsDriver()), r.driverDoes(release.DriverCapsSmallVolumes).Not())
}

// checkThroughputAt leaves a throughput that is too high at any size to the class's own faults.
func (j *judgement) checkThroughputAt(gib, iops int, ranges volumeType) {
	throughput, _ := j.number("throughput")
	fixed, _ := j.number("iops")
	needed := throughput * iopsPerMiB
	if throughput <= ranges.mostThroughput && needed > iops && (fixed == 0 || fixed >= needed) {
		j.warn("throughput for the size",
			"Its %d GiB get %d IOPS, and a throughput of %d MiB/s needs %d.", gib, iops, throughput, needed)
	}
}
