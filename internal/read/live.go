package read

import (
	"runtime"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/files"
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

// readRunning takes what kubectl get has printed, and reads the running cluster.
func (s *scan) readRunning() error {
	for f := range s.Untaken() {
		if !f.IsNamed && !f.HasExtension(dataExtensions...) {
			continue
		}
		// A file that cannot be opened is left to the reader of manifests, which says so.
		if text, err := s.Text(f); err == nil && live.IsDump(text) {
			if err := s.readDump(f, text); err != nil {
				return err
			}
		}
	}
	if s.Live.Read == nil {
		return nil
	}
	var objects kube.Set
	snap, source, err := s.Live.Read(live.Reader{Declare: objects.AddObject, LeavesPods: s.LeavesPods})
	if err != nil {
		return err
	}
	return s.addRunning(source, snap, &objects)
}

func (s *scan) readDump(f *files.File, text []byte) error {
	s.progress(f.Path)
	var objects kube.Set
	snap, err := live.Reader{Declare: objects.AddObject, LeavesPods: s.LeavesPods && live.HoldsNodes(text)}.ReadDump(f.Place(), text)
	switch {
	case err != nil && !live.HoldsNodes(text) && len(text) <= kube.MaxSize:
		return nil // it may have been edited into manifests, whose reader takes more spellings
	case err != nil:
		return s.Fail(f, err)
	case len(snap.Nodes) == 0:
		// Without nodes it is no picture of a cluster, and its objects are manifests like any others.
		s.Take(f)
		s.manifests.Join(&objects)
		return nil
	}
	s.Take(f)
	if len(text) > 1<<20 {
		runtime.GC() // else the heap grows to twice the text, which is garbage from here on
	}
	return s.addRunning(f.Place().File, snap, &objects)
}

func (s *scan) addRunning(source string, snap *snapshot.Snapshot, objects *kube.Set) error {
	parts, err := objects.Parts()
	if err == nil && s.Live.Inspect != nil {
		err = s.Live.Inspect(snap)
	}
	if err != nil {
		return err
	}
	r := cluster.Running{Source: source}
	for _, part := range parts {
		r.Part.Add(part)
	}
	live.Complete(&r.Part, snap)
	if s.found.Snapshots == nil {
		s.found.Snapshots = map[string]*snapshot.Snapshot{}
	}
	s.found.Running, s.found.Snapshots[source] = append(s.found.Running, r), snap
	return nil
}
