package main

import (
	"github.com/spf13/cobra"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/run/config"
)

// declare gives each option its flag.
func declare(command *cobra.Command, options ...config.Option) {
	flags := command.Flags()
	flags.SortFlags = false
	for _, option := range options {
		add := flags.Func
		if option.IsSwitch() {
			add = flags.BoolFunc
		}
		add(option.Flag, option.Usage, func(text string) error {
			return option.Set(config.Given{Text: text, Name: "--" + option.Flag})
		})
		if option.Words != nil {
			offer := cobra.FixedCompletions(option.Words, cobra.ShellCompDirectiveNoFileComp)
			cobra.CheckErr(command.RegisterFlagCompletionFunc(option.Flag, offer))
		}
	}
}

// formatFlag takes one of a few formats, of which the first is the default.
func formatFlag(command *cobra.Command, target *string, formats ...string) {
	declare(command, config.Choice(target, "format", "the output's `FORMAT`", formats...))
}

// catalogFlag starts with the embedded catalog, and takes in each --instance-type.
func catalogFlag(command *cobra.Command, types *catalog.Catalog) {
	*types = catalog.Embedded()
	declare(command, config.Parsed(types, "instance-type", config.TypeUsage, func(text string) (catalog.Catalog, error) {
		row, err := config.ParseInstanceType(text)
		if err != nil {
			return *types, err
		}
		return types.With(row)
	}))
}
