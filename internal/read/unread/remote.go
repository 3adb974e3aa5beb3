package unread

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
)

// stateless are well-known projects that make no claim, class or node, and have no switch for one.
// Each goes by the names of its charts and of its repository.
var stateless = strings.Fields(`
	actions-runner-controller altinity-clickhouse-operator amazon-cloudwatch-observability argo-events argo-rollouts
	argo-workflows argocd-image-updater atlas-operator aws-cloudwatch-metrics aws-efa-k8s-device-plugin aws-for-fluent-bit
	aws-load-balancer-controller aws-node-termination-handler aws-privateca-issuer cert-manager cloudnative-pg
	cluster-proportional-autoscaler coredns crossplane datadog datadog-operator descheduler dex dragonfly-operator
	eck-operator external-dns external-secrets external-snapshotter flagger flink-kubernetes-operator fluent-bit
	flux-operator gatekeeper gateway-api gateway-helm gha-runner-scale-set-controller gitlab-runner goldilocks
	grafana-agent-operator grafana-operator ingress-nginx istiod k6-operator k8s-device-plugin keda knative-operator
	kube-state-metrics kubernetes-dashboard kured kwok kyverno kyverno-policies linkerd-control-plane metrics-server
	nginx-ingress node-feature-discovery node-local-dns node-problem-detector nvidia-device-plugin opensearch-operator
	opentelemetry-operator pg-operator plugin-barman-cloud prometheus-adapter promtail psmdb-operator pxc-operator
	reflector reloader sealed-secrets secrets-store-csi-driver secrets-store-csi-driver-provider-aws snapshot-controller
	spark-operator strimzi-kafka-operator tailscale-operator telegraf-operator trust-manager vault-secrets-operator velero
	vertical-pod-autoscaler vpa`)

// statelessByDefault are those whose charts have a switch for a claim, or for a database that makes one.
var statelessByDefault = strings.Fields(`argo-cd falco flux2 headlamp oauth2-proxy opentelemetry-collector traefik`)

// projectOwners are the accounts on GitHub of such projects, where that is not the project's own name.
// Teams give the same names to their own repositories, which hold all that they deploy with that tool.
var projectOwners = strings.Fields(`
	actions argoproj argoproj-labs aws bitnami-labs cloudnative-pg fluxcd grafana jetstack kedacore kubernetes kubernetes-csi
	kubernetes-sigs nvidia open-policy-agent open-telemetry stakater vmware-tanzu`)

// servesOthers matches the names of charts that by custom run no more than a small service. That of an operator or a
// controller says too little: jenkins-operator and unifi-controller make claims.
var servesOthers = regexp.MustCompile(`-(exporter|webhook)$`)

// ofStorage matches the names and paths that no custom speaks for.
var ofStorage = regexp.MustCompile(`(?i)storage|volume|\bebs|\befs|provisioner|karpenter|node-?(pool|group)|` +
	`sample|example|\btests?\b|e2e|quick-?start|minio|postgres|mysql`)

// IsStatelessChart tells a published chart that holds none of the things, whatever its values.
func IsStatelessChart(name string) bool {
	name = strings.ToLower(name)
	return slices.Contains(stateless, name) || IsDefinitions(name) || servesOthers.MatchString(name) && !ofStorage.MatchString(name)
}

// IsStatelessByDefault tells a published chart that holds none of them unless its values ask for one.
func IsStatelessByDefault(name string) bool {
	return IsStatelessChart(name) || slices.Contains(statelessByDefault, strings.ToLower(name))
}

var (
	// definitions matches the paths under which projects keep their CustomResourceDefinitions, which no rule reads.
	definitions = regexp.MustCompile(`(?i)(^|[/._-])crds?(/(bases?|overlays?|standard|experimental)\b[^/]*|/[^/]*\.ya?ml|\.ya?ml)?/*(\?.*)?$`)
	// withDefinitions matches a name such as operator-with-crds.
	withDefinitions = regexp.MustCompile(`(?i)(^|[/._-])(with|and|without|no)[._-]crds?\b`)
	onGitHub        = regexp.MustCompile(`(?:github|githubusercontent)\.com[/:]([\w.-]+)/([\w-]+)`)
)

// IsDefinitions tells a path, or the name of a resource, that stands for CRDs alone.
func IsDefinitions(path string) bool {
	return definitions.MatchString(path) && !withDefinitions.MatchString(path)
}

var inAddresses = []sign{
	shows(gap.Groups, `(?i)node-?(pool|group)|karpenter`),
	shows(gap.Driver, `(?i)ebs[-_]?csi`),
	shows(gap.Classes, `(?i)storage-?class`),
}

// Address judges manifests in another repository, by a URL or a path.
func Address(address string) gap.Guess {
	if IsDefinitions(address) {
		return gap.Guess{}
	}
	if parts := onGitHub.FindStringSubmatch(strings.ToLower(address)); parts != nil && !ofStorage.MatchString(address) &&
		IsStatelessByDefault(parts[2]) && (parts[1] == parts[2] || slices.Contains(projectOwners, parts[1])) {
		return gap.Guess{}
	}
	return gap.InDoubt.Or(guessBy(inAddresses, address))
}
