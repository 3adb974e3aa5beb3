package tfplan

import (
	"encoding/json"
	"regexp"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
)

// moduleConfig is a module's source. Its expressions are decoded when a trace first needs them.
type moduleConfig struct {
	Resources   []*blockConfig          `json:"resources"`
	ModuleCalls map[string]*blockConfig `json:"module_calls"`
	Outputs     map[string]struct {
		Expression json.RawMessage `json:"expression"`
	} `json:"outputs"`

	byAddress map[string]*blockConfig
}

// blockConfig is a resource block or a module block.
type blockConfig struct {
	Address     string          `json:"address"`
	Expressions json.RawMessage `json:"expressions"`
	ForEach     json.RawMessage `json:"for_each_expression"`
	Module      *moduleConfig   `json:"module"`

	arguments map[string]*tfjson.Expression
}

func (c *moduleConfig) resource(address string) *blockConfig {
	if c == nil {
		return nil
	}
	if c.byAddress == nil {
		c.byAddress = map[string]*blockConfig{}
		for _, block := range c.Resources {
			if block != nil {
				c.byAddress[block.Address] = block
			}
		}
	}
	return c.byAddress[address]
}

// argument returns the expression at a path through nested blocks. It is nil for one that is not set,
// and for all within a dynamic block, which Terraform leaves out.
func (b *blockConfig) argument(path ...string) *tfjson.ExpressionData {
	if b == nil {
		return nil
	}
	if b.arguments == nil && json.Unmarshal(b.Expressions, &b.arguments) != nil {
		b.arguments = map[string]*tfjson.Expression{}
	}
	arguments := b.arguments
	for i, name := range path {
		switch found := arguments[name]; {
		case found == nil:
			return nil
		case i == len(path)-1 || len(found.NestedBlocks) == 0:
			return found.ExpressionData
		default:
			arguments = found.NestedBlocks[0]
		}
	}
	return nil
}

func parseExpression(raw json.RawMessage) *tfjson.ExpressionData {
	var parsed tfjson.Expression
	if json.Unmarshal(raw, &parsed) != nil {
		return nil
	}
	return parsed.ExpressionData
}

// instance is one instance of a resource block or a module block: the scope in which its arguments are evaluated.
type instance struct {
	in    *module
	block *blockConfig
	// key is written as in an address, such as ["a"] or [0]. It is empty without count and for_each.
	key string
}

// module is one instance of a module.
type module struct {
	call     instance
	config   *moduleConfig
	children map[string]*module
	// resources holds the instances of each resource block, under an address such as data.aws_subnet.private.
	resources map[string][]*resource
}

func newModule(call instance, config *moduleConfig) *module {
	return &module{call: call, config: config, children: map[string]*module{}, resources: map[string][]*resource{}}
}

func (m *module) child(name, key string) *module {
	if m.children[name+key] == nil {
		child := newModule(instance{in: m, key: key}, nil)
		if m.config != nil && m.config.ModuleCalls[name] != nil {
			child.call.block = m.config.ModuleCalls[name]
			child.config = child.call.block.Module
		}
		m.children[name+key] = child
	}
	return m.children[name+key]
}

// resource is one instance of a resource or a data source.
type resource struct {
	instance
	value
	address string
	// kind is the resource's type, and name the address of its block within the module.
	kind, name string
	isData     bool
	// created is set when the plan creates or replaces the resource.
	created bool
}

// adopt files a resource under the module that its address names.
func (m *module) adopt(r *resource) {
	path := splitPath(r.address)
	for path.first() == "module" {
		name, key, rest := path.rest().named()
		m, path = m.child(name, key), rest
	}
	r.isData = path.first() == "data"
	r.kind, r.name, r.key, _ = path.resource()
	r.in, r.block = m, m.config.resource(r.name)
	m.resources[r.name] = append(m.resources[r.name], r)
}

// steps is an address or a reference, as names and bracketed keys.
type steps []string

var stepSyntax = regexp.MustCompile(`\["(?:[^"\\]|\\.)*"\]|\[[^\]]*\]|[^.\[]+`)

func splitPath(text string) steps { return stepSyntax.FindAllString(text, -1) }

func (s steps) first() string {
	if len(s) == 0 {
		return ""
	}
	return s[0]
}

func (s steps) rest() steps { return s[min(1, len(s)):] }

// named takes off a name and the key that may follow it.
func (s steps) named() (name, key string, rest steps) {
	name, rest = s.first(), s.rest()
	if strings.HasPrefix(rest.first(), "[") {
		return name, rest.first(), rest.rest()
	}
	return name, "", rest
}

// resource takes off the address of a resource.
func (s steps) resource() (kind, name, key string, rest steps) {
	mode := ""
	if s.first() == "data" {
		mode, s = "data.", s.rest()
	}
	name, key, rest = s.rest().named()
	return s.first(), mode + s.first() + "." + name, key, rest
}
