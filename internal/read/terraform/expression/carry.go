package expression

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// carrier gives a function's result, which is known, the traces of what it has from its arguments.
type carrier func(e *Evaluator, arguments []Traced, result cty.Value) trace

// carriers lacks the functions whose results are computed.
var carriers = map[string]carrier{
	"tobool": first, "tolist": first, "tomap": first, "tonumber": first, "toset": first, "tostring": first,
	"nonsensitive": first, "coalesce": chosen, "coalescelist": chosen, "merge": merged, "lookup": lookedUp,

	"compact": joined, "concat": joined, "distinct": joined, "setunion": joined, "sort": joined,
	"flatten": func(_ *Evaluator, arguments []Traced, _ cty.Value) trace { return listOf(flat(nil, arguments[0])) },
	"one":     func(_ *Evaluator, arguments []Traced, _ cty.Value) trace { return nth(arguments[0], 0) },
	"element": func(e *Evaluator, arguments []Traced, _ cty.Value) trace {
		index, _ := e.Number(arguments[1].Value)
		return nth(arguments[0], index)
	},
	"slice": func(e *Evaluator, arguments []Traced, _ cty.Value) trace {
		start, _ := e.Number(arguments[1].Value)
		end, _ := e.Number(arguments[2].Value)
		return listOf(arguments[0].Items()[start:end])
	},
	"values": func(_ *Evaluator, arguments []Traced, _ cty.Value) trace {
		var items []Traced
		for key, item := range arguments[0].Elements() {
			items = append(items, arguments[0].Part(Entry{key, item}))
		}
		return listOf(items)
	},

	"file": fileRead, "chomp": trimmed, "trimspace": trimmed, "split": cutUp,
	"jsonencode": encoded, "yamlencode": encoded, "jsondecode": fromJSON,
}

func first(_ *Evaluator, arguments []Traced, _ cty.Value) trace { return arguments[0].trace }

func chosen(_ *Evaluator, arguments []Traced, result cty.Value) trace {
	if at := slices.IndexFunc(arguments, func(t Traced) bool { return t.RawEquals(result) }); at >= 0 {
		return arguments[at].trace
	}
	return trace{}
}

// entry returns the trace of a map's entry, if it has that.
func (t Traced) entry(key string) (trace, bool) {
	name := cty.StringVal(key)
	if !isMap(t.Value) || t.Type().IsMapType() && t.HasIndex(name).False() ||
		t.Type().IsObjectType() && !t.Type().HasAttribute(key) {
		return trace{}, false
	}
	return t.field(key, Unknown).trace, true
}

func merged(_ *Evaluator, arguments []Traced, _ cty.Value) trace {
	return trace{made: &making{field: func(key string) trace {
		for _, argument := range slices.Backward(arguments) {
			if found, exists := argument.entry(key); exists {
				return found
			}
		}
		return trace{}
	}}}
}

func lookedUp(e *Evaluator, arguments []Traced, _ cty.Value) trace {
	found, exists := arguments[0].entry(e.text(arguments[1].Value))
	if !exists && isMap(arguments[0].Value) {
		found = arguments[len(arguments)-1].trace
	}
	return Traced{trace: found}.Lent().trace
}

func joined(_ *Evaluator, arguments []Traced, _ cty.Value) trace {
	var items []Traced
	for _, argument := range arguments {
		items = append(items, argument.Items()...)
	}
	return listOf(items)
}

func flat(items []Traced, t Traced) []Traced {
	if !IsList(t.Value) {
		return append(items, t)
	}
	for _, item := range t.Items() {
		items = flat(items, item)
	}
	return items
}

// nth wraps around, as element does.
func nth(list Traced, index int) trace {
	items := list.Items()
	if len(items) == 0 {
		return trace{}
	}
	return items[(index%len(items)+len(items))%len(items)].Lent().trace
}

func fileRead(e *Evaluator, arguments []Traced, result cty.Value) trace {
	end := hcl.Pos{Line: 1 + strings.Count(result.AsString(), "\n"), Byte: len(result.AsString())}
	at := &hcl.Range{Filename: e.Files.Path(arguments[0].AsString()), Start: hcl.InitialPos, End: end}
	return e.literal(result, at, at).trace
}

func trimmed(_ *Evaluator, arguments []Traced, result cty.Value) trace {
	text, _ := Text(arguments[0].Value)
	if start := strings.Index(text, result.AsString()); start >= 0 && text != "" {
		return arguments[0].Slice(start, start+len(result.AsString())).trace
	}
	return trace{}
}

// cutUp is for documents. Other text has no lines to tell apart.
func cutUp(_ *Evaluator, arguments []Traced, _ cty.Value) trace {
	separator, _ := Text(arguments[0].Value)
	text, _ := Text(arguments[1].Value)
	if !strings.Contains(text, "\n") {
		return trace{}
	}
	var parts []Traced
	start := 0
	for part := range strings.SplitSeq(text, separator) {
		parts = append(parts, arguments[1].Slice(start, start+len(part)))
		start += len(part) + len(separator)
	}
	return listOf(parts)
}

func encoded(_ *Evaluator, arguments []Traced, result cty.Value) trace {
	return laidOut(result, layout{encoded: &arguments[0]}).trace
}

func fromJSON(_ *Evaluator, arguments []Traced, _ cty.Value) trace {
	if arguments[0].made == nil {
		return trace{}
	}
	text, _ := Text(arguments[0].Value)
	documents, _ := value.Parse(text) // without any, the result counts as computed
	return decoded(arguments[0], documents)
}

func decoded(text Traced, documents []*value.Node) trace {
	if len(documents) != 1 {
		return trace{}
	}
	text.key = nil
	text.Place(documents, value.Origin{})
	return Traced{trace: traceOf(documents[0])}.Lent().trace
}
