package provider

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/generate"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/report"
)

// pathOf ends at the first key of a map, as Terraform finds no line for a longer path.
func pathOf(argument *cluster.Argument) (at path.Path, hasKey bool) {
	if argument == nil {
		return path.Empty(), false
	}
	switch parent, ended := pathOf(argument.Parent); {
	case ended:
		return parent, true
	case argument.Name != "":
		return parent.AtName(argument.Name), false
	case argument.Key != "":
		return parent.AtMapKey(argument.Key), true
	default:
		return parent.AtListIndex(argument.Index), false
	}
}

// add ties a diagnostic to an argument or, without one, to the whole block.
// Terraform prints the source of that argument, so a sensitive one is never named.
func add(diags *diag.Diagnostics, place cluster.Place, d diag.Diagnostic) {
	if place.Argument != nil && !generate.IsSensitive(place) {
		at, _ := pathOf(place.Argument)
		d = diag.WithPath(at, d)
	}
	diags.Append(d)
}

func refuse(diags *diag.Diagnostics, faults []*cluster.InputError) {
	for _, fault := range faults {
		summary := "Invalid " + cmp.Or(fault.Place.Argument.String(), "arguments")
		detail := sentence(fault.Cause())
		if name := fault.Place.Argument.String(); name != "" && strings.HasPrefix(fault.Cause(), name+" ") {
			detail = phrase.Sentence(fault.Cause()) // an argument's name keeps its case
		}
		if fault.Place.Line > 0 {
			detail = fmt.Sprintf("Line %d: %s", fault.Place.Line, phrase.Sentence(fault.Cause()))
		}
		if missing, isType := errors.AsType[*catalog.UnknownTypeError](fault); isType {
			summary = fmt.Sprintf("Unknown instance type %q", missing.Name)
			if !catalog.IsGlob(missing.Name) {
				detail += "\n\nIf the type is real, describe it in an instance_type block of the provider, or give " +
					"the provider an aws block to look it up."
			}
		}
		place := fault.Place
		if errors.Is(fault, generate.ErrCredential) {
			place = cluster.Place{} // its source may spell the credential out
		}
		add(diags, place, diag.NewErrorDiagnostic(summary, detail))
	}
}

// sentence makes a sentence of a message. A first word such as min_size or m5.large keeps its case.
func sentence(message string) string {
	first, _, _ := strings.Cut(message, " ")
	if first != "" && strings.Trim(first, "abcdefghijklmnopqrstuvwxyz") == "" {
		message = phrase.Capitalized(message)
	}
	return phrase.Sentence(message)
}

// diagnose shows errors and warnings.
func diagnose(diags *diag.Diagnostics, diagnostics []finding.Finding) {
	for _, finding := range report.Merge(diagnostics) {
		place := finding.Place()
		detail := finding.Explanation()
		if place.Line > 0 {
			detail = fmt.Sprintf("Line %d of %s. %s", place.Line, place.Source(), detail)
		}
		switch finding.Severity {
		case cluster.Error:
			detail += fmt.Sprintf("\n\nTo go on regardless, set rules = { %q = \"warning\" }.", finding.Rule)
			add(diags, place, diag.NewErrorDiagnostic(finding.Summary, detail))
		case cluster.Warning:
			add(diags, place, diag.NewWarningDiagnostic(finding.Summary, detail))
		}
	}
}
