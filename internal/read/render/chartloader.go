package render

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/ignore"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/files"
)

// The annotations of an empty chart that stands in for a dependency.
const (
	standsInFor        = "ebsk8s/chart"
	standsInVersion    = "ebsk8s/version"
	standsInRepository = "ebsk8s/repository"
)

// deepest bounds folders within a chart, and charts within charts, either of which may form a cycle.
const deepest = 20

var errCycle = fmt.Errorf("its folders or dependencies nest more than %d deep", deepest)

// chartLoader loads charts as Helm does, but follows no link out of the checked folders.
type chartLoader struct {
	within   files.Set
	leaveOut []string
	fetched  map[Requirement][]byte
	// dirs holds the folder of each dependency that lies elsewhere, by the name under which it is rendered.
	dirs map[string]string
	size int
}

func (l *chartLoader) load(dir string, depth int) (*chart.Chart, error) {
	rules := ignore.Empty()
	if text, err := l.within.ReadFile(filepath.Join(dir, ignore.HelmIgnore), sizeLimit); err == nil {
		if rules, err = ignore.Parse(bytes.NewReader(text)); err != nil {
			return nil, fmt.Errorf("%s has a pattern that Helm rejects", filepath.Join(dir, ignore.HelmIgnore))
		}
	}
	rules.AddDefaults()
	files, err := l.files(dir, "", rules, depth)
	if err != nil {
		return nil, err
	}
	loaded, err := loader.LoadFiles(files)
	if err != nil {
		return nil, loadFault(err, dir, files)
	}
	return loaded, l.complete(loaded, dir, depth)
}

// unpack loads a chart that has been fetched. It has no folder, and so takes nothing from one.
func (l *chartLoader) unpack(packed []byte, depth int) (*chart.Chart, error) {
	if depth > deepest {
		return nil, errCycle
	}
	loaded, err := loader.LoadArchive(bytes.NewReader(packed))
	if err != nil {
		return nil, errors.New("Helm cannot load what was fetched")
	}
	return loaded, l.complete(loaded, "", depth)
}

func (l *chartLoader) files(dir, inner string, rules *ignore.Rules, depth int) ([]*archive.BufferedFile, error) {
	if depth > deepest {
		return nil, errCycle
	}
	entries, err := l.within.ReadDir(filepath.Join(dir, inner))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", inner, err)
	}
	var files []*archive.BufferedFile
	for _, entry := range entries {
		name := path.Join(inner, entry.Name())
		info, err := l.within.Stat(filepath.Join(dir, name))
		var found []*archive.BufferedFile
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", name, err)
		case rules.Ignore(name, info) || info.IsDir() && strings.HasPrefix(entry.Name(), "."):
		case info.IsDir():
			found, err = l.files(dir, name, rules, depth+1)
		default:
			found, err = l.file(dir, name)
		}
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	return files, nil
}

func (l *chartLoader) file(dir, name string) ([]*archive.BufferedFile, error) {
	data, err := l.within.ReadFile(filepath.Join(dir, name), sizeLimit)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if l.size += len(data); l.size > sizeLimit {
		return nil, &files.TooLargeError{Limit: sizeLimit}
	}
	return []*archive.BufferedFile{{Name: name, Data: data}}, nil
}

// complete gives a chart each dependency that it lacks: as helm dependency build would, or else empty.
func (l *chartLoader) complete(parent *chart.Chart, dir string, depth int) error {
	var kept []*chart.Chart
	versions := map[string]string{}
	for _, child := range parent.Dependencies() {
		if slices.Contains(l.leaveOut, child.Name()) {
			versions[child.Name()] = child.Metadata.Version
			continue
		}
		kept = append(kept, child)
		inner := ""
		if dir != "" {
			inner = filepath.Join(dir, "charts", child.Name())
		}
		if err := l.complete(child, inner, depth+1); err != nil {
			return err
		}
	}
	present := slices.Clone(kept)
	for _, wanted := range parent.Metadata.Dependencies {
		if slices.ContainsFunc(present, func(child *chart.Chart) bool { return child.Name() == wanted.Name }) {
			continue
		}
		required := Requirement{wanted.Repository, wanted.Name, cmp.Or(versions[wanted.Name], lockedVersion(parent, wanted), wanted.Version)}
		child, err := l.dependency(wanted, required, dir, depth)
		if err != nil {
			return err
		}
		if child == nil {
			// Helm tells two of one name apart by their versions.
			child = standIn(required, len(kept))
		}
		// One chart may serve under several aliases.
		wanted.Version = child.Metadata.Version
		if !slices.ContainsFunc(kept, func(other *chart.Chart) bool {
			return other.Name() == wanted.Name && other.Metadata.Version == wanted.Version
		}) {
			kept = append(kept, child)
		}
	}
	// A subchart need not be declared.
	for name, version := range versions {
		if !slices.ContainsFunc(kept, func(child *chart.Chart) bool { return child.Name() == name }) {
			kept = append(kept, standIn(Requirement{Chart: name, Version: version}, 0))
		}
	}
	parent.SetDependencies(kept...)
	return nil
}

// dependency returns a dependency that has been fetched or lies in another of the checked folders, or nil.
func (l *chartLoader) dependency(wanted *chart.Dependency, required Requirement, dir string, depth int) (*chart.Chart, error) {
	if packed := l.fetched[required]; packed != nil {
		return l.unpack(packed, depth+1)
	}
	relative, isLocal := strings.CutPrefix(wanted.Repository, "file://")
	if !isLocal || dir == "" {
		return nil, nil
	}
	folder, err := l.within.Resolve(filepath.Join(dir, relative))
	if errors.Is(err, files.ErrOutside) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", wanted.Repository, err)
	}
	l.dirs[cmp.Or(wanted.Alias, wanted.Name)] = folder
	return l.load(folder, depth+1)
}

// lockedVersion passes over a lock that is out of date.
func lockedVersion(parent *chart.Chart, wanted *chart.Dependency) string {
	if parent.Lock != nil {
		for _, locked := range parent.Lock.Dependencies {
			if locked.Name == wanted.Name && chartutil.IsCompatibleRange(cmp.Or(wanted.Version, "*"), locked.Version) {
				return locked.Version
			}
		}
	}
	return ""
}

// standIn returns an empty chart, so that Helm itself settles the dependency's condition, tags and alias.
func standIn(required Requirement, number int) *chart.Chart {
	return &chart.Chart{Metadata: &chart.Metadata{
		APIVersion: chart.APIVersionV2, Name: required.Chart, Version: fmt.Sprintf("0.0.%d", number),
		Annotations: map[string]string{
			standsInFor: required.Chart, standsInVersion: required.Version, standsInRepository: required.Repository,
		},
	}}
}
