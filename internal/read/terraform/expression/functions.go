package expression

import (
	"github.com/hashicorp/go-cty-funcs/cidr"
	"github.com/hashicorp/go-cty-funcs/crypto"
	"github.com/hashicorp/go-cty-funcs/encoding"
	"github.com/hashicorp/go-cty-funcs/filesystem"
	yaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
)

// builtins holds Terraform's functions, but for those that evaluate or parse their arguments.
// Those that differ from run to run are left out.
var builtins = map[string]builtin{
	"abs":      inspecting(stdlib.AbsoluteFunc),
	"ceil":     inspecting(stdlib.CeilFunc),
	"floor":    inspecting(stdlib.FloorFunc),
	"log":      inspecting(stdlib.LogFunc),
	"max":      inspecting(stdlib.MaxFunc),
	"min":      inspecting(stdlib.MinFunc),
	"parseint": inspecting(stdlib.ParseIntFunc),
	"pow":      inspecting(stdlib.PowFunc),
	"signum":   inspecting(stdlib.SignumFunc),
	"sum":      taking(1, sum),

	"chomp":       carrying(stdlib.ChompFunc),
	"endswith":    taking(2, endsWith),
	"format":      bounded(formatSize, withStandIns(carrying(stdlib.FormatFunc))),
	"formatlist":  bounded(formatListSize, carrying(stdlib.FormatListFunc)),
	"indent":      bounded(indentSize, withStandIns(carrying(stdlib.IndentFunc))),
	"join":        bounded(joinSize, carrying(stdlib.JoinFunc)),
	"lower":       carrying(stdlib.LowerFunc),
	"regex":       inspecting(stdlib.RegexFunc),
	"regexall":    taking(2, regexAll),
	"replace":     taking(3, replace),
	"split":       taking(2, split),
	"startswith":  taking(2, startsWith),
	"strcontains": taking(2, textContains),
	"strrev":      transforming("strrev", stdlib.ReverseFunc),
	"substr":      transforming("substr", stdlib.SubstrFunc),
	"title":       transforming("title", stdlib.TitleFunc),
	"trim":        transforming("trim", stdlib.TrimFunc),
	"trimprefix":  taking(2, trimPrefix),
	"trimspace":   carrying(stdlib.TrimSpaceFunc),
	"trimsuffix":  taking(2, trimSuffix),
	"upper":       transforming("upper", stdlib.UpperFunc),

	"alltrue":         taking(1, allTrue),
	"anytrue":         taking(1, anyTrue),
	"chunklist":       carrying(stdlib.ChunklistFunc),
	"coalesce":        coalesce,
	"coalescelist":    carrying(stdlib.CoalesceListFunc),
	"compact":         comparing(stdlib.CompactFunc),
	"concat":          carrying(stdlib.ConcatFunc),
	"contains":        taking(2, contains),
	"distinct":        comparing(stdlib.DistinctFunc),
	"element":         carrying(stdlib.ElementFunc),
	"flatten":         carrying(stdlib.FlattenFunc),
	"index":           taking(2, indexOf),
	"keys":            carrying(stdlib.KeysFunc),
	"length":          taking(1, length),
	"lookup":          lookup,
	"matchkeys":       taking(3, matchKeys),
	"merge":           merge,
	"one":             taking(1, one),
	"range":           inspecting(stdlib.RangeFunc),
	"reverse":         carrying(stdlib.ReverseListFunc),
	"setintersection": inspecting(stdlib.SetIntersectionFunc),
	"setproduct":      bounded(productSize, carrying(stdlib.SetProductFunc)),
	"setsubtract":     inspecting(stdlib.SetSubtractFunc),
	"setunion":        comparing(stdlib.SetUnionFunc),
	"slice":           carrying(stdlib.SliceFunc),
	"sort":            library(stdlib.SortFunc, func(x extent) bool { return !x.hasAnything && !x.hasID }),
	"transpose":       taking(1, transpose),
	"values":          carrying(stdlib.ValuesFunc),
	"zipmap":          carrying(stdlib.ZipmapFunc),

	"base64decode": taking(1, base64Decode),
	"base64encode": taking(1, base64Encode),
	"csvdecode":    inspecting(stdlib.CSVDecodeFunc),
	"jsondecode":   taking(1, jsonDecode),
	"jsonencode":   withStandIns(carrying(stdlib.JSONEncodeFunc)),
	"urlencode":    transforming("urlencode", encoding.URLEncodeFunc),
	"yamlencode":   withStandIns(carrying(yaml.YAMLEncodeFunc)),

	"md5":    transforming("md5", crypto.Md5Func),
	"sha1":   transforming("sha1", crypto.Sha1Func),
	"sha256": transforming("sha256", crypto.Sha256Func),
	"sha512": transforming("sha512", crypto.Sha512Func),

	"cidrhost":    inspecting(cidr.HostFunc),
	"cidrnetmask": inspecting(cidr.NetmaskFunc),
	"cidrsubnet":  inspecting(cidr.SubnetFunc),
	"cidrsubnets": cidrSubnets,

	"abspath":    taking(1, absolutePath),
	"basename":   transforming("basename", filesystem.BasenameFunc),
	"dirname":    transforming("dirname", filesystem.DirnameFunc),
	"file":       taking(1, file),
	"filebase64": taking(1, fileBase64),
	"fileexists": taking(1, fileExists),
	"fileset":    taking(2, fileSet),

	"tobool":   inspecting(stdlib.MakeToFunc(cty.Bool)),
	"tolist":   converting(cty.List(cty.DynamicPseudoType)),
	"tomap":    converting(cty.Map(cty.DynamicPseudoType)),
	"tonumber": inspecting(stdlib.MakeToFunc(cty.Number)),
	"toset":    converting(cty.Set(cty.DynamicPseudoType)),
	"tostring": carrying(stdlib.MakeToFunc(cty.String)),

	"nonsensitive": taking(1, func(_ *Evaluator, arguments []cty.Value) cty.Value { return arguments[0] }),
	"sensitive": func(e *Evaluator, _ []cty.Value) cty.Value {
		return e.Because(gap.KeepSecretsApart, "A value is marked with sensitive(), so it is not read.")
	},
}

// taking is for a function of ours with a fixed number of arguments.
func taking(count int, f builtin) builtin {
	return func(e *Evaluator, arguments []cty.Value) cty.Value {
		if len(arguments) != count {
			return e.Fail()
		}
		return f(e, arguments)
	}
}

func converting(kind cty.Type) builtin {
	return taking(1, func(e *Evaluator, arguments []cty.Value) cty.Value {
		if kind.IsSetType() && e.measure(arguments[0]).hasUnknown {
			return Unknown
		}
		return e.Convert(arguments[0], kind, func(value cty.Value) cty.Value { return value })
	})
}

// withStandIns is for a function that prints its arguments. What is unknown in them is printed as a stand-in.
func withStandIns(f builtin) builtin {
	return func(e *Evaluator, arguments []cty.Value) cty.Value {
		if x := e.measure(arguments...); !x.isTooLarge() && (x.hasUnknown || x.hasObject) {
			arguments = e.standInsFor(cty.TupleVal(arguments)).AsValueSlice()
		}
		return f(e, arguments)
	}
}

func (e *Evaluator) standInsFor(value cty.Value) cty.Value {
	switch {
	case !value.IsKnown(), value.Type().IsCapsuleType():
		return e.AnyText()
	case IsList(value):
		items := value.AsValueSlice()
		for i, item := range items {
			items[i] = e.standInsFor(item)
		}
		return cty.TupleVal(items)
	case isMap(value):
		attributes := map[string]cty.Value{}
		for key, attribute := range value.Elements() {
			attributes[key.AsString()] = e.standInsFor(attribute)
		}
		return cty.ObjectVal(attributes)
	}
	return value
}

// cidrSubnets keeps the number of subnets where the prefix is unknown, as that decides their zones.
func cidrSubnets(e *Evaluator, arguments []cty.Value) cty.Value {
	if len(arguments) == 0 || e.measure(arguments...).isExact() {
		return inspecting(cidr.SubnetsFunc)(e, arguments)
	}
	subnets := make([]cty.Value, len(arguments)-1)
	for i := range subnets {
		subnets[i] = Unknown
	}
	return cty.TupleVal(subnets)
}
