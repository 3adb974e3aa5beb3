package unread

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
)

// stateless are well-known projects that make no claim, class or node unless their values say so.
// Each goes by the names of its charts and of its repository.
var stateless = strings.Fields(`
	actions-runner-controller amazon-cloudwatch-observability argo-events argo-rollouts argo-workflows argocd-image-updater
	aws-cloudwatch-metrics aws-efa-k8s-device-plugin aws-for-fluent-bit aws-load-balancer-controller
	aws-node-termination-handler aws-privateca-issuer cert-manager cloudnative-pg cluster-proportional-autoscaler coredns
	crossplane datadog descheduler dex external-dns external-secrets external-snapshotter falco flagger fluent-bit
	gatekeeper gateway-api gateway-helm gitlab-runner goldilocks headlamp ingress-nginx istiod k6-operator k8s-device-plugin
	keda kube-state-metrics kubernetes-dashboard kured kwok kyverno kyverno-policies linkerd-control-plane metrics-server
	nginx-ingress node-feature-discovery node-local-dns node-problem-detector nvidia-device-plugin oauth2-proxy
	opentelemetry-collector opentelemetry-operator plugin-barman-cloud prometheus-adapter promtail reflector reloader
	sealed-secrets secrets-store-csi-driver secrets-store-csi-driver-provider-aws traefik trust-manager velero
	vertical-pod-autoscaler vpa`)

// ofOwnAddress are stateless projects whose names teams also give to the repositories of all that those deploy.
var ofOwnAddress = []string{"argoproj/argo-cd", "fluxcd/flux2"}

// servesOthers matches the names of charts that by custom run no more than a controller.
var servesOthers = regexp.MustCompile(`-(operator|controller|exporter|webhook)$|^(argo-cd|flux2)$`)

// ofStorage matches names that no custom speaks for.
var ofStorage = regexp.MustCompile(`(?i)storage|volume|\bebs|\befs|provisioner|karpenter|node-?(pool|group)|sample|example`)

// IsStatelessChart tells a published chart that holds none of the things, unless its values ask for one.
func IsStatelessChart(name string) bool {
	name = strings.ToLower(name)
	return slices.Contains(stateless, name) || IsDefinitions(name) || servesOthers.MatchString(name) && !ofStorage.MatchString(name)
}

var (
	// definitions matches the paths under which projects keep their CustomResourceDefinitions, which no rule reads.
	definitions = regexp.MustCompile(`(?i)(^|[/._-])crds?(/(bases?|overlays?|standard|experimental)\b[^/]*|/[^/]*\.ya?ml|\.ya?ml)?/*(\?.*)?$`)
	onGitHub    = regexp.MustCompile(`(?:github|githubusercontent)\.com[/:]([\w.-]+)/([\w-]+)`)
)

// IsDefinitions tells a path, or the name of a resource, that stands for CRDs alone.
func IsDefinitions(path string) bool { return definitions.MatchString(path) }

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
		(slices.Contains(stateless, parts[2]) || slices.Contains(ofOwnAddress, parts[1]+"/"+parts[2])) {
		return gap.Guess{}
	}
	return gap.InDoubt.Or(guessBy(inAddresses, address))
}
