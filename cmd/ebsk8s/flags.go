package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
)

// complete offers fixed words for a flag's value.
func complete(command *cobra.Command, flag string, words []string) {
	offer := cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
	cobra.CheckErr(command.RegisterFlagCompletionFunc(flag, offer))
}

func choose[S ~string](text string, choices []S) (S, error) {
	if !slices.Contains(choices, S(text)) {
		return "", errors.New("it must be " + phrase.Or(choices))
	}
	return S(text), nil
}

// choiceFlag takes one of a few words, of which the first is the default.
func choiceFlag[S ~string](command *cobra.Command, target *S, name, usage string, choices ...S) {
	usage = fmt.Sprintf("%s: %s (default %s)", usage, phrase.Or(choices), choices[0])
	parsedFlag(command, target, name, usage, func(text string) (S, error) { return choose(text, choices) })
	words := make([]string, len(choices))
	for i, choice := range choices {
		words[i] = string(choice)
	}
	complete(command, name, words)
}

func parseCount(text string, least int) (int, error) {
	count, err := strconv.ParseInt(text, 10, 32)
	if err != nil || int(count) < least {
		return 0, fmt.Errorf("it must be a whole number, %d or more", least)
	}
	return int(count), nil
}

func countFlag(command *cobra.Command, target *int, name string, least int, usage string) {
	parsedFlag(command, target, name, usage, func(text string) (int, error) { return parseCount(text, least) })
}

// switchFlag leaves its target nil unless it is given, so that the input's setting stands.
func switchFlag(command *cobra.Command, target **bool, name, usage string) {
	command.Flags().BoolFunc(name, usage, func(text string) error {
		enabled, err := strconv.ParseBool(text)
		if err != nil {
			return errors.New("it must be true or false")
		}
		*target = &enabled
		return nil
	})
}

func parsedFlag[T any](command *cobra.Command, target *T, name, usage string, parse func(string) (T, error)) {
	command.Flags().Func(name, usage, func(text string) (err error) {
		*target, err = parse(text)
		return err
	})
}

func networkFlags(command *cobra.Command, network *attach.Network) {
	choiceFlag(command, &network.CNI, "cni", "the `KIND` of pod network", attach.CNIs...)
	switchFlag(command, &network.IPv6, "ipv6", "pods have IPv6 addresses")
	switchFlag(command, &network.PrefixDelegation, "prefix-delegation",
		"the VPC CNI runs with ENABLE_PREFIX_DELEGATION")
	switchFlag(command, &network.CustomNetworking, "custom-networking",
		"the VPC CNI runs with AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG")
	switchFlag(command, &network.PodENI, "pod-eni", "the VPC CNI runs with ENABLE_POD_ENI")
	switchFlag(command, &network.MultiNIC, "multi-nic", "the VPC CNI runs with ENABLE_MULTI_NIC")
	countFlag(command, &network.MaxENIs, "max-enis", 1, "the VPC CNI runs with MAX_ENI=`N`")
	countFlag(command, &network.ExtraENIs, "extra-enis", 0, "others attach `N` network interfaces to each node")
	choiceFlag(command, &network.ENIBound, "eni-bound",
		"the `BOUND` on a node's network interfaces", attach.ENIBounds...)
}

// catalogFlag starts with the embedded catalog, and takes in each --instance-type.
func catalogFlag(command *cobra.Command, types *catalog.Catalog) {
	*types = catalog.Embedded()
	usage := "add or correct a type, as `NAME,KEY=VALUE,...` " +
		"with attachment_kind, slots, max_enis, ipv4_per_eni, architecture (repeatable)"
	command.Flags().Func("instance-type", usage, func(text string) error {
		row, err := parseInstanceType(text)
		if err == nil {
			*types, err = types.With(row)
		}
		return err
	})
}

func parseInstanceType(text string) (catalog.InstanceType, error) {
	fields := strings.Split(text, ",")
	row := catalog.InstanceType{Name: strings.TrimPrefix(fields[0], "name=")}
	if len(fields) == 1 {
		return row, errors.New("it describes a type, as in m9i.large,attachment_kind=dedicated,slots=32")
	}
	counts := map[string]*int{"slots": &row.Slots, "max_enis": &row.MaxENIs, "ipv4_per_eni": &row.IPv4PerENI}
	for _, field := range fields[1:] {
		var err error
		switch key, value, _ := strings.Cut(strings.TrimSpace(field), "="); {
		case counts[key] != nil:
			*counts[key], err = parseCount(value, 1)
		case key == "attachment_kind":
			row.Kind, err = choose(value, catalog.Kinds)
		case key == "architecture":
			value, err = choose(value, slices.Sorted(maps.Keys(catalog.Architectures)))
			row.Architecture = catalog.Architectures[value]
		default:
			err = errors.New("the key must be attachment_kind, slots, max_enis, ipv4_per_eni or architecture")
		}
		if err != nil {
			return row, fmt.Errorf("%s: %w", field, err)
		}
	}
	return row, nil
}
