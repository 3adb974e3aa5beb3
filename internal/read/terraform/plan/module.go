package plan

import (
	"encoding/json"

	tfjson "github.com/hashicorp/terraform-json"
)

// moduleConfig is a module's source. Its expressions are decoded when a trace first needs them.
type moduleConfig struct {
	Resources   []*blockConfig          `json:"resources"`
	ModuleCalls map[string]*blockConfig `json:"module_calls"`
	Outputs     map[string]struct {
		Expression json.RawMessage `json:"expression"`
		DependsOn  []string        `json:"depends_on"`
	} `json:"outputs"`

	byAddress map[string]*blockConfig
}

// blockConfig is a resource block, a module block or a provider block.
type blockConfig struct {
	Address     string          `json:"address"`
	Expressions json.RawMessage `json:"expressions"`
	ForEach     json.RawMessage `json:"for_each_expression"`
	Count       json.RawMessage `json:"count_expression"`
	DependsOn   []string        `json:"depends_on"`
	Module      *moduleConfig   `json:"module"`
	// Provider is a resource's key among the providers, which Terraform has followed through the calls of modules.
	Provider string `json:"provider_config_key"`
	// Alias and InModule are a provider's.
	Alias    string `json:"alias"`
	InModule string `json:"module_address"`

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
	arguments := b.decodedArguments()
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

func (b *blockConfig) decodedArguments() map[string]*tfjson.Expression {
	if b.arguments == nil && json.Unmarshal(b.Expressions, &b.arguments) != nil {
		b.arguments = map[string]*tfjson.Expression{}
	}
	return b.arguments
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
	resources map[string][]*record
}

func newModule(call instance, config *moduleConfig) *module {
	return &module{call: call, config: config, children: map[string]*module{}, resources: map[string][]*record{}}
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
