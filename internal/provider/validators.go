package provider

import (
	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
)

// largestNumber is far above any real count, and keeps the core's sums from overflowing.
const largestNumber = 100_000

func atLeast(least int64) []validator.Int64 {
	return []validator.Int64{int64validator.Between(least, largestNumber)}
}

func oneOf[Choice ~string](choices []Choice) []validator.String {
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	return []validator.String{stringvalidator.OneOf(names...)}
}

var notEmpty = []validator.List{listvalidator.SizeAtLeast(1)}
