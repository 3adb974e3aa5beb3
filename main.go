// Command terraform-provider-ebsk8s serves the provider to Terraform and OpenTofu.
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/provider"
)

// version is set by the release build.
var version = "dev"

const gcPercent = 300

func main() {
	debuggable := flag.Bool("debug", false, "wait for a debugger, and print how to attach Terraform")
	flag.Parse()

	silenceUnreadLogs()
	// The framework makes much garbage for each request, and the heap stays small.
	debug.SetGCPercent(gcPercent)

	options := providerserver.ServeOpts{Address: "registry.terraform.io/ebsk8s/ebsk8s", Debug: *debuggable}
	if err := providerserver.Serve(context.Background(), provider.New(version), options); err != nil {
		log.Fatal(err)
	}
}

// silenceUnreadLogs switches off the framework's trace unless someone asked for logs. By default it is
// written for Terraform to parse and drop, which takes more time than all else in a plan.
func silenceUnreadLogs() {
	if slices.ContainsFunc(os.Environ(), func(pair string) bool { return strings.HasPrefix(pair, "TF_LOG") }) {
		return
	}
	for _, name := range []string{"TF_LOG_SDK", "TF_LOG_SDK_PROTO", "TF_LOG_SDK_FRAMEWORK"} {
		_ = os.Setenv(name, "off") // on failure the plan is only slower
	}
}
