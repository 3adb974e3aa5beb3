// Package kube reads manifests into the cluster model. It hands those of eksctl and kOps to their own readers.
package kube

import (
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/eksctl"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/kops"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// MaxSize is the most bytes that one text of manifests may have.
const MaxSize = 32 << 20

// Set gathers manifests, which may refer to each other across texts. The zero value is empty.
type Set struct {
	eksctl      []eksctl.Config
	kops        kops.Set
	nodePools   []nodePool
	nodeClasses []nodeClass
	ownerships  []ownership
	driver      driverObjects
	deferred    []Deferred
	// rest holds the objects that do not say which cluster they belong to.
	rest cluster.Cluster
}

// Add takes in the documents of one text, and passes over kinds that no rule needs. On an error it takes in none.
func (s *Set) Add(place cluster.Place, text string) error {
	in := intake{place: place}
	for document, err := range documents(text) {
		if err == nil {
			err = in.document(place.Holding(document))
		}
		if err != nil {
			return place.Fault(err)
		}
	}
	s.Join(&in.found)
	return nil
}

// AddObject is Add for one document. An object with unknown values is read as far as it is known, or listed in a gap.
func (s *Set) AddObject(place cluster.Place, document *value.Node) error {
	in := intake{place: place}
	if err := in.document(document); err != nil {
		return place.Fault(err)
	}
	s.Join(&in.found)
	return nil
}

// Salvage takes in the objects of a text that can be read, and lists the others in gaps. Placeholders are unknown.
func (s *Set) Salvage(place cluster.Place, text string) {
	in := intake{place: place, salvages: true}
	for document, err := range documents(text) {
		if err == nil {
			err = in.document(place.Holding(document))
		}
		if err != nil {
			in.found.SkipText(place, text, err)
		}
	}
	s.Join(&in.found)
}

// SalvageObject is Salvage for one document.
func (s *Set) SalvageObject(place cluster.Place, document *value.Node) {
	in := intake{place: place, salvages: true}
	if err := in.document(document); err != nil {
		in.found.skip(place, err, gap.InDoubt)
	}
	s.Join(&in.found)
}

// AddPart takes in what another reader found, for the cluster that the set's objects belong to.
func (s *Set) AddPart(part cluster.Cluster) { s.rest.Add(part) }

func documents(text string) iter.Seq2[*value.Node, error] {
	if len(text) > MaxSize {
		return func(yield func(*value.Node, error) bool) {
			yield(nil, fmt.Errorf("manifests may have at most %d MiB", MaxSize>>20))
		}
	}
	// This is how helm template introduces each object.
	if strings.Contains(text, "---\n# Source: ") || strings.Contains(text, "---\r\n# Source: ") {
		return value.Rendered(text)
	}
	return value.Documents(text)
}

// Join takes in all that another set holds.
func (s *Set) Join(other *Set) {
	s.eksctl = append(s.eksctl, other.eksctl...)
	s.kops.Join(other.kops)
	s.nodePools = append(s.nodePools, other.nodePools...)
	s.nodeClasses = append(s.nodeClasses, other.nodeClasses...)
	s.ownerships = append(s.ownerships, other.ownerships...)
	s.driver.join(other.driver)
	s.deferred = append(s.deferred, other.deferred...)
	s.rest.Add(other.rest)
}

// Parts returns, for assemble.Join, a named part for each eksctl or kOps cluster and a nameless one for the rest.
func (s *Set) Parts() ([]cluster.Cluster, error) {
	var rest cluster.Cluster
	rest.Add(s.rest)
	rest.Workloads = withoutOwned(rest.Workloads, s.ownerships)
	s.driver.addTo(&rest)
	s.noteDeferred(&rest)
	classes := map[string][]nodeClass{}
	for _, class := range s.nodeClasses {
		classes[class.name] = append(classes[class.name], class)
	}
	for _, pool := range s.nodePools {
		rest.Groups = append(rest.Groups, pool.with(classes[pool.className]))
	}

	var parts []cluster.Cluster
	hasPool := slices.ContainsFunc(rest.Groups, func(g cluster.Group) bool { return g.Manager == cluster.Karpenter })
	for _, config := range s.eksctl {
		parts = append(parts, config.Part(hasPool))
	}
	ofKops, err := s.kops.Parts(&rest, hasPool)
	if err != nil {
		return nil, err
	}
	parts = append(parts, ofKops...)
	// Without any object, it may still hold a version or the network's settings.
	if !reflect.ValueOf(rest).IsZero() {
		parts = append(parts, rest)
	}
	return parts, nil
}
