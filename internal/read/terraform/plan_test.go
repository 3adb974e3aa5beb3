package terraform

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/assemble"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/helm"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/kube"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/plan"
)

type object = map[string]any

// planned is a resource of a plan that a test makes up. In its attributes, "?" is unknown and text after "!" is sensitive.
type planned struct {
	address, attributes string
	// references gives the references of each argument, parted by spaces, in their most specific form only.
	references         map[string]string
	actions, dependsOn []string
}

func create(address, attributes string, references ...string) planned {
	r := planned{address: address, attributes: attributes, references: map[string]string{}, actions: []string{"create"}}
	for pair := range slices.Chunk(references, 2) {
		r.references[pair[0]] = pair[1]
	}
	return r
}

// call gives the arguments of a module block, and under "output NAME" its outputs.
func call(address string, references ...string) planned { return create(address, "", references...) }

func (r planned) doing(actions ...string) planned {
	r.actions = actions
	return r
}

// marks splits attributes into Terraform's three trees.
func marks(tree any) (data, unknown, sensitive any) {
	switch tree := tree.(type) {
	case string:
		if tree == "?" {
			return nil, true, false
		}
		text, secret := strings.CutPrefix(tree, "!")
		return text, false, secret
	case []any:
		d, u, s := slices.Clone(tree), slices.Clone(tree), slices.Clone(tree)
		for i, item := range tree {
			d[i], u[i], s[i] = marks(item)
		}
		return d, u, s
	case object:
		d, u, s := object{}, object{}, object{}
		for key, item := range tree {
			if d[key], u[key], s[key] = marks(item); u[key] == true {
				delete(d, key)
			}
		}
		return d, u, s
	}
	return tree, false, false
}

// expression lists references as Terraform does, each with its shorter forms. JSON stands for a constant.
func expression(references string) object {
	if json.Valid([]byte(references)) {
		return object{"constant_value": json.RawMessage(references)}
	}
	var listed []string
	for reference := range strings.FieldsSeq(references) {
		for path := stepSyntax.FindAllString(reference, -1); len(path) > 1; path = path[:len(path)-1] {
			listed = append(listed, strings.ReplaceAll(strings.Join(path, "."), ".[", "["))
		}
	}
	return object{"references": listed}
}

func within(parent object, keys ...string) object {
	for _, key := range keys {
		if parent[key] == nil {
			parent[key] = object{}
		}
		parent = parent[key].(object)
	}
	return parent
}

var (
	stepSyntax = regexp.MustCompile(`\[[^\]]*\]|[^.\[]+`)
	callSyntax = regexp.MustCompile(`module\.(\w+)(?:\[[^\]]*\])?\.?`)
)

// blockName returns the address without modules and key.
func (r planned) blockName() string {
	name, _, _ := strings.Cut(callSyntax.ReplaceAllString(r.address, ""), "[")
	return name
}

func (r planned) configure(module object) {
	block := object{}
	for _, call := range callSyntax.FindAllStringSubmatch(r.address, -1) {
		block = within(module, "module_calls", call[1])
		module = within(block, "module")
	}
	if name := r.blockName(); name != "" {
		block = object{"address": name, "depends_on": r.dependsOn}
		resources, _ := module["resources"].([]any)
		module["resources"] = append(resources, block)
	}
	for argument, references := range r.references {
		if output, ok := strings.CutPrefix(argument, "output "); ok {
			within(module, "outputs", output)["expression"] = expression(references)
		} else if outer, inner, nested := strings.Cut(argument, "."); nested {
			within(block, "expressions")[outer] = []object{{inner: expression(references)}}
		} else if argument == "for_each" {
			block["for_each_expression"] = expression(references)
		} else {
			within(block, "expressions")[argument] = expression(references)
		}
	}
}

func planOf(t testing.TB, resources ...planned) []byte {
	t.Helper()
	root, changes := object{}, []object{}
	for _, r := range resources {
		r.configure(root)
		if r.attributes == "" {
			continue
		}
		var attributes any
		if err := json.Unmarshal([]byte("{"+r.attributes+"}"), &attributes); err != nil {
			t.Fatalf("%s: %v", r.address, err)
		}
		kind, _, _ := strings.Cut(strings.TrimPrefix(r.blockName(), "data."), ".")
		data, unknown, sensitive := marks(attributes)
		changes = append(changes, object{"address": r.address, "type": kind, "change": object{
			"actions": r.actions, "after": data, "after_unknown": unknown, "after_sensitive": sensitive,
		}})
	}
	text, err := json.Marshal(object{"format_version": "1.2", "resource_changes": changes, "configuration": object{"root_module": root}})
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func partsOfPlan(file string, data []byte) ([]cluster.Cluster, error) {
	decoded, err := plan.Decode(file, data)
	if err != nil {
		return nil, err
	}
	readings, err := Read(Input{Plans: []*plan.Plan{decoded}, Install: byValues})
	if err != nil {
		return nil, err
	}
	return readings[0].Parts, readings[0].Err
}

func clustersOf(t testing.TB, data []byte) []cluster.Cluster {
	t.Helper()
	parts, err := partsOfPlan("plan.json", data)
	if err != nil {
		t.Fatal(err)
	}
	return assemble.Join(parts)
}

// readDemo returns the one cluster of a plan that has these resources beside the cluster "demo".
func readDemo(t *testing.T, resources ...planned) cluster.Cluster {
	t.Helper()
	demo := create("aws_eks_cluster.this", `"id": "?", "name": "demo", "version": "1.33"`)
	clusters := clustersOf(t, planOf(t, append(resources, demo)...))
	if len(clusters) != 1 {
		t.Fatalf("got %d clusters, want 1", len(clusters))
	}
	return clusters[0]
}

// group is a managed group of "demo", with attributes that win over the defaults.
func group(address, attributes string, references ...string) planned {
	return create(address, `"cluster_name": "demo", "instance_types": ["m5.large"], "subnet_ids": "?", "ami_type": "?",
		"node_role_arn": "?", "scaling_config": [{"min_size": 1, "max_size": 2, "desired_size": 1}], `+cmp.Or(attributes, `"id": "?"`), references...)
}

func subnetIn(address, zone string) planned {
	return create(address, fmt.Sprintf(`"id": "?", "availability_zone": %q`, zone))
}

// byValues reads releases without their charts.
func byValues(set *kube.Set, releases []helm.Release) {
	for _, release := range releases {
		helm.Read(set, release)
	}
}
