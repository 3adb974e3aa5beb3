package catalog_test

const driverFallsBack = "The driver has no row, and falls back on 27 shared slots. Ours is from DescribeInstanceTypes, as moto recorded it."

var xenUnknownToDriver = []string{"f1.2xlarge", "f1.4xlarge", "f1.16xlarge", "p3.2xlarge", "p3.8xlarge", "p3.16xlarge"}

var slotReasons = reasons{driverFallsBack: append([]string{"dl1.24xlarge"}, xenUnknownToDriver...)}

var kindReasons = reasons{driverFallsBack: xenUnknownToDriver}

var driverSlotReasons = reasons{
	"The driver has no row, so it starts from one slot fewer than there are. DriverSlots errs on the safe side.": {"dl1.24xlarge"},
}

var missingReasons = reasons{
	"No source of the catalog gives its EBS figures, and those are never guessed.": {
		"bmn-sf1.metal", "c5a.metal", "c5ad.metal", "c7i.32xlarge", "cr1.8xlarge", "hs1.8xlarge",
		"u-6tb1.metal", "u-9tb1.metal", "u-12tb1.metal", "u-18tb1.metal", "u-24tb1.metal",
	},
}
