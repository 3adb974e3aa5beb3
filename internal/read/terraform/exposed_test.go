package terraform

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/source"
)

func TestASensitiveValueThatAnOutputWouldPrint(t *testing.T) {
	example := func(name string) string {
		return harness.ReadFile(t, filepath.Join(harness.Root(), "examples", "rules", "secret-in-values", name))
	}
	addon := func(arguments string) string {
		return "variable \"secret\" { sensitive = true }\nvariable \"plain\" {}\nlocals { all = { a = var.secret, b = \"{}\" } }\n" +
			"resource \"ebsk8s_csi_addon\" \"this\" {\n" + arguments + "\n}\n"
	}
	for code, want := range map[string]int{
		example("failing.tf"): 1, example("fixed.tf"): 0,
		addon("values = [local.all.a]"): 1, addon("values = [local.all.b]"): 0, addon("values = [var.plain]"): 0,
		addon(`vpc_cni_values = ["env: {A: ${var.secret}}"]`): 1, addon(`values = [sensitive("{}")]`): 1,
	} {
		got := 0
		for _, c := range (tree{"main.tf": code}).read(t).clusters {
			got += len(c.Exposed)
		}
		if got != want {
			t.Errorf("got %d, want %d in:\n%s", got, want, code)
		}
	}
	for _, marks := range []string{"true", "[true]"} {
		plan := `{"format_version": "1.2", "resource_changes": [{"address": "ebsk8s_csi_addon.this", "type": "ebsk8s_csi_addon",
			"change": {"actions": ["create"], "after": {"values": ["{}"]}, "after_sensitive": {"values": ` + marks + `}}}]}`
		if got := clustersOf(t, []byte(plan)); len(got) != 1 || len(got[0].Exposed) != 1 {
			t.Errorf("a plan that marks %s gives %+v", marks, got)
		}
	}
}

func TestSensitiveValuesInSourceAreNotRead(t *testing.T) {
	for values, isUnknown := range map[string]bool{`["node: {logLevel: 4}"]`: true, "[]": false} {
		got := tree{"main.tf": `
			resource "ebsk8s_csi_addon" "this" { sensitive_values = ` + values + ` }
			resource "aws_eks_addon" "ebs" {
			  addon_name           = "aws-ebs-csi-driver"
			  configuration_values = ebsk8s_csi_addon.this.sensitive_configuration_values
			}`}.read(t)
		if driver := got.clusters[0].Driver(); driver.ValuesUnknown != isUnknown {
			t.Errorf("%s gives %+v", values, driver)
		}
	}
}

func TestADriverThatIsGivenTheNullOutputIsNamed(t *testing.T) {
	got := tree{"main.tf": `
		resource "ebsk8s_csi_addon" "this" { sensitive_values = ["{}"] }
		resource "aws_eks_addon" "ebs" {
		  addon_name           = "aws-ebs-csi-driver"
		  configuration_values = ebsk8s_csi_addon.this.configuration_values
		}`}.read(t)
	if !strings.Contains(got.gaps, source.NullOutput) {
		t.Errorf("source gives %s", got.gaps)
	}
	for isSensitive, want := range map[bool]bool{false: true, true: false} {
		plan := fmt.Appendf(nil, `{"format_version": "1.2", "resource_changes": [
			{"address": "ebsk8s_csi_addon.this", "type": "ebsk8s_csi_addon", "change": {"actions": ["no-op"],
			 "after": {"sensitive_configuration_values": "{}"}}},
			{"address": "aws_eks_addon.ebs", "type": "aws_eks_addon", "change": {"actions": ["no-op"],
			 "after": {"addon_name": "aws-ebs-csi-driver", "configuration_values": "{}"},
			 "after_sensitive": {"configuration_values": %v}}}]}`, isSensitive)
		if gaps := fmt.Sprint(clustersOf(t, plan)[0].Gaps); strings.Contains(gaps, source.NullOutput) != want {
			t.Errorf("with sensitive values %v, a plan gives %s", isSensitive, gaps)
		}
	}
}
