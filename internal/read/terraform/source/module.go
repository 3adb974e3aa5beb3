package source

import (
	"path/filepath"
	"regexp"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/expression"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
)

// module is one instance of a module.
type module struct {
	root   *Root
	config *config
	// call is nil in the root.
	call  *instance
	depth int
	// key is the path of the calls' labels, under which terraform init files the module.
	key string
	// major is the version that an outline stands for.
	major int
	// isInstalled is set for code in .terraform/modules, which is not the user's.
	isInstalled bool
	// unread says why config is empty.
	unread     *resource.Cause
	expansions map[*hclsyntax.Block]*expansion
}

func (m *module) address() string {
	if m.call == nil {
		return ""
	}
	return m.call.address
}

func (m *module) isUsers() bool { return !m.config.isOutline && !m.isInstalled }

// scope gives the names that all expressions of the module may use.
func (m *module) scope(name string) cty.Value {
	switch name {
	case "var":
		return expression.Object(m.variable).Value()
	case "local":
		return expression.Object(m.local).Value()
	case "module":
		return m.blocksUnder("module.")
	case "data":
		ofType := func(dataType string) cty.Value { return m.blocksUnder("data." + dataType + ".") }
		return expression.Object(ofType).Value()
	case "path":
		return expression.Object(m.path).Value()
	case "terraform", "tofu":
		return m.root.e.Because(gap.Plan, "The code uses the name of the workspace.")
	case "ephemeral", "self":
		return expression.Unknown
	case "call":
		if m.config.isOutline {
			return expression.Object(m.ofCall).Value()
		}
	}
	return m.blocksUnder(name + ".")
}

func (m *module) blocksUnder(prefix string) cty.Value {
	return expression.Object(func(name string) cty.Value {
		block := m.config.blocks[prefix+name]
		if block == nil {
			return m.undeclared(prefix + name)
		}
		return m.root.e.Use(m.expand(block).Result)
	}).Value()
}

// undeclared is no error for try to catch, as a tool such as Terragrunt may add the declaration.
func (m *module) undeclared(name string) cty.Value {
	return m.root.e.Because(gap.Mend, "%s is used in %s, and not declared there.", name, m.config.folder)
}

func (m *module) local(name string) cty.Value {
	argument := m.config.locals[name]
	if argument == nil {
		return m.undeclared("local." + name)
	}
	return m.root.once(m, "local."+name, func() cty.Value { return m.root.e.Evaluate(argument.Expr, m.scope) })
}

func (m *module) path(name string) cty.Value {
	switch name {
	case "root":
		return cty.StringVal(".")
	case "cwd":
		return cty.StringVal(filepath.ToSlash(m.root.e.Files.Absolute(".")))
	case "module":
		files := m.root.e.Files
		folder, _ := filepath.Abs(m.config.folder) // it fails only without a working directory
		if relative, err := filepath.Rel(files.Absolute("."), folder); err == nil {
			return cty.StringVal(filepath.ToSlash(relative))
		}
	}
	return expression.Unknown
}

// namesOneThing matches the outputs of known modules that stand for a resource which their outlines leave out.
var namesOneThing = regexp.MustCompile(`(_id|_arn|_role_name)$`)

func (m *module) output(name string) cty.Value {
	e := m.root.e
	block := m.config.blocks["output."+name]
	switch {
	case m.unread != nil:
		return m.root.once(m, name, func() cty.Value {
			e.Because(m.unread.Step, "%s", m.unread.Reason)
			return e.AnyText()
		})
	case block == nil && m.config.isOutline && namesOneThing.MatchString(name):
		return cty.StringVal(m.call.standIn(name))
	case block == nil && m.config.isOutline:
		return m.root.once(m, name, func() cty.Value { return m.call.knownToPlan(name) })
	case block == nil || block.Body.Attributes["value"] == nil:
		return e.Fail()
	case constant(block.Body, "sensitive") == "true":
		return e.Because(gap.KeepSecretsApart,
			"The output %s of %s is sensitive, so it is not read.", name, m.config.folder)
	}
	return m.root.once(m, "output."+name, func() cty.Value {
		return e.Evaluate(block.Body.Attributes["value"].Expr, m.scope)
	})
}

// region returns that of the root's own AWS provider, if it is the only one.
func (r *Root) region() cty.Value {
	return r.once(r, "the region", func() cty.Value {
		var regions []*hclsyntax.Attribute
		for _, block := range r.top.config.providers {
			if block.Labels[0] == "aws" && block.Body.Attributes["alias"] == nil {
				regions = append(regions, block.Body.Attributes["region"])
			}
		}
		if len(regions) == 1 && regions[0] != nil {
			if region := r.e.Evaluate(regions[0].Expr, r.top.scope); expression.IsText(region) {
				return region
			}
		}
		return cty.StringVal(resource.ForID.Named("region"))
	})
}
