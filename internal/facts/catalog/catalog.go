// Package catalog holds the facts about EC2 instance types that attach limits follow from.
package catalog

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
)

//go:embed instance-types.csv
var embeddedCSV []byte

// Catalog is an immutable set of instance types.
type Catalog struct {
	// Updated is the day, as YYYY-MM-DD, of the rows' source: a type that appeared later is missing.
	Updated string
	rows    map[string]InstanceType
}

// Embedded returns the catalog that ships with the program.
var Embedded = sync.OnceValue(func() Catalog {
	c, err := Read(bytes.NewReader(embeddedCSV))
	if err != nil {
		panic(fmt.Sprintf("the embedded catalog is damaged: %v", err))
	}
	return c
})

// UnknownTypeError reports a name or a glob that the catalog has no row for.
type UnknownTypeError struct {
	Name    string
	catalog Catalog
}

func (e *UnknownTypeError) Error() string {
	if IsGlob(e.Name) {
		return fmt.Sprintf("No instance type in the catalog of %s matches %q.", e.catalog.Updated, e.Name)
	}
	return fmt.Sprintf("Instance type %q is not in the catalog of %s.%s",
		e.Name, e.catalog.Updated, phrase.DidYouMean(e.Name, e.catalog.Names()))
}

// Lookup returns the row for a name as people type it.
func (c Catalog) Lookup(name string) (InstanceType, error) {
	row, ok := c.rows[Normalize(name)]
	if !ok {
		return InstanceType{}, &UnknownTypeError{Name: Normalize(name), catalog: c}
	}
	return row, nil
}

// Names returns every type's name, sorted.
func (c Catalog) Names() []string {
	return slices.Sorted(maps.Keys(c.rows))
}

// All returns every row, sorted by name.
func (c Catalog) All() []InstanceType {
	return slices.SortedFunc(maps.Values(c.rows), func(a, b InstanceType) int { return cmp.Compare(a.Name, b.Name) })
}

// IsGlob tells a pattern such as m7i.* from a name.
func IsGlob(pattern string) bool {
	return strings.ContainsAny(pattern, "*?[")
}

// Match returns the rows, sorted, for a name or a glob. To match nothing is an error.
func (c Catalog) Match(pattern string) ([]InstanceType, error) {
	pattern = Normalize(pattern)
	if _, err := path.Match(pattern, ""); err != nil {
		return nil, fmt.Errorf("the value is not a valid glob: %w", err)
	}
	if !IsGlob(pattern) {
		row, err := c.Lookup(pattern)
		if err != nil {
			return nil, err
		}
		return []InstanceType{row}, nil
	}
	rows := slices.DeleteFunc(c.All(), func(row InstanceType) bool {
		matches, _ := path.Match(pattern, row.Name)
		return !matches
	})
	if len(rows) == 0 {
		return nil, &UnknownTypeError{Name: pattern, catalog: c}
	}
	return rows, nil
}

var typeName = regexp.MustCompile(`^[a-z][a-z0-9-]{0,29}\.[a-z0-9-]{0,29}[a-z0-9]$`)

// Lacks returns, sorted, the well-formed names among these that have no row.
func (c Catalog) Lacks(names []string) []string {
	var missing []string
	for _, name := range names {
		name = Normalize(name)
		if _, ok := c.rows[name]; !ok && typeName.MatchString(name) {
			missing = append(missing, name)
		}
	}
	slices.Sort(missing)
	return slices.Compact(missing)
}

// With returns a catalog in which the given rows add types or correct them.
// A correction keeps the figures that it leaves at zero.
func (c Catalog) With(rows ...InstanceType) (Catalog, error) {
	if len(rows) == 0 {
		return c, nil
	}
	next := Catalog{Updated: c.Updated, rows: maps.Clone(c.rows)}
	for _, row := range rows {
		name := Normalize(row.Name)
		old := next.rows[name]
		row = InstanceType{
			Name:         name,
			Kind:         cmp.Or(row.Kind, old.Kind),
			Slots:        cmp.Or(row.Slots, old.Slots),
			MaxENIs:      cmp.Or(row.MaxENIs, old.MaxENIs),
			IPv4PerENI:   cmp.Or(row.IPv4PerENI, old.IPv4PerENI),
			NetworkCards: cmp.Or(row.NetworkCards, old.NetworkCards),
			Architecture: cmp.Or(row.Architecture, old.Architecture),
			VCPUs:        cmp.Or(row.VCPUs, old.VCPUs),
			MemoryMiB:    cmp.Or(row.MemoryMiB, old.MemoryMiB),
			Hardware:     row.Hardware.over(old.Hardware),
		}
		if err := row.validate(); err != nil {
			return Catalog{}, err
		}
		next.rows[name] = row
	}
	return next, nil
}

// over keeps the network bandwidth of the old description, which a lookup in EC2 does not give.
func (h *Hardware) over(old *Hardware) *Hardware {
	if h == nil || old == nil {
		return cmp.Or(h, old)
	}
	merged := *h
	merged.NetworkMbps = cmp.Or(h.NetworkMbps, old.NetworkMbps)
	return &merged
}

func (t InstanceType) validate() error {
	switch {
	case !typeName.MatchString(t.Name):
		return errors.New("the value is not an instance type's name, which has the form family.size")
	case !slices.Contains(Kinds, t.Kind):
		return fmt.Errorf("%s needs an attachment_kind: %s", t.Name, phrase.Or(Kinds))
	case t.Slots < 1:
		return fmt.Errorf("%s needs slots, its EbsInfo.MaximumEbsAttachments in EC2", t.Name)
	case t.Kind == Shared && (t.MaxENIs < 1 || t.IPv4PerENI < 1):
		return fmt.Errorf("%s shares its slots with network interfaces, so it needs max_enis and ipv4_per_eni", t.Name)
	}
	return nil
}
