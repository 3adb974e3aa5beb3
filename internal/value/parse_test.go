package value_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

func asJSON(t *testing.T, text string) string {
	t.Helper()
	documents, err := value.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, document := range documents {
		line, err := json.Marshal(document.Plain())
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, string(line))
	}
	return strings.Join(lines, " ")
}

func TestParse(t *testing.T) {
	for name, test := range map[string]struct{ text, want string }{
		"nothing":           {"# a comment\n", ``},
		"empty documents":   {"---\n---\na: 1\n---\n# none\n---\nb: 2\n...\n", `{"a":1} {"b":2}`},
		"BOM and CRLF":      {"\ufeffa: 1\r\nb: |\r\n  x\r\n", `{"a":1,"b":"x\n"}`},
		"YAML 1.1 booleans": {`[yes, Off, "yes", true]`, `[true,false,"yes",true]`},
		"numbers":           {`[0x10, 1_000, 2.0, 1.5, 1e3, "7", .inf]`, `[16,1000,2,1.5,1000,"7",".inf"]`},
		"nulls":             {"a:\nb: ~\nc: 'null'", `{"a":null,"b":null,"c":"null"}`},
		"own keys win over merged ones, and earlier over later": {
			"a: &a {p: 1, q: 1}\nb: &b {q: 2, r: 2}\nc: {<<: [*a, *b], p: 3}",
			`{"a":{"p":1,"q":1},"b":{"q":2,"r":2},"c":{"p":3,"q":1,"r":2}}`,
		},
		"JSON with tabs":      {"{\n\t\"a\": [\n\t\t1\n\t]\n}", `{"a":[1]}`},
		"JSON's own escapes":  {`{"a": "x\/y \ud83d\ude00 \\/ \\ud83d"}`, `{"a":"x/y 😀 \\/ \\ud83d"}`},
		"JSON's raw controls": {"[\"a\x7f\u0085b\"]", "[\"a\x7f\u0085b\"]"},
		"backslashes of YAML": {`a: x\/y`, `{"a":"x\\/y"}`},
	} {
		t.Run(name, func(t *testing.T) {
			if got := asJSON(t, test.text); got != test.want {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}

func aliasBomb(leaf string, levels int) string {
	text := "a0: &a0 " + leaf + "\n"
	for i := 1; i <= levels; i++ {
		text += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	return text
}

func TestParseRefuses(t *testing.T) {
	for name, test := range map[string]struct {
		text, want string
		template   bool
	}{
		"cut JSON":            {text: `{"a": [1,`, want: "line 1: not valid YAML or JSON"},
		"a later document":    {text: "a: 1\n---\nb: 1\n c: 2\n", want: "line 4: not valid"},
		"a repeated key":      {text: "kind: A\nb: 1\nkind: B\n", want: `line 3: key "kind" is already set on line 1`},
		"a merged scalar":     {text: "a: {<<: 1}", want: "can only merge maps"},
		"many aliases":        {text: aliasBomb("x", 12), want: "aliases expand to more than 200000 values"},
		"long aliases":        {text: aliasBomb(strings.Repeat("x", 1<<16), 4), want: "aliases expand to more than 32 MiB"},
		"an alias in itself":  {text: "a: &a [*a]", want: "nested more than"},
		"deep nesting":        {text: strings.Repeat("[", 500) + strings.Repeat("]", 500), want: "nested more than"},
		"endless list":        {text: "a: [" + strings.Repeat("1,", 3_000_000) + "]", want: "split the file"},
		"Helm that is YAML":   {text: "a: 1\nname: {{ .Name }}\n", want: "line 2", template: true},
		"Helm that is not":    {text: "{{- if .A }}\na: 1\n{{- end }}\n", want: "not valid", template: true},
		"Terraform's":         {text: "a:\n%{ for b in c }\n- ${b}\n%{ endfor }\n", want: "not valid", template: true},
		"Jsonnet":             {text: "local a = 1;\n{b: a}\n", want: "not valid", template: true},
		"bytes that are none": {text: "a: \xff\x00", want: "not valid"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := value.Parse(test.text)
			if err == nil || !strings.Contains(err.Error(), test.want) || errors.Is(err, value.ErrTemplate) != test.template {
				t.Errorf("got %v, want %q (a template: %t)", err, test.want, test.template)
			}
		})
	}
}

func TestFieldsKeepLinesAndSpelling(t *testing.T) {
	documents, err := value.Parse("a: 1\n---\nouter:\n  version: 1.30\n  block: |\n    x\n")
	if err != nil {
		t.Fatal(err)
	}
	root := documents[1]
	if got := root.TextAt("outer", "version"); got != "1.30" {
		t.Errorf("version = %q", got)
	}
	if block, _ := root.Field("outer", "block"); block.Line != 5 || !block.Value.IsBlock {
		t.Errorf("block is on line %d, literal: %t", block.Line, block.Value.IsBlock)
	}
	if _, ok := root.Field("outer", "version", "deeper"); ok {
		t.Error("found a field within a scalar")
	}
}

// FuzzParse demands a placed error, or documents that mean the same when written as JSON and read again.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"a: &a {b: [1, 2.5, yes]}\nc: {<<: *a}\n---\n- |\n  x\n", `{"a": "\ud83d\ude00\/"}`, "a: {{ b }}", "? [a]\n: !!int x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		documents, err := value.Parse(text)
		if _, placed := errors.AsType[*value.Error](err); err != nil && !placed {
			t.Fatalf("an error without a line: %v", err)
		}
		for _, document := range documents {
			var target sample
			if err := document.Decode(&target); err != nil && !strings.HasPrefix(err.Error(), "line ") {
				t.Fatalf("an error without a line: %v", err)
			}
			written, err := json.Marshal(document.Plain())
			if err != nil {
				t.Fatal(err)
			}
			// YAML bounds the length of a key, which JSON does not.
			if len(written) < 1000 && asJSON(t, string(written)) != string(written) {
				t.Fatalf("%s reads back as %s", written, asJSON(t, string(written)))
			}
		}
	})
}
