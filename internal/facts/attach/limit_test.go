package attach

import (
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
)

func typed(t *testing.T, name string, node Node) Node {
	t.Helper()
	var err error
	if node.Type, err = catalog.Embedded().Lookup(name); err != nil {
		t.Fatal(err)
	}
	return node
}

var (
	yes          = new(true)
	bottlerocket = Image{Family: Bottlerocket}
	windows      = Image{Family: Windows}
)

func TestWorkedExamples(t *testing.T) {
	for i, c := range []struct {
		name                   string
		node                   Node
		byPods, hard, byDriver int
	}{
		{"c5.4xlarge", Node{}, 19, 19, 26},
		{"m5.large", Node{}, 24, 24, 26},
		{"m5d.4xlarge", Node{}, 17, 17, 24},
		{"m6a.4xlarge", Node{}, 19, 19, 26},
		{"t3.medium", Node{}, 24, 24, 26},
		{"t2.large", Node{}, 38, 38, 38},
		{"m7i.48xlarge", Node{}, 127, 127, 127},
		{"g5.48xlarge", Node{}, 2, 2, 8},
		{"p4d.24xlarge", Node{Network: Network{ExtraENIs: 4}}, 27, 27, 27},
		{"d3.8xlarge", Node{}, 0, 0, 2},
		{"i3en.24xlarge", Node{}, 4, 4, 18},
		{"inf1.24xlarge", Node{}, 0, 0, 10},
		{"m5.metal", Node{}, 16, 16, 30},
		{"i3en.metal", Node{}, 16, 16, 30},
		{"i7i.metal-24xl", Node{}, 38, 38, 38},
		{"c5.4xlarge", Node{MaxPods: 110}, 23, 19, 26},
		{"m5.24xlarge", Node{MaxPods: 250}, 21, 12, 26},
		{"m5.large", Node{Image: bottlerocket}, 23, 23, 25},
		{"m7i.48xlarge", Node{Image: bottlerocket}, 126, 126, 126},
		{"m6a.4xlarge", Node{MaxPods: 110, Network: Network{PrefixDelegation: yes}}, 26, 19, 26},
		{"t3.medium", Node{MaxPods: 110, Network: Network{PrefixDelegation: yes}}, 25, 24, 26},
		{"m6a.4xlarge", Node{MaxPods: 110, Network: Network{CustomNetworking: yes}}, 22, 19, 26},
		{"m6a.4xlarge", Node{MaxPods: 110, Network: Network{CustomNetworking: yes, PrefixDelegation: yes}}, 25, 19, 26},
		{"c5.4xlarge", Node{MaxPods: 110, Network: Network{PodENI: yes}}, 22, 19, 26},
		{"c5.4xlarge", Node{Network: Network{PodENI: yes}}, 19, 19, 26},
		{"m5.large", Node{Image: bottlerocket, MaxPods: 110, Network: Network{CustomNetworking: yes, PrefixDelegation: yes, PodENI: yes}}, 23, 23, 25},
		{"c5.4xlarge", Node{Network: Network{MaxENIs: 3}}, 24, 24, 26},
		{"c5.4xlarge", Node{Network: Network{IPv6: yes}}, 26, 25, 26},
		{"c5.4xlarge", Node{Network: Network{IPv6: yes, SubnetDiscovery: new(false)}}, 26, 26, 26},
		{"c5.4xlarge", Node{Network: Network{CNI: Overlay}}, 26, 26, 26},
		{"c5.4xlarge", Node{Image: windows}, 26, 26, 26},
		{"c6in.32xlarge", Node{Network: Network{ExtraENIs: 1}}, 18, 18, 26},

		// EKS works out max pods for a managed group.
		{"c5.4xlarge", Node{PodsCappedByEKS: true}, 23, 19, 26},
		{"m5.24xlarge", Node{PodsCappedByEKS: true}, 21, 12, 26},
		// With prefixes a small node is commonly given 110 pods, not the 17 of the plain formula.
		{"t3.medium", Node{Network: Network{PrefixDelegation: yes}}, 25, 24, 26},
		// MAX_ENI and max pods do not bind Cilium.
		{"c5.4xlarge", Node{MaxPods: 20, Network: Network{CNI: CiliumENI, MaxENIs: 2}}, 19, 19, 26},
		{"c5.4xlarge", Node{Network: Network{IPv6: yes, PodENI: yes}}, 25, 24, 26},
		// On one card, extra interfaces come on top of MAX_ENI but not of the hardware.
		{"c5.4xlarge", Node{Network: Network{MaxENIs: 3, ExtraENIs: 2}}, 22, 22, 26},
		{"c5.4xlarge", Node{Network: Network{ExtraENIs: 2}}, 19, 19, 26},
		{"c5.4xlarge", Node{LaunchENIs: 2}, 19, 19, 26},
		{"c5.4xlarge", Node{LaunchENIs: 2, Network: Network{CNI: Overlay}}, 25, 25, 26},
		{"c6in.32xlarge", Node{Network: Network{MultiNIC: yes}}, 11, 11, 26},
		{"t2.large", Node{Image: windows}, 25, 25, 38},
		{"p3.16xlarge", Node{}, 18, 18, 26},
		{"t4g.xlarge", Node{}, 15, 15, 26},
		{"t4g.xlarge", Node{Image: bottlerocket, Headroom: 1}, 13, 13, 25},
		{"m5.large", Node{ExtraVolumes: 50}, 0, 0, 1},
	} {
		node := typed(t, c.name, c.node)
		hard := node.Safe()
		node.Network.ENIBound = MaxPods
		if byPods, byDriver := node.Safe().Limit, Advertised(node.Type, hard.SystemVolumes); byPods != c.byPods || hard.Limit != c.hard || byDriver != c.byDriver {
			t.Errorf("row %d, %s: got %d, %d and %d; want %d, %d and %d", i, c.name, byPods, hard.Limit, byDriver, c.byPods, c.hard, c.byDriver)
		}
	}
}

// The figures are those of aws-ebs-csi-driver#2105 and bottlerocket#4678.
func TestNoLimitExceedsWhatRealHardwareAttached(t *testing.T) {
	for name, attached := range map[string]int{
		"g4dn.xlarge": 24, "g4ad.xlarge": 24, "vt1.3xlarge": 24, "vt1.6xlarge": 22, "vt1.24xlarge": 26, "t4g.xlarge": 15,
	} {
		// One interface is the most generous setting there is.
		if limit := typed(t, name, Node{Network: Network{CNI: Overlay}}).Safe().Limit; limit > attached {
			t.Errorf("%s: %d, and hardware stopped at %d", name, limit, attached)
		}
	}
}

func TestExplanationNamesWhatShapedTheLimit(t *testing.T) {
	for _, c := range []struct {
		name string
		node Node
		want string
	}{
		{"m5d.4xlarge", Node{}, "m5d.4xlarge: 25 slots - 1 system volume - 7 further network interfaces = 17. This assumes"},
		{"m5d.4xlarge", Node{MaxPods: 50, Network: Network{ENIBound: MaxPods}}, "no subnet runs out of addresses"},
		{"t4g.xlarge", Node{}, "8 above the measured ceiling = 15"},
		{"d3.8xlarge", Node{}, "leaves no safe slot"},
		{"m7i.large", Node{Headroom: 2}, "lower headroom"},
	} {
		if got := typed(t, c.name, c.node).Explain(); !strings.Contains(got, c.want) {
			t.Errorf("%q lacks %q", got, c.want)
		}
	}
}

func TestImages(t *testing.T) {
	for name, want := range map[string]string{
		"": "AL2023_ARM_64_STANDARD", "bottlerocket": "BOTTLEROCKET_ARM_64", "al2_x86_64_gpu": "AL2_x86_64_GPU",
		"Windows2019": "WINDOWS_CORE_2019_x86_64", "Ubuntu2404": "CUSTOM",
	} {
		if image, err := ParseImage(name); err != nil || image.TypeFor(catalog.ARM64) != want {
			t.Errorf("%q is %s (%v), want %s", name, image.TypeFor(catalog.ARM64), err, want)
		}
	}
	if _, err := ParseImage("Botlerocket"); err == nil || !strings.Contains(err.Error(), "Did you mean Bottlerocket") {
		t.Errorf("a typo gives %v", err)
	}
	devices := []string{"/dev/xvda", "/dev/xvdb", "/dev/xvdc"}
	if plain, twoDisks := (Image{}).ExtraVolumes(devices), bottlerocket.ExtraVolumes(devices); plain != 2 || twoDisks != 1 {
		t.Errorf("extra volumes: %d and %d, want 2 and 1", plain, twoDisks)
	}
}
