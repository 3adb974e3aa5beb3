package report

import (
	"cmp"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
)

// NewResults is NewResult for each cluster and its report. What is said of several variants of one cluster
// is said once, in a further result that names those variants, or none if it is true of all.
func NewResults(clusters []cluster.Cluster, reports []check.Report) []Result {
	s := &sharing{clusters: clusters, own: make([]check.Report, len(reports)), namesakes: map[string]int{}}
	for i := range clusters {
		s.namesakes[clusters[i].Name]++
	}
	share(s, reports, func(r *check.Report) *[]finding.Finding { return &r.Findings })
	share(s, reports, func(r *check.Report) *[]cluster.Gap { return &r.NotChecked })
	var results []Result
	for _, shared := range s.shared {
		variants := &cluster.Cluster{Name: shared.name, Variant: shared.variants}
		results = append(results, NewResult(variants, shared.Report))
	}
	for i := range clusters {
		results = append(results, NewResult(&clusters[i], s.own[i]))
	}
	for i := range results {
		results[i].hasSiblings = s.namesakes[results[i].Cluster.Name] > 1
	}
	return results
}

type sharing struct {
	clusters []cluster.Cluster
	own      []check.Report
	shared   []*sharedReport
	// namesakes counts the clusters of each name.
	namesakes map[string]int
}

type sharedReport struct {
	name, variants string
	check.Report
}

// share sorts one list of the reports into what each variant has alone, and what it has with others.
func share[T comparable](s *sharing, reports []check.Report, list func(*check.Report) *[]T) {
	type said struct {
		cluster string
		item    T
	}
	holders := map[said][]int{}
	for i := range reports {
		for _, item := range *list(&reports[i]) {
			key := said{s.clusters[i].Name, item}
			if among := holders[key]; s.clusters[i].Variant != "" && (among == nil || among[len(among)-1] != i) {
				holders[key] = append(among, i)
			}
		}
	}
	for i := range reports {
		for _, item := range *list(&reports[i]) {
			target := &s.own[i]
			if among := holders[said{s.clusters[i].Name, item}]; len(among) > 1 && among[0] == i {
				target = s.reportOf(among)
			} else if len(among) > 1 && s.clusters[i].Variant != "" {
				continue
			}
			*list(target) = append(*list(target), item)
		}
	}
}

// reportOf returns the report of what these variants of one cluster share.
func (s *sharing) reportOf(among []int) *check.Report {
	name := s.clusters[among[0]].Name
	wanted := &sharedReport{name: name}
	if len(among) < s.namesakes[name] {
		variants := make([]string, len(among))
		for i, at := range among {
			variants[i] = s.clusters[at].Variant
		}
		wanted.variants = phrase.And(variants)
	}
	isWanted := func(r *sharedReport) bool { return r.name == name && r.variants == wanted.variants }
	if at := slices.IndexFunc(s.shared, isWanted); at >= 0 {
		return &s.shared[at].Report
	}
	s.shared = append(s.shared, wanted)
	return &wanted.Report
}

// title names a result's cluster, and its variant where there are others. It is "" where it has neither.
func (r Result) title() string {
	switch c := r.Cluster; {
	case c.Name == "" && c.Variant == "":
		return ""
	case c.Name == "":
		return "Objects of " + c.Variant
	case c.Variant == "" || c.Variant == c.Name || !r.hasSiblings:
		return "Cluster " + c.Name
	default:
		return "Cluster " + c.Name + ", with " + c.Variant
	}
}

// shortTitle is title for a list of several.
func (r Result) shortTitle() string {
	c := r.Cluster
	if c.Name == "" || c.Variant == "" || c.Variant == c.Name || !r.hasSiblings {
		return cmp.Or(c.Name, c.Variant)
	}
	return c.Name + " with " + c.Variant
}
