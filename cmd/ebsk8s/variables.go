package main

import (
	"github.com/spf13/cobra"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read"
)

// variableFlags keeps both flags in one list, as the later of them wins. Neither is parsed here,
// since the error of a flag would quote its value.
func variableFlags(command *cobra.Command, variables *[]read.Variable) {
	add := func(isFile bool) func(string) error {
		return func(text string) error {
			*variables = append(*variables, read.Variable{Text: text, IsFile: isFile})
			return nil
		}
	}
	command.Flags().Func("var", "set a variable of Terraform's source, as `NAME=VALUE` (repeatable)", add(false))
	command.Flags().Func("var-file", "a `FILE` of Terraform's variables (repeatable; later ones win)", add(true))
}
