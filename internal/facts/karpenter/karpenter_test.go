package karpenter

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

func row(t *testing.T, name string) *catalog.InstanceType {
	t.Helper()
	found, err := catalog.Embedded().Lookup(name)
	if err != nil {
		t.Fatal(err)
	}
	return &found
}

// requiring reads a requirement written as "gpu-count Gt 1".
func requiring(written string) Pool {
	words := strings.Fields(written)
	key := words[0]
	if !strings.Contains(key, "/") {
		key = prefix + key
	}
	operator := corev1.NodeSelectorOperator(words[1])
	return Pool{Requirements: []corev1.NodeSelectorRequirement{{Key: key, Operator: operator, Values: words[2:]}}}
}

func limiting(name corev1.ResourceName, quantity string) Pool {
	return Pool{Limits: Limits{name: new(resource.MustParse(quantity))}}
}

func TestLaunches(t *testing.T) {
	for about, c := range map[string]struct {
		pool           Pool
		yes, no, maybe string
		open           string
	}{
		"nothing":      {pool: Pool{}, yes: "m5.large r9g.large m5.metal", no: "mac2.metal u-9tb1.metal"},
		"a category":   {pool: requiring("category In u m"), yes: "m5d.large u-6tb1.56xlarge", no: "c5.large"},
		"a generation": {pool: requiring("generation Gte 6"), yes: "m6i.large r9g.large", no: "m5.large u-6tb1.56xlarge"},
		"a zone":       {pool: requiring("topology.kubernetes.io/zone In a"), yes: "m5.large"},
		"a tenancy":    {pool: requiring("tenancy In dedicated"), yes: "m5.large"},
		"nitro":        {pool: requiring("hypervisor In nitro"), yes: "m5.large", no: "m4.large m5.metal"},
		"flex":         {pool: requiring("capability-flex In true"), yes: "m7i-flex.large", no: "m7i.large"},
		"a maker": {
			pool: requiring("cpu-manufacturer In amd"), yes: "m6a.large", no: "m6i.large",
			maybe: "r9g.large", open: prefix + "cpu-manufacturer",
		},
		"few GPUs, which needs the label": {pool: requiring("gpu-count Lt 2"), yes: "g5.xlarge g6f.large", no: "m5.large"},
		"not this GPU, which does not":    {pool: requiring("gpu-name NotIn a10g"), yes: "m5.large", no: "g5.xlarge"},
		"no accelerator": {
			pool: requiring("accelerator-count DoesNotExist"), yes: "m5.large", no: "inf1.xlarge trn1.2xlarge",
		},
		"local disks": {pool: requiring("local-nvme Gt 100"), yes: "m5d.xlarge", no: "m5d.large m5.xlarge d2.xlarge"},
		"a label of a later release": {
			pool: requiring("colour In red"), maybe: "m5.large", open: prefix + "colour",
		},
		"a value that is not known yet": {
			pool: requiring("family In m5 " + value.UnknownText), yes: "m5.large", maybe: "c5.large", open: prefix + "family",
		},
		"a limit on processors": {pool: limiting("cpu", "8"), yes: "m5.2xlarge r9g.2xlarge", no: "m5.4xlarge r9g.4xlarge"},
		"a limit on memory":     {pool: limiting("memory", "30Gi"), yes: "m5.2xlarge", no: "m5.4xlarge"},
		"a limit on GPUs": {
			pool: limiting("nvidia.com/gpu", "1"), yes: "m5.large g5.xlarge g4ad.16xlarge", no: "g5.12xlarge",
			maybe: "r9g.large", open: "nvidia.com/gpu",
		},
		"a limit on pods":  {pool: limiting("pods", "100"), yes: "m5.large", maybe: "m5.4xlarge", open: "pods"},
		"an unknown limit": {pool: Pool{Limits: Limits{"nvidia.com/gpu": nil}}, yes: "m5.large", maybe: "g5.xlarge", open: "nvidia.com/gpu"},
		"no nodes":         {pool: limiting("nodes", "0"), no: "m5.large"},
		"an image":         {pool: Pool{Architecture: catalog.AMD64}, yes: "m5.large", no: "m6g.large"},
	} {
		t.Run(about, func(t *testing.T) {
			for want, names := range map[verdict.Verdict]string{verdict.Yes: c.yes, verdict.No: c.no, verdict.Maybe: c.maybe} {
				for _, name := range strings.Fields(names) {
					got, open := c.pool.Launches(row(t, name))
					if got != want || want == verdict.Maybe && !slices.Equal(open, []string{c.open}) {
						t.Errorf("%s: %s, left open by %q; want %s", name, got, open, want)
					}
				}
			}
		})
	}
}

func TestFurtherEFAs(t *testing.T) {
	for name, want := range map[string]int{"m5.large": 0, "c5n.18xlarge": 0, "c6in.32xlarge": 1, "p5.48xlarge": 31} {
		if got := FurtherEFAs(row(t, name)); got != want {
			t.Errorf("%s: %d, want %d", name, got, want)
		}
	}
}

func TestLabelAllocatesNothing(t *testing.T) {
	p5 := row(t, "p5.48xlarge")
	for key := range labellers {
		if allocations := testing.AllocsPerRun(10, func() { Label(p5, key) }); allocations > 0 {
			t.Errorf("%s: %v allocations", key, allocations)
		}
	}
}

var referenceRow = regexp.MustCompile(`(?m)^ \|([^|]+)\|([^|]*)\|`)

func TestLabelsAreThoseOfKarpentersReference(t *testing.T) {
	path := os.Getenv("EBSK8S_KARPENTER_REFERENCE")
	if path == "" {
		t.Skip("EBSK8S_KARPENTER_REFERENCE does not name Karpenter's instance-types.md")
	}
	text, err := os.ReadFile(path)
	sections := strings.Split(string(text), "### `")[1:]
	if err != nil || len(sections) == 0 {
		t.Fatalf("%d types, %v", len(sections), err)
	}
	for _, section := range sections {
		theirs := map[string]string{}
		for _, match := range referenceRow.FindAllStringSubmatch(section, -1) {
			theirs[match[1]] = match[2]
		}
		ours := row(t, theirs[corev1.LabelInstanceTypeStable])
		for key := range labellers {
			want, listed := theirs[key]
			got, has := Label(ours, key)
			if !strings.HasPrefix(key, "beta.") && (got != want || listed != (has == verdict.Yes)) {
				t.Errorf("%s: %s is %q (%s), want %q", ours.Name, key, got, has, want)
			}
		}
	}
}
