package value_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

func TestAnAliasWithoutAnAnchorIsPlacedAndNotQuoted(t *testing.T) {
	for text, line := range map[string]int{
		"password: *hunter2":                                        1,
		"a: 1\r\npassword: *hunter2\r\n":                            2,
		"# *hunter2\na: ' *hunter2'\nb: |\n  *hunter2\nc: *hunter2": 5,
		"a: &hunter22 1\nb: *hunter22\nc: [1, *hunter2]":            3,
		"a: 1\n---\nb:\n  - *hunter2\n":                             4,
	} {
		want := fmt.Sprintf("line %d: not valid YAML or JSON: an alias has no anchor; "+
			"put a value that begins with * in quotes", line)
		if _, err := value.Parse(text); err == nil || err.Error() != want {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

// A generated password has any signs anywhere, and is often pasted without quotes.
func TestNoErrorRepeatsAValue(t *testing.T) {
	signs := append(strings.Split("!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~ \t\n\x00", ""), "", "!!int ", "!!binary ", `"\`)
	errs := 0
	for _, layout := range []string{"minSize: %s", "enabled: %s", "items: %s", "items:\n- %s", "labels: {a: %s}", "%s"} {
		for _, before := range signs {
			for _, after := range signs {
				text := fmt.Sprintf(layout, before+"hunter2"+after)
				documents, err := value.Parse(text)
				if len(documents) > 0 {
					err = documents[0].Decode(new(sample))
				}
				if err != nil {
					errs++
				}
				if strings.Contains(fmt.Sprint(err), "hunter") {
					t.Errorf("%q: %v", text, err)
				}
			}
		}
	}
	if errs < 1000 {
		t.Errorf("only %d of the texts are refused", errs)
	}
}
