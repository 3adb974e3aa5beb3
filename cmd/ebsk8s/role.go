package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/live"
)

func newRole() *cobra.Command {
	return &cobra.Command{
		Use:     "role",
		Short:   "Print the least ClusterRole that ebsk8s needs to read a cluster",
		Example: "  ebsk8s role | kubectl apply -f -",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			_, err := fmt.Fprint(command.OutOrStdout(), live.Role)
			return err
		},
	}
}
