package attach

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestVariablesAreReadAsTheCNIReadsThem(t *testing.T) {
	for _, c := range []struct {
		name, value string
		want        Network
	}{
		{"MAX_ENI", "3", Network{MaxENIs: 3}},
		{"MAX_ENI", "", Network{}},
		{"MAX_ENI", "three", Network{}},
		{"MAX_ENI", " 3", Network{}},
		{"MAX_ENI", "-1", Network{}},
		{"ENABLE_POD_ENI", "True", Network{PodENI: yes}},
		{"ENABLE_PREFIX_DELEGATION", "yes", Network{PrefixDelegation: new(false)}},
		{"ENABLE_SUBNET_DISCOVERY", "false", Network{SubnetDiscovery: new(false)}},
		{"ENABLE_SUBNET_DISCOVERY", "no", Network{SubnetDiscovery: yes}},
		{"WARM_IP_TARGET", "5", Network{}},
	} {
		t.Run(c.name+"="+c.value, func(t *testing.T) {
			var got Network
			got.SetVariable(c.name, c.value)
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}
