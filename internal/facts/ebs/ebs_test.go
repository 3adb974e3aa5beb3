package ebs

import (
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// request reads words such as "type=gp3". Beside parameters it takes driver=, provisioner= and vac:key=.
func request(written string) Request {
	r := Request{Driver: release.NewestAddon, Attributes: map[string]string{}}
	r.Class = cluster.Class{Provisioner: cluster.DriverProvisioner, Parameters: map[string]string{}}
	for _, word := range strings.Fields(strings.ReplaceAll(written, "?", cluster.UnknownText)) {
		key, value, _ := strings.Cut(word, "=")
		switch attribute, isAttribute := strings.CutPrefix(key, "vac:"); {
		case isAttribute:
			r.Attributes[attribute] = value
		case key == "driver":
			r.Driver, _ = release.Parse(value)
		case key == "provisioner":
			r.Class.Provisioner = value
		default:
			r.Class.Parameters[key] = value
		}
	}
	return r
}

// expect wants no fault, or one that begins as given when its level or doubt is put before it.
func expect(t *testing.T, faults []Fault, want string) {
	t.Helper()
	var got []string
	for _, fault := range faults {
		mark := map[Doubt]string{Certain: string(fault.Level), UnknownDriver: "maybe", NewerDriver: "newer"}[fault.Doubt]
		got = append(got, mark+": "+fault.Sentence)
	}
	if len(got) != min(len(want), 1) || !strings.HasPrefix(strings.Join(got, ""), want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

const (
	inTree   = " provisioner=" + cluster.InTreeProvisioner
	autoMode = " provisioner=" + cluster.AutoModeProvisioner
)

func TestFaults(t *testing.T) {
	for written, want := range map[string]string{
		"": "",
		"TYPE=gp3 iops=16000 throughput=1000 encrypted=true": "",

		"type=gp4":                        `error: "gp4" is not a volume type. Did you mean gp2`,
		"type=gp4 driver=1.99.0":          `newer: volume type "gp4" is not known`,
		"type=GP3":                        "",
		"type=GP3 driver=1.49.0":          "warning: This driver takes the type only in lower case",
		"type=gp3a":                       "",
		"type=gp3a driver=1.49.0":         "error: Type gp3a needs driver 1.69.0",
		"type=sbg1":                       "warning: This driver no longer makes sbg1",
		"type=sbg1" + autoMode:            "",
		"type=? throughput=5":             "",
		"type=io2 ?=?":                    "",
		"blockExpress=true":               "",
		"blockExpress=true driver=1.40.0": "warning: Parameter blockExpress needs type io2",

		"type=io2":                            "error: Type io2 needs iops or iopsPerGB.",
		"type=io2 vac:iops=5000":              "",
		"type=io2 vac:type=gp3":               "",
		"type=io2 iops=?":                     "",
		"type=io1 iops=0":                     "warning: Type io1 needs more than 0 IOPS",
		"type=io1 iops=50":                    "warning: Type io1 needs at least 100 IOPS, not 50",
		"type=io1 iops=900000":                "",
		"iops=1500":                           "",
		"iops=1500 driver=1.25.0":             "warning: Type gp3 needs at least 3000 IOPS",
		"iops=3000 iopsPerGB=50":              "error: The driver takes iops or iopsPerGB, not both.",
		"iops=3000 iopsPerGB=0":               "",
		"iops=":                               "warning: Parameter iops is empty",
		"iops=3k":                             `error: Parameter iops must be a whole number.`,
		"type=gp2 iopsPerGB=10":               "warning: Type gp2 takes no IOPS",
		"type=gp2 iops=1 driver=":             "maybe: Type gp2 takes no IOPS",
		"type=gp2 iopsPerGB=10 driver=1.51.2": "",
		"type=io1 iops=50 allowAutoIOPSPerGBIncrease=true": "",

		"throughput=750":                        "",
		"throughput=1000":                       "warning: A throughput of 1000 MiB/s needs iops of at least 4000.",
		"throughput=1000 iopsPerGB=50":          "",
		"throughput=100":                        "warning: Type gp3 takes a throughput of 125 to 2000 MiB/s, not 100.",
		"throughput=2001 iops=16000":            "warning: Type gp3 takes a throughput of 125 to 2000",
		"type=st1 throughput=250":               "warning: Type st1 takes no throughput",
		"type=st1 throughput=250 driver=1.49.0": "",
		"volumeInitializationRate=50":           "warning: Parameter volumeInitializationRate must be 100 to 300",

		"csi.storage.k8s.io/fstype=btrfs":          `warning: The driver cannot make the file system "btrfs"`,
		"fsType=XFS blockSize=4096":                "",
		"fsType=ext2":                              "warning: This driver no longer makes ext2",
		"fsType=ext2 driver=1.37.0":                "",
		"fsType=xfs numberOfInodes=100":            "warning: Parameter numberOfInodes cannot be used with xfs.",
		"fsType=xfs ext4BigAlloc=false":            "",
		"blockSize=4.5":                            "warning: Parameter blockSize takes only letters and digits",
		"ext4ClusterSize=16384":                    "warning: Parameter ext4ClusterSize needs ext4BigAlloc",
		"fsType=xfs csi.storage.k8s.io/fstype=xfs": "warning: The provisioner takes fsType or",

		"volumeType=gp3":                              `error: The driver rejects the parameter "volumeType".`,
		"volumeType=gp3" + autoMode:                   "",
		"colour=red driver=1.99.0":                    `newer: parameter "colour" is not known`,
		"trimOnAttach=enabled":                        "error: Parameter trimOnAttach needs driver 1.69.0 or later.",
		"zone=us-east-1a" + inTree:                    "",
		"csi.storage.k8s.io/fsType=xfs":               `warning: The provisioner rejects the parameter "csi.storage.k8s.io/fsType". Did`,
		"csi.storage.k8s.io/node-stage-secret-name=a": "",
		"vac:encrypted=true":                          `warning: The driver makes no volume with the attribute "encrypted"`,

		"tagSpecification_1=a={{.PVCName|toUpper}}":        "",
		"tagSpecification_1=a={{.Values.team}}":            "",
		"tagSpecification_1=a=":                            "",
		"tagSpecification_1=?":                             "",
		"tagSpecification_1=team":                          "warning: Parameter tagSpecification_1 must have the form key=value.",
		"tagSpecification_1=aws:a=b":                       "warning: The tag in tagSpecification_1 begins with aws:",
		"tagSpecification_1=kubernetes.io/cluster/a=b":     `warning: The driver reserves the tag "kubernetes.io/cluster/a"`,
		"tagSpecification_1=ebs.csi.aws.com/a=b":           "warning: The driver reserves the tag",
		"tagSpecification_1=a={{.PVCName":                  "warning: The tag in tagSpecification_1 is not a valid template.",
		"tagSpecification_1=a={{.PvcName}}":                "warning: The tag in tagSpecification_1 names .PvcName",
		"tagSpecification_1=a=" + strings.Repeat("b", 257): "warning: The tag in tagSpecification_1 has a value of more",
	} {
		t.Run(written, func(t *testing.T) { expect(t, request(written).Faults(), want) })
	}
}

func TestTheDriverCanBeToldToSkipInvalidTags(t *testing.T) {
	r := request("tagSpecification_1=kubernetes.io/a=b")
	r.SkipsInvalidTags = true
	expect(t, r.Faults(), "")
}

func TestFaultsFor(t *testing.T) {
	gib := func(size int64) Volume { return Volume{Bytes: size * bytesPerGiB} }
	for _, c := range []struct {
		class  string
		volume Volume
		want   string
	}{
		{"", Volume{Bytes: 1}, ""},
		{"type=st1", Volume{}, ""},
		{"type=st1", gib(100), "warning: It asks for 100 GiB, and st1 volumes have 125 to 16384 GiB."},
		{"type=st1", Volume{Bytes: 124*bytesPerGiB + 1}, ""},
		{"type=st1 vac:type=gp3", gib(100), ""},
		{"type=gp2", gib(20000), "warning: It asks for 20000 GiB"},
		{"type=io2 iops=1000", gib(3), "warning: It asks for 3 GiB"},
		{"type=io1 iops=10000", gib(10), ""},
		{"type=io1 iopsPerGB=10", gib(5), "warning: Its 5 GiB at an iopsPerGB of 10 give 50 IOPS"},
		{"type=io1 iopsPerGB=10 allowAutoIOPSPerGBIncrease=true", gib(5), ""},
		{"type=io1 iopsPerGB=10" + inTree, gib(5), ""},
		{"iopsPerGB=50", gib(10), ""},
		{"iops=3000", gib(1), ""},
		{"iops=4000", gib(5), "warning: Its 5 GiB allow 3000 IOPS, not 4000."},
		{"iops=4000", gib(6), ""},
		{"iops=4000 driver=1.67.0", gib(5), ""},
		{"iops=4000 throughput=1000", gib(7), "warning: Its 7 GiB get 3500 IOPS, and a throughput of 1000 MiB/s needs 4000."},
		{"iops=4000 throughput=1000", gib(8), ""},
		{"iopsPerGB=50 throughput=1000", gib(20), "warning: Its 20 GiB get 3000 IOPS"},
		{"volumeInitializationRate=200", gib(1), "warning: EC2 takes the class's volumeInitializationRate only for"},
		{"volumeInitializationRate=200", Volume{MayHaveSource: true}, ""},
		{"blockSize=4096", Volume{IsBlock: true}, "warning: The driver rejects the class's blockSize for a raw block"},
	} {
		t.Run(c.class, func(t *testing.T) { expect(t, request(c.class).FaultsFor(c.volume), c.want) })
	}
}
