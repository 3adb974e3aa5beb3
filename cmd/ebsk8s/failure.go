package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/report"
)

// crash is a panic, without the value that it was given, in which a library may quote the input.
type crash struct {
	cause string
	stack []byte
}

func (c *crash) Error() string { return "This is a bug in ebsk8s. Please report it: " + c.cause }

func guarded(root *cobra.Command) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case runtime.Error:
			err = &crash{cause.Error(), debug.Stack()}
		default:
			err = &crash{fmt.Sprintf("a panic with a %T", cause), debug.Stack()}
		}
	}()
	return root.Execute()
}

// printError says why a run with these arguments has no result.
func printError(w io.Writer, err error, args []string) {
	fmt.Fprintln(w, "ebsk8s:", report.Printable(withoutSecrets(err, args)))
	if unknown, ok := errors.AsType[*catalog.UnknownTypeError](err); ok && !catalog.IsGlob(unknown.Name) {
		row := phrase.ShellWord(unknown.Name + ",attachment_kind=KIND,slots=N,max_enis=N,ipv4_per_eni=N")
		fmt.Fprintln(w, "If the type is real, describe it: --instance-type", report.Printable(row))
	}
	if crashed, ok := errors.AsType[*crash](err); ok {
		fmt.Fprintf(w, "%s", crashed.stack)
	}
}

var (
	longFlag   = regexp.MustCompile(`^--[\w-]+=`)
	assignment = regexp.MustCompile(`^-*[\w-]+=`)
)

// withoutSecrets returns a message without what is secret in an argument that it repeats:
// a URL in place of a path, a NAME=VALUE that has lost its --var, or -var=NAME=VALUE as Terraform spells it.
func withoutSecrets(err error, args []string) string {
	message := err.Error()
	_, isUnknownFlag := errors.AsType[*pflag.NotExistError](err)
	_, isMalformedFlag := errors.AsType[*pflag.InvalidSyntaxError](err)
	isStray := isUnknownFlag || isMalformedFlag || errors.Is(err, fs.ErrNotExist)
	for _, arg := range args {
		arg = longFlag.ReplaceAllString(arg, "")
		if name := assignment.FindString(arg); name != "" && isStray {
			message = strings.ReplaceAll(message, arg, name+"...")
		} else if strings.Contains(arg, "://") {
			message = strings.ReplaceAll(message, arg, phrase.URL(arg))
		}
	}
	return message
}
