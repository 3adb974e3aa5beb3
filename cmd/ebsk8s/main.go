// Command ebsk8s finds the causes of stuck EBS-backed pods in Terraform plans and in manifests.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/render"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/report"
)

// version is set by the release's linker flags.
var version string

// Exit statuses.
const (
	exitClean    = 0
	exitFindings = 1
	exitUnusable = 2
)

// errFindings ends a run whose report, already printed, holds failures.
var errFindings = errors.New("the check failed")

func main() {
	render.ServeIfWorker()
	os.Exit(execute(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func execute(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRoot()
	root.SetArgs(append([]string{}, args...)) // cobra takes nil for os.Args
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	switch err := guarded(root); {
	case err == nil:
		return exitClean
	case errors.Is(err, errFindings):
		return exitFindings
	default:
		printError(stderr, err, args)
		return exitUnusable
	}
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "ebsk8s",
		Short: "Find what would leave EBS-backed pods stuck, before it is applied",
		Example: `  terraform show -json tfplan | ebsk8s check -
  ebsk8s check cluster.yaml k8s/
  ebsk8s fix
  ebsk8s why
  ebsk8s whatif --drain db-us-east-1a
  ebsk8s map
  ebsk8s slots
  ebsk8s limit m5d.4xlarge 'm7i.*'
  ebsk8s rules group-spans-zones`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
		// cobra's own message for an unknown command has several lines, which Printable would spell out.
		Args: cobra.ArbitraryArgs,
		RunE: func(root *cobra.Command, args []string) error {
			if len(args) == 0 {
				return root.Help()
			}
			names := []string{"check", "fix", "why", "whatif", "slots", "map", "limit", "rules", "role"}
			hint := phrase.DidYouMean(args[0], names)
			return fmt.Errorf("The command must be %s, not %q.%s", phrase.Or(names), args[0], hint)
		},
	}
	if strings.HasPrefix(filepath.Base(os.Args[0]), "kubectl-") {
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl ebsk8s"}
	}
	root.SetVersionTemplate("ebsk8s {{.Version}}, with the instance catalog of " + catalog.Embedded().Updated + "\n")
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w (see %s --help)", err, command.CommandPath())
	})
	root.AddCommand(newCheck(), newFix(), newMap(), newWhy(), newWhatIf(), newSlots(), newLimit(), newRules(), newRole())
	return root
}

func buildVersion() string {
	if build, ok := debug.ReadBuildInfo(); version == "" && ok {
		return build.Main.Version // what go install stamps
	}
	return version
}

// styleOf returns colour and wrapping for a terminal, and neither for anything else.
func styleOf(w io.Writer) report.Style {
	const widest = 110
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return report.Style{}
	}
	width, _, _ := term.GetSize(int(file.Fd()))
	// Windows' old console would show the sequences as text.
	capable := os.Getenv("TERM") != "dumb" && (runtime.GOOS != "windows" || os.Getenv("WT_SESSION") != "")
	return report.Style{Colour: capable && os.Getenv("NO_COLOR") == "", Width: min(width, widest)}
}
