package planning

import (
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

const widePool = `manifests: ["{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: all}, spec: {template: {spec:
	{requirements: [{key: karpenter.k8s.aws/instance-category, operator: In, values: [c, m, r]}]}}}}"]`

func TestAResourceInStateKeepsItsStrategy(t *testing.T) {
	for name, test := range map[string]struct{ prior, arguments, want string }{
		"new with few types":          {"null", dbGroup, "per_type"},
		"new with many types":         {"null", widePool, "compact"},
		"new under an old Karpenter":  {"null", widePool + ", karpenter_version: 1.6.0", "reserved"},
		"new under an unknown one":    {"null", widePool + ", karpenter_version: UNKNOWN", value.UnknownText},
		"kept under an unknown one":   {"{configuration_values: x}", widePool + ", karpenter_version: UNKNOWN", "per_type"},
		"with sensitive values":       {"{sensitive_configuration_values: x, strategy: per_type}", widePool, "per_type"},
		"grown":                       {"{configuration_values: x, strategy: per_type}", widePool, "per_type"},
		"shrunk":                      {"{configuration_values: x, strategy: compact}", dbGroup, "compact"},
		"of the first release":        {"{configuration_values: x}", widePool, "per_type"},
		"chosen in the first release": {"{configuration_values: x, limit_strategy: reserved}", dbGroup, "reserved"},
		"moved from a check":          {"{findings: []}", widePool, "compact"},
		"chosen anew":                 {"{configuration_values: x, strategy: compact}", dbGroup + ", limit_strategy: driver", "driver"},
		"with unknown groups":         {"{configuration_values: x, strategy: compact}", "node_pools: UNKNOWN", "compact"},
	} {
		t.Run(name, func(t *testing.T) {
			request := generate.Request{Arguments: tree(t, "{"+test.arguments+"}"), OutputsOnly: true}
			request.Prior = tree(t, "state: "+test.prior).At("state")
			if got := csiAddon(request).Outputs.TextAt("strategy"); got != test.want {
				t.Errorf("got %q, want %s", got, test.want)
			}
		})
	}
}

func TestAResourceInStateKeepsItsDriver(t *testing.T) {
	prior := applied(t, csiAddon, dbGroup+", addon_version: v1.50.0-eksbuild.1")
	for arguments, want := range map[string]string{
		"":                                    "addon_version = v1.50.0-eksbuild.1",
		", chart_version: 2.50.0":             "addon_version = null",
		", addon_version: v1.60.0-eksbuild.1": "!v1.50.0",
	} {
		wantSaid(t, csiAddon(generate.Request{Arguments: tree(t, "{"+dbGroup+arguments+"}"), Prior: prior}), want, "!fault")
	}
}

func TestCNIValues(t *testing.T) {
	const custom = `vpc_cni_values: ['{env: {AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG: "True", ENI_CONFIG_LABEL_DEF: zone}}']`
	table{
		"nothing is dropped": {
			custom + ", network: {max_enis: 3, custom_networking: true}", "!warning",
			`values = {"env":{"AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG":"True","ENI_CONFIG_LABEL_DEF":"zone","MAX_ENI":"3"}}`,
		},
		"they decide the limit": {dbGroup + `, vpc_cni_values: ['env: {MAX_ENI: "3"}']`, `limits = {"m5d.4xlarge":22}`},
		"a later null deletes": {
			dbGroup + `, vpc_cni_values: ['env: {MAX_ENI: "3"}', 'env: {MAX_ENI: null}']`, `limits = {"m5d.4xlarge":17}`,
		},
		"a contradiction":         {custom + ", network: {custom_networking: false}", "fault at network.custom_networking: this contradicts"},
		"another cap":             {`vpc_cni_values: ['env: {MAX_ENI: "3"}'], network: {max_enis: 2}`, "fault at network.max_enis"},
		"another CNI":             {custom + ", network: {cni: overlay}", "fault at network.cni"},
		"no map":                  {"vpc_cni_values: ['env: [a]']", "fault at vpc_cni_values: env must be a map"},
		"unknown":                 {dbGroup + ", vpc_cni_values: [UNKNOWN]", valuesUnknown, "vpc_cni_configuration_values = UNKNOWN"},
		"custom networking alone": {"network: {custom_networking: true}", "warning cni-values-incomplete at vpc_cni_values"},
		"switched off":            {"network: {custom_networking: true}, rules: {cni-values-incomplete: 'off'}", "!warning"},
	}.run(t, csiAddon)
}

func TestUnknownValuesPostponeNoCertainFault(t *testing.T) {
	const both = `"node: {volumeAttachLimit: 10, reservedVolumeAttachments: 2}"`
	table{
		"a key":              {dbGroup + `, values: ["nod: {}", UNKNOWN]`, "error values-invalid at values[0]"},
		"a value that wins":  {dbGroup + `, values: [UNKNOWN, "node: {logLevel: high}"]`, "error values-invalid at values[1]"},
		"a value that loses": {dbGroup + `, values: ["node: {logLevel: high}", UNKNOWN]`, "!error"},
		"both flags":         {dbGroup + ", values: [UNKNOWN, " + both + "]", "error attach-limit-conflict"},
		"a limit":            {dbGroup + `, values: [UNKNOWN, "node: {volumeAttachLimit: 25}"]`, "warning attach-limit-too-high", "unless"},
		"an unknown release": {dbGroup + `, values: ["nod: {}"], chart_version: UNKNOWN`, "!error"},
	}.run(t, clusterCheck)
	table{
		"a key of the add-on":   {dbGroup + `, values: [UNKNOWN, "nod: {}"]`, "error values-invalid", "!(2)"},
		"an override":           {dbGroup + ", values: [UNKNOWN], limit_overrides: {m5d.4xlarge: 25}", "error attach-limit-too-high"},
		"what the add-on fixes": {dbGroup + `, values: [UNKNOWN, "node: {volumeAttachLimit: 25, tolerations: null}"]`, "!error", "!warning"},
		"a null that it fixes":  {dbGroup + `, values: ["node: {tolerations: null}", UNKNOWN]`, "!error"},
	}.run(t, csiAddon)
}

func TestAManifestMustHoldAnObject(t *testing.T) {
	table{
		"a path":       {dbGroup + ", manifests: [k8s/db.yaml]", "warning nothing-to-check at manifests[0]", "file()"},
		"a path alone": {"manifests: [k8s/db.yaml]", "at manifests[0]", "!no other argument"},
		"another kind": {dbGroup + `, manifests: ["{apiVersion: v1, kind: Service}"]`, "!nothing-to-check"},
		"a release": {
			dbGroup + `, manifests: ["{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: a}}"]`,
			"!nothing-to-check", "does not read what the HelmRelease in manifests[0] installs",
		},
		"left out": {dbGroup + `, manifests: [""]`, "!nothing-to-check"},
		"nothing":  {"", "warning nothing-to-check at manifests:"},
	}.run(t, clusterCheck)
}

func TestASpecIsValidatedWhenRead(t *testing.T) {
	spec := applied(t, nodePool, pool("name: db, labels: {a: b}, rules: {single-instance-type: 'off'}")).TextAt("spec")
	cases := table{"as it is": {"node_pools: ['" + spec + "']", "!fault at"}}
	for old, altered := range map[string]string{
		`"min_size":1`: `"min_size":5`, `"max_size":1`: `"max_size":1,"extra_volumes":-3`,
		`"desired_size":1`: `"desired_size":1,"imds_hop_limit":65`, "us-east-1a": "nowhere", "AL2023_x86_64_STANDARD": "DOS",
		"ON_DEMAND": "FREE", `"a":"b"`: `"a":"b c"`, `"off"`: `"never"`, `"db"`: `"\u0000unknown"`,
	} {
		cases[altered] = []string{"node_pools: ['" + strings.Replace(spec, old, altered, 1) + "']", "fault at node_pools[0]: this "}
	}
	cases.run(t, csiAddon)
}
