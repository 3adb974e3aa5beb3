package ebs

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

const fileSystemKey = "csi.storage.k8s.io/fstype"

// formatOptions lists the parameters for mkfs, and the file systems that take each.
var formatOptions = []struct {
	name        string
	isSwitch    bool
	fileSystems []string
}{
	{"blockSize", false, []string{"ext2", "ext3", "ext4", "xfs"}},
	{"inodeSize", false, []string{"ext2", "ext3", "ext4", "xfs"}},
	{"bytesPerInode", false, []string{"ext2", "ext3", "ext4"}},
	{"numberOfInodes", false, []string{"ext2", "ext3", "ext4"}},
	{"ext4BigAlloc", true, []string{"ext4"}},
	{"ext4ClusterSize", false, []string{"ext4"}},
	{"ext4EncryptionSupport", true, []string{"ext4"}},
}

var (
	fileSystems  = []string{"ext2", "ext3", "ext4", "xfs", "ntfs"}
	alphanumeric = regexp.MustCompile(`^[a-zA-Z0-9]*$`)
)

// FileSystem returns the file system that a class names, in lower case, or "".
func FileSystem(class cluster.Class) string {
	if name := class.Parameter(fileSystemKey); name != "" {
		return strings.ToLower(name)
	}
	return strings.ToLower(class.Parameter("fsType"))
}

// formatsWith lists the options for mkfs that are in force.
func (r Request) formatsWith() []string {
	var names []string
	for _, option := range formatOptions {
		value := r.text(option.name)
		if value != "" && !cluster.IsUnknown(value) && (!option.isSwitch || value == "true") {
			names = append(names, option.name)
		}
	}
	return names
}

func (j *judgement) checkFileSystem() {
	if !j.Class.NeedsDriver() {
		return
	}
	fileSystem := FileSystem(j.Class)
	exists := slices.Contains(fileSystems, fileSystem)
	switch {
	case fileSystem == "ext2":
		j.warnIf("file system", j.driverDoes(release.DriverMakesExt2).Not(),
			"This driver no longer makes ext2; use ext4.")
	case !exists && fileSystem != "" && !cluster.IsUnknown(fileSystem) && !j.doubtName("file system", fileSystem):
		j.warn("file system", "The driver cannot make the file system %q, only ext3, ext4, xfs and ntfs.", fileSystem)
	}
	_, hasPrefixed := j.Class.Parameters[fileSystemKey]
	if _, hasOld := j.lookup("fsType"); hasOld && hasPrefixed && j.Class.Provisioner == cluster.DriverProvisioner {
		j.warn("two file systems", "The provisioner takes fsType or %s, not both.", fileSystemKey)
	}
	inForce := j.formatsWith()
	for _, option := range formatOptions {
		switch value := j.text(option.name); {
		case !slices.Contains(inForce, option.name):
		case !alphanumeric.MatchString(value):
			j.warn("value of "+option.name, "Parameter %s takes only letters and digits.", option.name)
		case exists && !slices.Contains(option.fileSystems, fileSystem):
			j.warn("file system for "+option.name, "Parameter %s cannot be used with %s.", option.name, fileSystem)
		}
	}
	bigAlloc := j.text("ext4BigAlloc")
	if slices.Contains(inForce, "ext4ClusterSize") && bigAlloc != "true" && !cluster.IsUnknown(bigAlloc) {
		j.warn("ext4ClusterSize alone", `Parameter ext4ClusterSize needs ext4BigAlloc set to "true".`)
	}
}
