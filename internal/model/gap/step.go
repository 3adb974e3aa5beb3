package gap

import "github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/layout"

// Step is an action that would get something checked. Reports list gaps under their steps.
type Step uint8

// The steps. With NoStep, the gap's reason says what to do.
const (
	NoStep Step = iota
	Fix
	Exclude
	Unlock
	Decrypt
	Include
	OneCluster
	OwnConfig
	Settle
	DescribeType

	Variables
	Environment
	Init
	Plan
	Source
	Subnets
	PlanAgain
	AfterApply
	WholePlan
	CallModule
	RunProvider
	KeepSecretsApart
	Terragrunt
	TerragruntInit
	GenerateStack
	Upgrade
	AddonVersion

	Render
	RenderChart
	Fetch
	Download
	Dependencies
	ChartVersion
	SupplyValues
	ValuesFlag
	Build
	Generate
	Plugins
	Remote
	Operator
	NodePools
	Helmfile
	PlanStacks
	Synth

	Live
	LiveToo
	CheckToo
	Declare
	Partial
	AWS
	AWSOrType
	BindRole
	Dump
)

// DumpCommand prints all that is read of a running cluster.
const DumpCommand = "kubectl get pods,events,persistentvolumeclaims,persistentvolumes,volumeattachments,nodes,csinodes,storageclasses,daemonsets,deployments,statefulsets,csidrivers,poddisruptionbudgets -A -o yaml"

var headings = [...]string{
	Fix:          "Fix these files",
	Exclude:      "Exclude these, unless they are meant to be deployed",
	Unlock:       "Run git-crypt unlock, and check again",
	Decrypt:      "Decrypt these files, and check again",
	Include:      "Check a folder that holds these too",
	OneCluster:   "Check one cluster at a time",
	OwnConfig:    "Check each of these folders on its own, and exclude it here",
	Settle:       "Check again once these values are known",
	DescribeType: "Correct these instance types, or describe them with --instance-type",

	Variables:        "Give these variables with --var or --var-file",
	Environment:      "Choose an environment with --workspace or --var-file",
	Init:             "Run terraform init, and check again",
	Plan:             "Check a plan beside the source (terraform show -json tfplan | ebsk8s check - .)",
	Source:           "Check the plan beside its source (ebsk8s check plan.json .)",
	Subnets:          "Add the state that holds the subnets (terraform show -json)",
	PlanAgain:        "Make the plan again, or check the source without it",
	AfterApply:       "Check again after the apply",
	WholePlan:        "Check a plan that succeeded and has no -target",
	CallModule:       "Call these modules, or exclude them",
	RunProvider:      "Run terraform plan",
	KeepSecretsApart: "Keep secrets apart from these values",
	Terragrunt:       "Check these Terragrunt units by their plans (terragrunt show -json tfplan)",
	TerragruntInit:   "Run terragrunt init in these units, and check again",
	GenerateStack:    "Run terragrunt stack generate, and check again",
	Upgrade:          "Exclude these roots, or upgrade them to Terraform 0.12 or later",
	AddonVersion:     "Pass the driver's version with --addon-version",

	Render:       "Render these templates, and check the result",
	RenderChart:  "Render these charts with helm template, and check the result",
	Fetch:        "Add --fetch, which downloads these charts and renders them",
	Download:     "Check again once helm pull can download these charts",
	Dependencies: "Run helm dependency build in these charts",
	ChartVersion: "Pass the driver's version with --chart-version",
	SupplyValues: "Supply these values, or pass the driver's with --values",
	ValuesFlag:   "Pass Helm values after --values",
	Build:        "Fix these overlays until kustomize build takes them",
	Generate:     "Generate or add the files that these overlays lack",
	Plugins:      "Build these overlays with their plugins, and check the result",
	Remote:       "Build what lies in other repositories, and check the result",
	Operator:     "Check the workloads and claims that these objects make, from kubectl get",
	NodePools:    "Check the NodePools too",
	Helmfile:     "Check what these Helmfiles print (helmfile -f FILE template | ebsk8s check -)",
	PlanStacks:   "Check a plan of each stack",
	Synth:        "Check what cdk8s synth writes",

	Live:      "Check the running cluster with --live",
	LiveToo:   "Check the running cluster too, with --live",
	CheckToo:  "Read those changes, and run ebsk8s check on the same input",
	Declare:   "Check the files that declare the node groups beside the cluster",
	Partial:   "Add --partial if they are declared elsewhere",
	AWS:       "Add --aws",
	AWSOrType: "Add --aws, or describe these types with --instance-type",
	BindRole:  "Bind the ClusterRole that ebsk8s role prints",
	Dump:      "Make the dump with: " + DumpCommand,
}

// For returns the step for the input at a path. Test data and samples are often unfinished or broken on purpose.
func (s Step) For(path string) Step {
	if (s == Fix || s == Build || s == Generate) && layout.IsAside(path) {
		return Exclude
	}
	return s
}

// String returns the step as a heading.
func (s Step) String() string { return headings[s] }
