package nodepool

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

func soundPool() Pool {
	return Pool{Nodes: Nodes{Name: "db", ManagedBy: cluster.EKS, InstanceTypes: []string{"m5.large"}, Zones: []string{"us-east-1a", "us-east-1b"}}}
}

func numbered(count int) map[string]string {
	pairs := map[string]string{}
	for i := range count {
		pairs[fmt.Sprint("k", i)] = "v"
	}
	return pairs
}

func withTaints(count int) func(*Pool) {
	return func(p *Pool) {
		for key := range numbered(count) {
			p.Taints = append(p.Taints, corev1.Taint{Key: key, Effect: corev1.TaintEffectNoSchedule})
		}
	}
}

func TestValidate(t *testing.T) {
	label := func(key, value string) func(*Pool) {
		return func(p *Pool) { p.Labels = map[string]string{key: value} }
	}
	longKey := strings.Repeat("a", 30) + "/" + strings.Repeat("b", 52)
	for i, c := range []struct {
		change func(*Pool)
		// want is "argument: part of the message", or empty for a sound pool.
		want string
	}{
		{func(*Pool) {}, ""},
		{func(p *Pool) { p.Name = "db main" }, "name: not a valid name"},
		{func(p *Pool) { p.Name = strings.Repeat("a", 52) }, ""},
		{func(p *Pool) { p.Name = strings.Repeat("a", 53) }, "name: has 64 characters"},
		{func(p *Pool) { p.Name, p.ManagedBy = "DB_main", cluster.Kops }, "name: lower-case"},
		{func(p *Pool) { p.Zones = []string{"us-west-2-lax-1a", "us-west-2a", "us-west-2-wl1-las-wlz-1"} }, ""},
		{func(p *Pool) { p.Zones = []string{"usw2-lax1-az1"} }, "zones: zone id"},
		{func(p *Pool) { p.Zones = []string{"us-east-1"} }, "zones: not the name of a zone"},
		{func(p *Pool) { p.Zones = []string{"us-east-1a", "us-east-1a"} }, "zones: twice"},
		{func(p *Pool) { p.Zones = []string{"us-east-1a", "us-gov-west-1a"} }, "zones: one region"},
		{func(p *Pool) { p.Subnets = map[string][]string{"us-east-1a": {"s"}, "us-east-1b": {"s"}} }, "subnets_by_zone: in one zone"},
		{func(p *Pool) { p.GroupNames = map[string]string{"us-east-1c": "old"} }, "group_names: no zone"},
		{func(p *Pool) { p.GroupNames = map[string]string{"us-east-1a": "db-us-east-1b"} }, "group_names: both be named"},
		{func(p *Pool) { p.InstanceTypes = catalog.Embedded().Names()[:20] }, ""},
		{func(p *Pool) { p.InstanceTypes = catalog.Embedded().Names()[:21] }, "instance_types: at most 20"},
		{func(p *Pool) { p.InstanceTypes, p.ManagedBy = catalog.Embedded().Names(), cluster.Karpenter }, ""},
		{func(p *Pool) { p.MinSize, p.DesiredSize = new(2), new(1) }, "min_size: greater than desired_size"},
		{func(p *Pool) { p.MaxSize = new(0) }, "max_size: at least 1"},
		{label("node-role.kubernetes.io/db", "true"), "labels: reserved prefix"},
		{label("k8s.io/x", "y"), "labels: reserved prefix"},
		{label("node.kubernetes.io/lifecycle", "spot"), ""},
		{label("notk8s.io/x", "y"), ""},
		{func(p *Pool) { label("kubernetes.io/role", "db")(p); p.ManagedBy = cluster.Karpenter }, ""},
		{func(p *Pool) { label("kubernetes.io/hostname", "a")(p); p.ManagedBy = cluster.Karpenter }, "labels: reserved prefix"},
		{label("pool", ""), "labels: no empty label value"},
		{label("pool", "a b"), "labels: not a valid label value"},
		{func(p *Pool) { label(longKey, "v")(p); p.ManagedBy = cluster.Self }, "labels: would have 129 characters"},
		{func(p *Pool) { p.Labels = numbered(43) }, ""},
		{func(p *Pool) { p.Labels = numbered(44) }, "labels: at most 50 tags"},
		{withTaints(51), "taint: at most 50 taints"},
		{func(p *Pool) { withTaints(1)(p); withTaints(1)(p) }, "taint: twice"},
		{func(p *Pool) { p.Tags = numbered(50) }, ""},
		{func(p *Pool) { p.Tags = numbered(51) }, "tags: at most 50 tags"},
		{func(p *Pool) { p.Tags = map[string]string{strings.Repeat("é", 128): "v"} }, ""},
		{func(p *Pool) { p.Tags = map[string]string{strings.Repeat("k", 129): "v"} }, "tags: has 129"},
		{func(p *Pool) { p.Tags = map[string]string{"aws:team": "v"} }, "tags: reserves"},
	} {
		pool := soundPool()
		c.change(&pool)
		faults := pool.Validate()
		argument, message, _ := strings.Cut(c.want, ": ")
		if c.want == "" && len(faults) > 0 ||
			c.want != "" && (len(faults) == 0 || !strings.HasPrefix(faults[0].Place.String(), argument) || !strings.Contains(faults[0].Cause(), message)) {
			t.Errorf("case %d: got %+v, want %q", i, faults, c.want)
		}
	}
}

func TestSpecKeepsAllButSubnetsAndTags(t *testing.T) {
	pool := soundPool()
	withTaints(1)(&pool)
	pool.Labels, pool.StartupTaint, pool.HopLimit = numbered(2), true, 2
	pool = pool.Resolved(catalog.Embedded())
	want := pool
	pool.Subnets, pool.Tags = map[string][]string{"us-east-1a": {"subnet-0123456789abcdef0"}}, numbered(1)
	if got, err := ParseSpec(pool.Spec()); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
	if _, err := ParseSpec(`{"format":2}`); err == nil || !strings.Contains(err.Error(), "newer release") {
		t.Errorf("a later format gives %v", err)
	}
}
