package value_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

type sample struct {
	value.Node
	Version string
	Size    *int `json:"minSize,omitempty"`
	Enabled bool
	Labels  map[string]string
	Items   []sample
	Raw     *value.Node
}

func decode(t *testing.T, text string) (sample, error) {
	t.Helper()
	documents, err := value.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	var got sample
	err = documents[0].Decode(&got)
	return got, err
}

func TestDecode(t *testing.T) {
	got, err := decode(t, `
version: 1.30
minSize: "010"
ENABLED: "true"
labels: {a: 1, b: no, c: }
other: [passed, over]
items:
  - minSize: 0
  - minSize:
raw: x
`)
	want := sample{
		Version: "1.30", Size: new(10), Enabled: true, Labels: map[string]string{"a": "1", "b": "no", "c": ""},
		Items: []sample{{Size: new(0)}, {}},
	}
	if err == nil && (got.Line != 2 || got.Items[1].Line != 9 || got.Raw.Line != 10 || got.Raw.Text != "x") {
		t.Errorf("the nodes are %+v", got)
	}
	if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(sample{}, "Node", "Raw")); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestDecodeNamesTheFault(t *testing.T) {
	for text, want := range map[string]string{
		"[1]":                       "line 1: this must be a map, not a list",
		"items:\n- minSize: two":    "line 2: items[0].minSize must be a whole number, not text",
		"minSize: 1.5":              "line 1: minSize must be a whole number of at most 2147483647",
		"minSize: 99999999999":      "line 1: minSize must be a whole number of at most 2147483647",
		"enabled: maybe":            "line 1: enabled must be true or false, not text",
		"labels: [a]":               "line 1: labels must be a map, not a list",
		"labels:\n  a: {b: c}":      "line 2: labels.a must be text, not a map",
		"items: a":                  "line 1: items must be a list, not text",
		"items:\n- version: 1\n-\n": "line 3: items[1] is empty",
	} {
		if _, err := decode(t, text); err == nil || err.Error() != want {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestDecodeTellsAPlaceholder(t *testing.T) {
	_, err := decode(t, "minSize: ${SIZE}")
	if !errors.Is(err, value.ErrTemplate) || !strings.HasPrefix(err.Error(), "line 1: minSize") {
		t.Errorf("got %v", err)
	}
}
