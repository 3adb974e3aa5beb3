package planning

import (
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate"
)

const proxy = `"proxy: {http_proxy: 'http://bot:hunter2@proxy:3128'}"`

func TestCredentialsAreRefusedWhereAnOutputWouldPrintThem(t *testing.T) {
	env := func(name, value string) string {
		return `"controller: {env: [{name: ` + name + `, value: '` + value + `'}]}"`
	}
	cases := table{
		"in the CNI's": {`vpc_cni_values: ["env: {API_TOKEN: hunter2}"]`, "fault at vpc_cni_values[0]", "!hunter2"},
		"in a manifest": {
			`manifests: ["{apiVersion: eksctl.io/v1alpha5, kind: ClusterConfig, metadata: {name: a}, addons: [{name: aws-ebs-csi-driver,
			configurationValues: 'controller: {env: [{name: TOKEN, value: hunter2}]}'}]}"]`, "fault at manifests[0]", "!hunter2",
		},
		"beside an unknown": {"values: [UNKNOWN, " + proxy + "], chart_version: UNKNOWN", "fault at values[1]"},
	}
	for _, values := range []string{
		proxy, `"proxy: {http_proxy: 'bot:hunter2@proxy:3128'}"`, `"a: 'redis://:hunter2@cache'"`, `"a: 'http://bot:hun/ter2@proxy'"`,
		`"a: 'http://bot:123456@proxy'"`, `"node: {additionalArgs: ['--url=https://bot:hunter2@x']}"`,
		env("AWS_SECRET_ACCESS_KEY", "hunter2"), env("aws_session_token", "hunter2"), env("PGPASSWORD", "123456"),
		env("DB_PWD", "hunter2"), env("OTEL_HEADERS", "a=b,api-key=hunter2"), env("http_proxy", "http://bot:12/hunter2@proxy"),
		`"a: 'http://bot@example.com:hunter2@proxy'"`, `"a: 'https://example.com/?token=hunter2'"`,
		env("DD_API_KEY", "hunter2"), env("HTTPS_PROXY", "bot:hunter2@proxy"), env("OTEL_HEADERS", "Authorization=Bearer hunter2"),
		`"extraDeploy: [{apiVersion: v1, kind: Secret, stringData: {a: hunter2}}]"`,
		`"extraDeploy: [\"kind: Secret\\ndata: {a: hunter2}\"]"`, `"a: '-----BEGIN RSA PRIVATE KEY----- hunter2'"`,
	} {
		cases[values] = []string{"values: [" + values + "]", "fault at values[0]", "sensitive_values", "!hunter2", "!bot"}
		cases["sensitive "+values] = []string{"chart_version: 2.64.0, sensitive_values: [" + values + "]", "!fault at"}
	}
	for _, values := range []string{
		`"proxy: {http_proxy: 'http://proxy:3128', no_proxy: 'a,b:80'}"`, `"image: {repository: 'oci://registry:5000/a@sha256:0'}"`,
		env("AWS_WEB_IDENTITY_TOKEN_FILE", "/token"), env("AWS_CONTAINER_CREDENTIALS_FULL_URI", "http://agent/v1"),
		env("HTTP_PROXY", "http://bot@proxy:3128"), `"a: ['--use-token=false', '--token=/var/run/token']"`,
		env("AWS_ACCESS_KEY_ID", "AKIA"), env("TOKEN", "$(OTHER)"), env("USE_TOKEN", "true"), env("TOKEN", ""),
		env("HTTP_PROXY", "http://bot:$(PASSWORD)@proxy"), `"awsAccessSecret: {name: aws-secret, accessKey: access_key}"`,
		`"controller: {env: [{name: TOKEN, valueFrom: {secretKeyRef: {name: a, key: b}}}]}"`,
		`"controller: {tolerations: [{key: secret, value: a}], extraVolumeTags: {owner: 'team:data@example.com'}}"`,
	} {
		cases[values] = []string{"values: [" + values + "]", "!fault at"}
	}
	cases.run(t, csiAddon)
	table{"a check has no such output": {"values: [" + proxy + "]", "!fault at"}}.run(t, clusterCheck)
}

func TestSensitiveValues(t *testing.T) {
	const chart = dbGroup + ", chart_version: 2.64.0, "
	const null = "\nconfiguration_values = null"
	table{
		"they are merged last": {
			chart + `values: ["node: {logLevel: 3, priorityClassName: a}"], sensitive_values: ["node: {logLevel: 4}"]`,
			null, `"logLevel":4,"priorityClassName":"a"`,
		},
		"none":             {chart + "sensitive_values: []", "\nconfiguration_values = {", "sensitive_configuration_values = {"},
		"an unknown one":   {chart + "sensitive_values: [UNKNOWN]", null, "sensitive_configuration_values = UNKNOWN"},
		"an unknown list":  {chart + "sensitive_values: UNKNOWN", "\nconfiguration_values = UNKNOWN"},
		"their limit wins": {chart + `sensitive_values: ["node: {volumeAttachLimit: 10}"]`, `limits = {"m5d.4xlarge":10}`},
		"a public fault is shown in full": {
			chart + `values: ["node: {logLevel: high}"], sensitive_values: [` + proxy + "]", "node.logLevel", "!withheld",
		},
		"a sensitive one is not": {
			chart + `sensitive_values: ["node: {nodeSelector: {a: b}}"]`, "error node-plugin-missing", "withheld", "!a=b",
		},
	}.run(t, csiAddon)
}

func TestTheFirstSensitiveValueSaysWhichOutputToInstall(t *testing.T) {
	const sensitive = dbGroup + `, sensitive_values: ["{}"]`
	for prior, want := range map[string]string{dbGroup: "warning output-withdrawn", sensitive: "!warning"} {
		wantSaid(t, csiAddon(generate.Request{Prior: applied(t, csiAddon, prior), Arguments: tree(t, "{"+sensitive+"}")}), want)
	}
}

func TestNothingRepeatsASensitiveValue(t *testing.T) {
	for _, values := range []string{
		"hunter2", "a: *hunter2", "a: !hunter2 b", "[hunter2", "hunter2: a", "node: {hunter2: a}", "node: hunter2", "node: {logLevel: hunter2}",
		"node: {nodeSelector: {hunter2: hunter2}}", "controller: {nodeSelector: {a: hunter2}}", "node: {additionalArgs: [--volume-attach-limit=hunter2]}",
		"node: {tolerations: [{operator: hunter2}]}", "additionalDaemonSets: {hunter2: {volumeAttachLimit: 99}}", "image: {tag: hunter2}",
		"node: {resources: {hunter2: null}}", "node: {metadataSources: hunter2}", "{hunter2: a, hunter2: b}",
		"storageClasses: [{name: hunter2, parameters: {type: hunter2, hunter2: a, kmsKeyId: hunter2}}]",
		"controller: {serviceAccount: {name: hunter2, annotations: {eks.amazonaws.com/role-arn: hunter2}}}",
	} {
		for _, beside := range []string{"chart_version: 2.64.0", "chart_version: 2.99.0", "addon_version: v1.64.0", "values: [UNKNOWN]"} {
			result := csiAddon(generate.Request{Arguments: tree(t, "{"+dbGroup+", "+beside+`, sensitive_values: ["`+values+`"]}`)})
			for line := range strings.Lines(said(result)) {
				if strings.Contains(line, "hunter2") && !strings.HasPrefix(line, "sensitive_configuration_values") {
					t.Errorf("%s beside %s: %s", values, beside, line)
				}
			}
		}
	}
}
