package catalog

import "strings"

// Kind says what competes with EBS volumes for an instance's attachment slots.
type Kind string

// The attachment kinds.
const (
	Shared    Kind = "shared"    // network interfaces take slots too
	Dedicated Kind = "dedicated" // only volumes do
	Xen       Kind = "xen"       // as dedicated, but without prefix delegation
)

// Kinds lists every Kind.
var Kinds = []Kind{Shared, Dedicated, Xen}

// Architecture is a processor architecture, as kubernetes.io/arch spells it.
type Architecture string

// The architectures.
const (
	AMD64 Architecture = "amd64"
	ARM64 Architecture = "arm64"
)

// Architectures maps the spellings of Kubernetes and of EC2 to an Architecture.
var Architectures = map[string]Architecture{"amd64": AMD64, "x86_64": AMD64, "arm64": ARM64}

// InstanceType is one row of the catalog. A zero figure is one that nobody stated.
type InstanceType struct {
	Name string
	Kind Kind
	// Slots is EC2's MaximumEbsAttachments. It already leaves out the primary network
	// interface, instance disks and accelerators, but not the root volume.
	Slots int
	// MaxENIs counts the default network card only.
	MaxENIs      int
	IPv4PerENI   int
	NetworkCards int
	Architecture Architecture
	VCPUs        int
	MemoryMiB    int
	// Hardware is nil for a type that no source describes.
	Hardware *Hardware
}

// Hardware is what Karpenter chooses types by, beyond their name and size. Makers and names are spelled as in
// its labels, such as nvidia and a10g. A zero figure means none, except that NetworkMbps is then unknown.
type Hardware struct {
	CPUMaker string
	ClockMHz int
	// EBSMbps is set where the type is EBS-optimized by default.
	EBSMbps           int
	NetworkMbps       int
	EncryptsInTransit bool
	LocalNVMeGB       int
	EFAs              int
	GPU               Devices
	GPUMemoryMiB      int
	Accelerator       Devices
	NeuronCores       int
}

// Devices are a type's GPUs or accelerators. A type with a fraction of one GPU has a name and a count of 0.
type Devices struct {
	Maker string
	Name  string
	Count int
}

// Family is the part of the name before the dot, such as m5d.
func (t InstanceType) Family() string {
	family, _, _ := strings.Cut(t.Name, ".")
	return family
}

// Size is the part of the name after the dot, such as 4xlarge.
func (t InstanceType) Size() string {
	_, size, _ := strings.Cut(t.Name, ".")
	return size
}

// Normalize reads a name as people type it: "M5.Large " is m5.large.
func Normalize(name string) string {
	return strings.ToLower(strings.TrimSpace(name))
}

// Ceiling is a number of volumes, system ones included, that real hardware did not get past.
type Ceiling struct {
	Volumes int
	Source  string
}

var ceilings = map[string]Ceiling{
	"t4g.xlarge": {Volumes: 16, Source: "bottlerocket-os/bottlerocket#4678"},
}

// Ceiling returns the type's measured ceiling, if it has one.
func (t InstanceType) Ceiling() (Ceiling, bool) {
	ceiling, ok := ceilings[t.Name]
	return ceiling, ok
}
