package provider

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/check"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/csi"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/nodepool"
)

// placeOf names an argument, or one of its elements, for the core. pathOf is its inverse.
func placeOf(at path.Path) cluster.Place { return cluster.Place{File: at.String()} }

var argumentName = regexp.MustCompile(`^(\w+)(?:\[(\d+)\])?$`)

func pathOf(place cluster.Place) path.Path {
	parts := argumentName.FindStringSubmatch(place.File)
	if parts == nil {
		return path.Empty()
	}
	if index, err := strconv.Atoi(parts[2]); err == nil {
		return path.Root(parts[1]).AtListIndex(index)
	}
	return path.Root(parts[1])
}

// add ties a diagnostic to an argument or, with an empty path, to the whole block.
func (in reader) add(at path.Path, d diag.Diagnostic) {
	if len(at.Steps()) > 0 {
		d = diag.WithPath(at, d)
	}
	in.diags.Append(d)
}

func (in reader) invalid(at path.Path, message string) {
	in.add(at, diag.NewErrorDiagnostic("Invalid "+at.String(), sentence(message)))
}

// fail reports an error of the core, at the place that it names or else at the given one.
func (in reader) fail(at path.Path, err error) {
	message := err.Error()
	if input, placed := errors.AsType[*cluster.InputError](err); placed {
		at, message = pathOf(input.Place), input.Cause()
		if input.Place.Line > 0 {
			message = fmt.Sprintf("Line %d: %s", input.Place.Line, message)
		}
	}
	if unknown, is := errors.AsType[*catalog.UnknownTypeError](err); is {
		if !catalog.IsGlob(unknown.Name) {
			message += "\n\nIf the type is real, describe it in an instance_type block of the provider, or give the provider an aws block to look it up."
		}
		in.add(at, diag.NewErrorDiagnostic(fmt.Sprintf("Unknown instance type %q", unknown.Name), message))
		return
	}
	in.invalid(at, message)
}

// sentence makes a sentence of a message. A first word such as min_size or m5.large keeps its case.
func sentence(message string) string {
	if first, _, _ := strings.Cut(message, " "); first != "" && strings.Trim(first, "abcdefghijklmnopqrstuvwxyz") == "" {
		message = strings.ToUpper(message[:1]) + message[1:]
	}
	if strings.HasSuffix(message, ".") || strings.HasSuffix(message, "?") {
		return message
	}
	return message + "."
}

func (in reader) refuse(block path.Path, faults []nodepool.Fault) {
	for _, fault := range faults {
		at := block.AtName(fault.Argument)
		if fault.Index != nil {
			at = at.AtListIndex(*fault.Index)
		} else if fault.Key != "" {
			at = at.AtMapKey(fault.Key)
		}
		in.invalid(at, fault.Message)
	}
}

func (in reader) advise(warnings []csi.Warning) {
	for _, warning := range warnings {
		in.add(pathOf(warning.Place), diag.NewWarningDiagnostic(warning.Summary, warning.Detail))
	}
}

// diagnose shows a report's errors and warnings. Only ModifyPlan calls it, as ValidateConfig would repeat them.
func (in reader) diagnose(report check.Report) {
	for _, finding := range report.Findings {
		detail := finding.Explanation()
		if finding.Place.Line > 0 {
			detail = fmt.Sprintf("Line %d of %s. %s", finding.Place.Line, finding.Place.File, detail)
		}
		switch {
		case finding.ToldByPool:
		case finding.Severity == cluster.Error:
			detail += fmt.Sprintf("\n\nTo go on regardless, set rules = { %q = \"warning\" }.", finding.Rule)
			in.add(pathOf(finding.Place), diag.NewErrorDiagnostic(finding.Summary, detail))
		case finding.Severity == cluster.Warning:
			in.add(pathOf(finding.Place), diag.NewWarningDiagnostic(finding.Summary, detail))
		}
	}
}
