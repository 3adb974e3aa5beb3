package resource

import "github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"

// Cause is why a value from source is unknown.
type Cause struct {
	// Step would make it known. Reason is a whole sentence.
	Step   gap.Step
	Reason string
}
