package ebs

import (
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// EC2's ranges, in MiB/s.
const (
	leastThroughput         = 125
	leastInitializationRate = 100
	mostInitializationRate  = 300
	// iopsPerMiB is how many IOPS each MiB/s of a gp3 volume needs.
	iopsPerMiB = 4
)

const initializationRate = "volumeInitializationRate"

func (j *judgement) checkNumbers() {
	for _, name := range []string{"iops", "iopsPerGB", "throughput", initializationRate} {
		value, isSet := j.lookup(name)
		_, isNumber := j.number(name)
		switch {
		case isSet && value == "":
			j.warn("value of "+name, "Parameter %s is empty, which the driver cannot read as a number.", name)
		case !isNumber && !cluster.IsUnknown(value):
			j.refuse("value of "+name, "Parameter %s must be a whole number.", name)
		}
	}
}

func (j *judgement) checkIOPS() {
	name, ranges, isKnown := j.volumeType()
	iops, hasIOPS := j.number("iops")
	perGB, hasPerGB := j.number("iopsPerGB")
	switch {
	case iops > 0 && perGB > 0:
		j.refuse("iops and iopsPerGB", "The driver takes iops or iopsPerGB, not both.")
	case !isKnown || !hasIOPS || !hasPerGB:
	case ranges.needsIOPS && j.text("iops")+j.text("iopsPerGB") == "":
		j.refuse("too few IOPS", "Type %s needs iops or iopsPerGB.", name)
	case ranges.needsIOPS && iops+perGB == 0:
		j.warn("too few IOPS", "Type %s needs more than 0 IOPS.", name)
	case ranges.leastIOPS == 0 && iops+perGB > 0:
		j.warnIf("IOPS for the type", j.driverDoes(release.DriverPassesAnyIOPS),
			"Type %s takes no IOPS. This driver passes them on, and EC2 rejects them.", name)
	case iops > 0:
		j.warnIf("too few IOPS", j.refusesAsTooFew(iops, ranges),
			"Type %s needs at least %d IOPS, not %d.", name, ranges.leastIOPS, iops)
	}
}

// refusesAsTooFew allows for EC2, which raises a gp3 volume to its baseline (aws-ebs-csi-driver#1879).
func (r Request) refusesAsTooFew(iops int, ranges volumeType) verdict.Verdict {
	switch {
	case iops >= ranges.leastIOPS || r.raisesIOPS():
		return verdict.No
	case ranges.needsIOPS:
		return verdict.Yes
	}
	return verdict.Of(r.driverDoes(release.DriverChecksLeastIOPS) == verdict.Yes)
}

// raisesIOPS is always true of an in-tree class with iopsPerGB, since Kubernetes adds the parameter.
func (r Request) raisesIOPS() bool {
	const name = "allowAutoIOPSPerGBIncrease"
	isTranslated := r.Class.Provisioner == cluster.InTreeProvisioner && r.text("iopsPerGB") != ""
	return isTranslated || r.isTrue(name) || cluster.IsUnknown(r.text(name))
}

func (j *judgement) checkThroughput() {
	name, ranges, isKnown := j.volumeType()
	throughput, _ := j.number("throughput")
	iops, hasIOPS := j.number("iops")
	switch {
	case !isKnown || throughput == 0:
	case !ranges.takesThroughput:
		j.warnIf("throughput for the type", j.driverDoes(release.DriverPassesAnyThroughput),
			"Type %s takes no throughput. This driver passes it on, and EC2 rejects it.", name)
	case ranges.mostThroughput == 0:
	case throughput < leastThroughput || throughput > ranges.mostThroughput:
		j.warn("throughput for the type", "Type %s takes a throughput of %d to %d MiB/s, not %d.",
			name, leastThroughput, ranges.mostThroughput, throughput)
	case hasIOPS && j.text("iopsPerGB") == "" && throughput*iopsPerMiB > max(iops, ranges.leastIOPS):
		j.warn("throughput for the IOPS",
			"A throughput of %d MiB/s needs iops of at least %d.", throughput, throughput*iopsPerMiB)
	}
}

func (j *judgement) checkInitializationRate() {
	rate, _ := j.number(initializationRate)
	if rate > 0 && (rate < leastInitializationRate || rate > mostInitializationRate) {
		j.warn("value of "+initializationRate, "Parameter %s must be %d to %d, not %d.",
			initializationRate, leastInitializationRate, mostInitializationRate, rate)
	}
}
