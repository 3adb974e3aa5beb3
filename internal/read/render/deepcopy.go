package render

import (
	"maps"
	"reflect"
	"slices"

	"github.com/mitchellh/copystructure"
	"helm.sh/helm/v4/pkg/chart/common"
)

// deepCopy does what the template function of that name does, without reflection for plain values.
// A chart that copies all its values in a loop otherwise spends seconds on it.
func deepCopy(value any) (_ any, err error) {
	switch value := value.(type) {
	case nil, string, bool, int, int64, float64:
		return value, nil
	case common.Values:
		copied, err := copyMap(value)
		return common.Values(copied), err
	case map[string]any:
		return copyMap(value)
	case []any:
		copied := slices.Clone(value)
		for i := 0; i < len(copied) && err == nil; i++ {
			copied[i], err = deepCopy(copied[i])
		}
		return copied, err
	}
	// No template can change the chart's files, which would be copied byte by byte.
	if reflect.TypeOf(value).ConvertibleTo(reflect.TypeFor[map[string][]byte]()) {
		return value, nil
	}
	return copystructure.Copy(value)
}

func copyMap(original map[string]any) (map[string]any, error) {
	copied := maps.Clone(original)
	for key, value := range original {
		var err error
		if copied[key], err = deepCopy(value); err != nil {
			return nil, err
		}
	}
	return copied, nil
}
