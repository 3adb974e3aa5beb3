package provider_test

import (
	"strings"
	"testing"
)

const marker = "hunter2"

// The secret is spelled out in the source too, which Terraform prints beside a diagnostic.
func TestNoCommandPrintsASecret(t *testing.T) {
	t.Parallel()
	const proxy = `jsonencode({ proxy = { http_proxy = "http://bot:` + marker + `@proxy:3128" } })`
	groups := module("21", `{ db = { instance_types = ["m5d.4xlarge"], zone = "us-east-1a" } }`) + "\n"
	w := configured(t, "")
	for _, step := range []struct{ arguments, says string }{
		{"values = [" + proxy + "]", "sensitive_values"},
		{"values = [sensitive(" + proxy + ")]", "sensitive_values"},
		{`vpc_cni_values = ["env: {API_TOKEN: ` + marker + `}"]`, "vpc_cni_values[0]"},
		{`sensitive_values = ["proxy: *` + marker + `"]`, "sensitive_values[0]"},
		{`sensitive_values = ["node: {logLevel: ` + marker + `}"]`, "values-invalid"},
		{`sensitive_values = ["node: {nodeSelector: {a: ` + marker + `}}"]`, "node-plugin-missing"},
		{"sensitive_values = [" + proxy + "]", "Apply complete"},
		{"sensitive_values = [" + proxy + "]\nheadroom = 1", "1 changed"},
		{"", "1 changed"},
	} {
		w.Configure(addon("this", groups+"chart_version = \"2.64.0\"\n"+step.arguments))
		var printed strings.Builder
		for _, args := range [][]string{{"plan", "-json"}, {"apply", "-auto-approve", "-no-color"}, {"show"}} {
			output, _ := w.Command(args...).CombinedOutput()
			printed.Write(output)
		}
		if got := printed.String(); strings.Contains(got, marker) || !strings.Contains(got, step.says) {
			t.Errorf("%s: want %q and no secret in:\n%s", step.arguments, step.says, got)
		}
		if strings.HasSuffix(step.says, "complete") && !strings.Contains(string(w.Run("show", "-json")), "bot:"+marker) {
			t.Error("sensitive_configuration_values lacks the secret")
		}
	}
}
