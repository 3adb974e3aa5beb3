package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
)

func choose[S ~string](text string, choices []S) (S, error) {
	if !slices.Contains(choices, S(text)) {
		return "", errors.New("it must be " + phrase.Or(choices))
	}
	return S(text), nil
}

func parseCount(text string, least int) (int, error) {
	count, err := strconv.ParseInt(text, 10, 32)
	if err != nil || int(count) < least {
		return 0, fmt.Errorf("it must be a whole number, %d or more", least)
	}
	return int(count), nil
}

// TypeUsage is the help for a flag that ParseInstanceType reads.
const TypeUsage = "add or correct a type, as `NAME,KEY=VALUE,...` " +
	"with attachment_kind, slots, max_enis, ipv4_per_eni, architecture (repeatable)"

// ParseInstanceType reads a row of the catalog, or some of its figures.
func ParseInstanceType(text string) (catalog.InstanceType, error) {
	fields := strings.Split(text, ",")
	row := catalog.InstanceType{Name: strings.TrimPrefix(fields[0], "name=")}
	if len(fields) == 1 {
		return row, errors.New("it describes a type, as in m9i.large,attachment_kind=dedicated,slots=32")
	}
	counts := map[string]*int{"slots": &row.Slots, "max_enis": &row.MaxENIs, "ipv4_per_eni": &row.IPv4PerENI}
	for _, field := range fields[1:] {
		var err error
		switch key, value, _ := strings.Cut(strings.TrimSpace(field), "="); {
		case counts[key] != nil:
			*counts[key], err = parseCount(value, 1)
		case key == "attachment_kind":
			row.Kind, err = choose(value, catalog.Kinds)
		case key == "architecture":
			value, err = choose(value, slices.Sorted(maps.Keys(catalog.Architectures)))
			row.Architecture = catalog.Architectures[value]
		default:
			err = errors.New("the key must be attachment_kind, slots, max_enis, ipv4_per_eni or architecture")
		}
		if err != nil {
			return row, fmt.Errorf("%s: %w", field, err)
		}
	}
	return row, nil
}
