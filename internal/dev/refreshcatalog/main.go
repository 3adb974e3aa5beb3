// Command refreshcatalog updates a catalog file from DescribeInstanceTypes in every enabled region.
package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/aws"
)

const regionsAtOnce = 4

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: refresh FILE")
		os.Exit(2)
	}
	if err := refresh(context.Background(), os.Args[1], time.Now().UTC().Format(time.DateOnly), os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// refresh writes the file only when every region has answered.
func refresh(ctx context.Context, path, day string, out io.Writer) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	old, err := catalog.Read(bytes.NewReader(text))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	regions, err := aws.New(aws.Config{}).Regions(ctx)
	if err != nil {
		return err
	}
	live, err := describe(ctx, regions)
	if err != nil {
		return err
	}
	next, changes, err := old.Refreshed(live, day)
	if err != nil {
		return err
	}
	for _, change := range changes {
		fmt.Fprintln(out, change)
	}
	fmt.Fprintf(out, "%s in %s, %s\n",
		phrase.Count(len(live), "type"), phrase.Count(len(regions), "region"), phrase.Count(len(changes), "change"))
	if len(changes) == 0 {
		return nil
	}
	return os.WriteFile(path, next.CSV(), 0o644)
}

// describe returns one row for each type. Where regions disagree, the row that allows fewer volumes wins.
func describe(ctx context.Context, regions []string) ([]catalog.InstanceType, error) {
	byRegion := make([][]catalog.InstanceType, len(regions))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(regionsAtOnce)
	for i, region := range regions {
		group.Go(func() (err error) {
			byRegion[i], err = aws.New(aws.Config{Region: region}).AllInstanceTypes(ctx)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	rows := slices.Concat(byRegion...)
	slices.SortStableFunc(rows, func(a, b catalog.InstanceType) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(room(a), room(b)))
	})
	return slices.CompactFunc(rows, func(a, b catalog.InstanceType) bool { return a.Name == b.Name }), nil
}

// room is the number of slots that network interfaces cannot take.
func room(row catalog.InstanceType) int {
	if row.Kind == catalog.Shared {
		return row.Slots - (row.MaxENIs - 1)
	}
	return row.Slots
}
