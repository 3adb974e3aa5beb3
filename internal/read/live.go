package read

import (
	"path"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/kube"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/live"
)

// Live holds all that reaches beyond the files. Each of its functions is nil unless the user has asked for it.
type Live struct {
	// Read reads the running cluster, and returns the name of its context too.
	Read func(live.Reader) (*snapshot.Snapshot, string, error)
	// Inspect adds EC2's word to a running cluster, or a dump of one.
	Inspect func(*snapshot.Snapshot) error
	// Catalog returns the catalog with those of a cluster's types that only EC2 knows.
	Catalog func(*cluster.Cluster) (catalog.Catalog, error)
}

// running is a cluster as it runs.
type running struct {
	// source is the name of the context, or the path of the dump.
	source string
	part   cluster.Cluster
}

// readRunning takes what kubectl get has printed, and reads the running cluster.
func (s *scan) readRunning() error {
	for f := range s.untaken() {
		if !f.named && !f.hasExtension(dataExtensions...) {
			continue
		}
		// A file that cannot be opened is left to the reader of manifests, which says so.
		if text, err := s.read(f); err == nil && live.IsDump(text) {
			if err := s.readDump(f, text); err != nil {
				return err
			}
		}
	}
	if s.Live.Read == nil {
		return nil
	}
	var objects kube.Set
	snap, source, err := s.Live.Read(live.Reader{Declare: objects.AddObject})
	if err != nil {
		return err
	}
	return s.addRunning(source, snap, &objects)
}

func (s *scan) readDump(f *file, text []byte) error {
	s.progress(f.path)
	var objects kube.Set
	snap, err := live.Reader{Declare: objects.AddObject}.ReadDump(f.place(), text)
	switch {
	case err != nil && !live.HoldsNodes(text) && len(text) <= kube.MaxSize:
		return nil // it may have been edited into manifests, whose reader takes more spellings
	case err != nil:
		return s.fail(f, err)
	case len(snap.Nodes) == 0:
		// Without nodes it is no picture of a cluster, and its objects are manifests like any others.
		s.take(f)
		s.manifests.Join(&objects)
		return nil
	}
	s.take(f)
	return s.addRunning(f.place().File, snap, &objects)
}

func (s *scan) addRunning(source string, snap *snapshot.Snapshot, objects *kube.Set) error {
	parts, err := objects.Parts()
	if err == nil && s.Live.Inspect != nil {
		err = s.Live.Inspect(snap)
	}
	if err != nil {
		return err
	}
	r := running{source: source}
	for _, part := range parts {
		r.part.Add(part)
	}
	live.Complete(&r.part, snap)
	s.running = append(s.running, r)
	return nil
}

// withRunning lays each running cluster under the declared ones that it is, or else lets it stand alone.
func (s *scan) withRunning(declared []cluster.Cluster) ([]cluster.Cluster, error) {
	clusters := declared
	for i := range declared {
		if err := s.lookUpTypes(&declared[i]); err != nil {
			return nil, err
		}
	}
	for _, r := range s.running {
		if err := s.lookUpTypes(&r.part); err != nil {
			return nil, err
		}
		s.setAsideRunningTypes(&r.part)
		joined := false
		for i := range declared {
			if len(declared) == 1 && len(s.running) == 1 || r.is(&declared[i], declared) {
				clusters[i].Observe(r.part, s.Settings.Partial)
				joined = true
			}
		}
		if !joined {
			clusters = append(clusters, r.alone(len(declared), len(s.running)))
		}
	}
	return clusters, nil
}

func (s *scan) lookUpTypes(c *cluster.Cluster) (err error) {
	if s.Live.Catalog != nil {
		s.Catalog, err = s.Live.Catalog(c)
	}
	return err
}

// is tells whether the running cluster is this one of several. Among variants of one name, it goes by theirs.
func (r running) is(c *cluster.Cluster, all []cluster.Cluster) bool {
	isVariant := func(other cluster.Cluster) bool { return r.isNamed(path.Base(other.Variant)) }
	if slices.ContainsFunc(all, isVariant) {
		return isVariant(*c)
	}
	return r.isNamed(c.Name)
}

// isNamed knows a cluster's name as aws eks, eksctl and kOps put it into a context's, and as a dump's file name.
func (r running) isNamed(name string) bool {
	last := r.source[strings.LastIndexAny(r.source, `/\@`)+1:]
	return name != "" && name != "." && (last == name || strings.HasPrefix(last, name+"."))
}

func (r running) alone(declared, others int) cluster.Cluster {
	var c cluster.Cluster
	c.Observe(r.part, true)
	if declared > 0 || others > 1 {
		c.Name = r.source
	}
	if declared > 0 {
		c.AddNotRead(gap.OneCluster, gap.Nothing,
			"There is no telling which of the input's clusters %s is, so it was checked on its own.", r.source)
	}
	return c
}

// setAsideRunningTypes is for types that are newer than the catalog. A node's type cannot be a mistake.
func (s *scan) setAsideRunningTypes(c *cluster.Cluster) {
	for i := range c.Groups {
		g := &c.Groups[i]
		if lacking := s.Catalog.Lacks(g.InstanceTypes); len(lacking) > 0 {
			g.InstanceTypes = slices.DeleteFunc(g.InstanceTypes, func(name string) bool {
				return slices.Contains(lacking, name)
			})
			g.Unknown |= cluster.Types
			c.AddNotRead(gap.AWSOrType, gap.Nothing,
				"The catalog lacks %s, of group %q.", phrase.And(lacking), g.Name)
		}
	}
}
