package release

// ClassParameters lists the StorageClass parameters, as the driver's manual spells them, and who takes them.
var ClassParameters = map[string]Behaviour{
	"type": in("0.0.."), "fsType": in("0.0.."), "iopsPerGB": in("0.0.."), "encrypted": in("0.0.."),
	"kmsKeyId": in("0.0.."), "iops": in("0.8.0.."), "throughput": in("0.8.0.."),
	"allowAutoIOPSPerGBIncrease": in("1.0.0.."), "blockExpress": in("1.12.0.."), "blockSize": in("1.15.0.."),
	"inodeSize": in("1.22.0.."), "bytesPerInode": in("1.22.0.."), "numberOfInodes": in("1.22.0.."),
	"ext4BigAlloc": in("1.24.0.."), "ext4ClusterSize": in("1.24.0.."),
	"volumeInitializationRate": in("1.43.0.."), "blockAttachUntilInitialized": in("1.46.0.."),
	"allowAutoIOPSIncreaseOnModify": in("1.52.0.."), "ext4EncryptionSupport": in("1.55.0.."),
	"trimOnAttach": in("1.69.0.."), "configurationType": in("1.69.0.."),
}

// What the driver makes of the parameters.
var (
	DriverChecksVolumeType     = in("0.0..1.50.0") // against a list in lower case; later EC2 does
	DriverMakesSnowVolumes     = in("0.0..1.44.0")
	DriverMakesExt2            = in("0.0..1.38.0")
	DriverChecksBlockExpress   = in("1.12.0..1.47.0")
	DriverChecksLeastIOPS      = in("1.12.0..1.27.0") // later EC2 raises gp3 to its baseline
	DriverCapsSmallVolumes     = in("1.67.0..")       // before, not where the size allows less than the least IOPS
	DriverPassesAnyIOPS        = in("1.52.0..")       // before, it dropped them for types that take none
	DriverPassesAnyThroughput  = in("1.50.2..1.51.0", "1.51.1..")
	DriverReservesItsTagPrefix = in("1.60.0..")
	DriverChecksAttributeKeys  = in("1.45.0..") // of a VolumeAttributesClass, when it makes a volume
	DriverKnowsTypesEndingInA  = in("1.69.0..") // gp3a and io2a
)
