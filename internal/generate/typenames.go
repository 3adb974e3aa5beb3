package generate

import (
	"errors"
	"regexp"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// typeName matches what can only be meant as an instance type, or as a glob of those.
var typeName = regexp.MustCompile(`^[a-z*?][a-z0-9*?-]{0,15}\.[a-z0-9*?-]{1,12}$`)

// withoutOddType keeps a fault from repeating what was given for an instance type and looks like none.
// Terraform does not tell a provider which arguments are sensitive, and prints the argument's line anyway.
func withoutOddType(fault *cluster.InputError) *cluster.InputError {
	if missing, isType := errors.AsType[*catalog.UnknownTypeError](fault); isType && !typeName.MatchString(missing.Name) {
		return &cluster.InputError{Place: fault.Place, Err: errors.New("this is no instance type, such as m5.large")}
	}
	return fault
}
