package generate

import (
	"errors"
	"regexp"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
)

// Terraform does not tell a provider which arguments are sensitive, so no message repeats a value that was refused.
// Terraform prints the argument's line beside the message.

const quoted = `"(?:[^"\\]|\\.)*"`

var (
	refusedLast  = regexp.MustCompile(`, not ` + quoted)
	refusedFirst = regexp.MustCompile(`(^|[:.,] )` + quoted + ` is `)
	// typeName matches what can only be meant as an instance type, or as a glob of those.
	typeName = regexp.MustCompile(`^[a-z*?][a-z0-9*?-]{0,15}\.[a-z0-9*?-]{1,12}$`)
)

func withoutRefused(message string) string {
	message = refusedLast.ReplaceAllString(message, "")
	return refusedFirst.ReplaceAllString(message, "${1}the value is ")
}

func withoutValue(fault *cluster.InputError) *cluster.InputError {
	missing, isType := errors.AsType[*catalog.UnknownTypeError](fault)
	switch cause := withoutRefused(fault.Cause()); {
	case isType && !typeName.MatchString(missing.Name):
		return &cluster.InputError{Place: fault.Place, Err: errors.New("this is no instance type, such as m5.large")}
	case cause != fault.Cause():
		return &cluster.InputError{Place: fault.Place, Err: errors.New(cause)}
	}
	return fault
}

// WithoutValues takes refused values out of findings.
func WithoutValues(findings []finding.Finding) {
	for i := range findings {
		f := &findings[i]
		f.Message = refusedLast.ReplaceAllString(f.Message, "")
		f.Detail = capitalised(f.Detail, withoutRefused(f.Detail))
		f.Fix = capitalised(f.Fix, withoutRefused(f.Fix))
	}
}

// capitalised mends the first word of a sentence that began with a value.
func capitalised(before, after string) string {
	if before != after && before[0] == '"' {
		return "T" + after[1:]
	}
	return after
}
