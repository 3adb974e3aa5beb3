package value_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

func parsed(t *testing.T, text string) *value.Node {
	t.Helper()
	documents, err := value.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return documents[len(documents)-1]
}

func TestAValueKnowsItsBytes(t *testing.T) {
	for _, written := range []string{
		"gp3", "two words", "größe 😀", `"a \" \\"`, `'it''s'`, `""`, "1.30", "~", "plain\n  and folded", "\"quoted\n  and folded\"",
		"|\n  a\n\n  # b", ">- # a\n  a\n  b", "[]", "{}", "[ä, [b], {c: d}, ]", "{a: , b}", "[a: b]", "[a, # ]\n  b # ]\n  ]",
	} {
		for name, around := range map[string]string{
			"plain":            "a: 1\nkey: %s\nz: 2\n",
			"last":             "a: 1\nkey: %s",
			"a BOM":            "\ufeffa: ü\nkey: %s\n",
			"a later document": "ä: [1]\n---\n# 😀\nkey: %s\n",
			"an anchor":        "b: &b [1]\nc: *b\nkey: &a %s\nz: *a\n",
		} {
			for _, newline := range []string{"\n", "\r\n"} {
				text := strings.ReplaceAll(fmt.Sprintf(around, written), "\n", newline)
				field, _ := parsed(t, text).InFile("a.yaml").Field("key")
				got, line := field.Value.Origin, 1+strings.Count(text[:strings.Index(text, "key:")], "\n")
				if text[got.Start:got.End] != strings.ReplaceAll(written, "\n", newline) ||
					got.File != "a.yaml" || got.Line != line || got.How != value.Literal {
					t.Errorf("%s: %q gives %q at %+v", name, text, text[got.Start:got.End], got)
				}
			}
		}
	}
}

func TestBytesWithinALine(t *testing.T) {
	const text = "\ufeff{\"ä😀\": [\"ö\", 17], \"b\": !!str 5, \"c\": {\"d\": true}}"
	root := parsed(t, text)
	var got []string
	for _, node := range []*value.Node{root.At("ä😀").Items[1], root.At("b"), root.At("c"), root.At("c", "d")} {
		got = append(got, text[node.Start:node.End])
	}
	if diff := cmp.Diff([]string{"17", "5", `{"d": true}`, "true"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestWhatHasNoBytesOfItsOwnHasOnlyALine(t *testing.T) {
	for text, line := range map[string]int{"a: &a 1\nkey: *a": 1, "a: &a {key: 1}\n<<: *a": 1, "a: 1\nkey:\n": 2, "{\"a\": \"\\/\",\n\"key\": 1}": 2} {
		field, _ := parsed(t, text).Field("key")
		if want := (value.Origin{Line: line, How: value.Literal}); field.Value.Origin != want {
			t.Errorf("%q: got %+v", text, field.Value.Origin)
		}
	}
}

func TestATextWithinAText(t *testing.T) {
	outer := parsed(t, "block: |\n  a: 1\n  b: 2\nquoted: \"a: 1\\nb: 2\"\n").InFile("a.yaml")
	for key, line := range map[string]int{"block": 3, "quoted": 4} {
		got := parsed(t, outer.TextAt(key)).Within(outer.At(key)).OriginAt("b")
		if want := (value.Origin{File: "a.yaml", Line: line, How: value.Literal}); got != want {
			t.Errorf("%s: got %+v", key, got)
		}
	}
}

func TestCopiesAndMergesKeepOrigins(t *testing.T) {
	base, top := parsed(t, "a:\n  b: 1\n  c: ${C}\n").InFile("base"), parsed(t, "\n\n\na: {b: 2}").InFile("top")
	merged := value.Merge(base, top).WithoutPlaceholders().With("z", value.Unknown(0))
	for key, want := range map[string]string{"b": "top:4", "c": "base:3", "absent": ":0"} {
		if got := merged.OriginAt("a", key); fmt.Sprint(got.File, ":", got.Line) != want {
			t.Errorf("%s: got %+v", key, got)
		}
	}
}
