package source

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/expression"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
)

// instanceSteps is the work of making one instance, so that many small blocks cannot fill the memory.
const instanceSteps = 50

// instance is one instance of a resource, a data source or a module call.
type instance struct {
	module  *module
	block   *hclsyntax.Block
	address string
	// key is that of for_each or count.
	key   string
	scope expression.Scope
	// doubt holds the causes of an unknown count or for_each, of the block or of a call around it.
	doubt  *expression.Result
	called *module
	// provider is the instance of a provider block as a resource, once it has been asked for.
	provider *resource.Resource
}

// expansion is the instances of a block, and the value by which code refers to them.
type expansion struct {
	expression.Result
	instances []*instance
}

func (m *module) expand(block *hclsyntax.Block) *expansion {
	if m.expansions[block] != nil {
		return m.expansions[block]
	}
	if m.expansions == nil {
		m.expansions = map[*hclsyntax.Block]*expansion{}
	}
	x := &expansion{Result: expression.Result{Value: expression.Unknown}}
	m.expansions[block] = x
	e := m.root.e
	x.Result = e.Settle(nameOf(block), func() cty.Value {
		if count := block.Body.Attributes["count"]; count != nil {
			return m.expandCount(x, block, e.Evaluate(count.Expr, m.scope))
		}
		if forEach := block.Body.Attributes["for_each"]; forEach != nil {
			return m.expandForEach(x, block, e.Evaluate(forEach.Expr, m.scope))
		}
		return m.add(x, block, "", "", m.scope)
	})
	if !x.Value.IsKnown() {
		// One instance stands for any number of them.
		x.instances = nil
		each := cty.ObjectVal(map[string]cty.Value{
			"key": e.AnyText(), "value": e.AnyText(), "index": expression.Unknown,
		})
		m.add(x, block, "", "[*]", expression.Scope(m.scope).With("each", each).With("count", each))
		// Within a doubtful call, that call's cause is the one to cure.
		x.instances[0].doubt = cmp.Or(x.instances[0].doubt, &x.Result)
	}
	return x
}

func (m *module) add(x *expansion, block *hclsyntax.Block, key, suffix string, scope expression.Scope) cty.Value {
	in := &instance{module: m, block: block, address: nameOf(block) + suffix, key: key, scope: scope}
	if m.call != nil {
		in.address = m.call.address + "." + in.address
		in.doubt = m.call.doubt
	}
	m.root.e.Spend(instanceSteps)
	x.instances = append(x.instances, in)
	if block.Type == "module" {
		return expression.Object(func(name string) cty.Value { return in.child().output(name) }).Value()
	}
	return expression.Object(in.attribute).Value()
}

func (m *module) tooMany(block *hclsyntax.Block) cty.Value {
	return m.root.e.Because(gap.Plan, "%s: %s has more than the limit of %d instances.",
		placeOf(block.TypeRange), nameOf(block), MaxInstances)
}

func (m *module) expandCount(x *expansion, block *hclsyntax.Block, value cty.Value) cty.Value {
	count, known := m.root.e.Number(value)
	if !known || count < 0 {
		return expression.Unknown
	}
	if count > MaxInstances {
		return m.tooMany(block)
	}
	items := make([]cty.Value, count)
	for i := range items {
		index := cty.ObjectVal(map[string]cty.Value{"index": cty.NumberIntVal(int64(i))})
		scope := expression.Scope(m.scope).With("count", index)
		items[i] = m.add(x, block, strconv.Itoa(i), fmt.Sprintf("[%d]", i), scope)
	}
	return cty.TupleVal(items)
}

func (m *module) expandForEach(x *expansion, block *hclsyntax.Block, value cty.Value) cty.Value {
	entries, known := m.root.e.Entries(value)
	if len(entries) > MaxInstances {
		return m.tooMany(block)
	}
	items := map[string]cty.Value{}
	for _, entry := range entries {
		if expression.IsList(value) {
			entry.Key = entry.Value // a set that unknown parts kept from being converted
		}
		key, isText := expression.Text(entry.Key)
		known = known && isText
		each := m.root.e.Sofar(cty.ObjectVal(map[string]cty.Value{"key": entry.Key, "value": entry.Value}))
		scope := func(name string) cty.Value {
			if name == "each" {
				return m.root.e.Use(each)
			}
			return m.scope(name)
		}
		items[key] = m.add(x, block, key, fmt.Sprintf("[%q]", resource.Printable(key)), scope)
	}
	if !known {
		return expression.Unknown
	}
	return cty.ObjectVal(items)
}

// argument returns what the code gives an argument or a type of nested block, and null if it gives nothing.
func (in *instance) argument(name string) cty.Value { return in.module.root.e.Use(in.settled(name)) }

func (in *instance) settled(name string) expression.Result {
	r := in.module.root
	return r.settle(in, name, func() cty.Value { return evaluateArgument(r.e, in.block.Body, name, in.scope) })
}

func evaluateArgument(e *expression.Evaluator, body *hclsyntax.Body, name string, scope expression.Scope) cty.Value {
	if argument := body.Attributes[name]; argument != nil {
		return e.Evaluate(argument.Expr, scope)
	}
	var items []cty.Value
	for _, nested := range blocksOf(body, name) {
		if nested.Type != "dynamic" {
			items = append(items, evaluateBody(e, nested.Body, scope))
			continue
		}
		made, known := evaluateDynamic(e, nested, scope)
		if !known {
			return expression.Unknown
		}
		items = append(items, made...)
	}
	if items == nil {
		return expression.Null
	}
	return cty.TupleVal(items)
}

func evaluateDynamic(e *expression.Evaluator, block *hclsyntax.Block, scope expression.Scope) ([]cty.Value, bool) {
	content := firstBlock(block.Body, "content")
	entries, known := e.Entries(evaluateArgument(e, block.Body, "for_each", scope))
	if !known || content == nil {
		return nil, false
	}
	iterator := typeOf(block)
	if named := block.Body.Attributes["iterator"]; named != nil {
		iterator = hcl.ExprAsKeyword(named.Expr)
	}
	var made []cty.Value
	for _, entry := range entries {
		each := cty.ObjectVal(map[string]cty.Value{"key": entry.Key, "value": entry.Value})
		made = append(made, evaluateBody(e, content.Body, scope.With(iterator, each)))
	}
	return made, true
}

func evaluateBody(e *expression.Evaluator, body *hclsyntax.Body, scope expression.Scope) cty.Value {
	if !e.Spend(1) {
		return expression.Unknown
	}
	attributes := map[string]cty.Value{}
	for _, name := range argumentsOf(body) {
		attributes[name] = evaluateArgument(e, body, name, scope)
	}
	return cty.ObjectVal(attributes)
}
