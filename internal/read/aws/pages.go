package aws

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// EC2's limits on one request.
const (
	filterValues = 200
	typesPerPage = 100
	rowsPerPage  = 1000
)

type paginator[Page any] interface {
	HasMorePages() bool
	NextPage(context.Context, ...func(*ec2.Options)) (Page, error)
}

func eachPage[Page any](ctx context.Context, pages paginator[Page], read func(Page)) error {
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return err
		}
		read(page)
	}
	return nil
}

// filtered asks for all that passes the filters.
type filtered func(context.Context, actions, []types.Filter) error

// inBatches asks by filter, because one unknown name in a plain list fails the whole request.
func (c *Client) inBatches(ctx context.Context, action, filter string, values []string, request filtered) error {
	return c.call(ctx, action, c.patience, func(ctx context.Context, api actions) error {
		for batch := range slices.Chunk(values, filterValues) {
			if err := request(ctx, api, []types.Filter{{Name: &filter, Values: batch}}); err != nil {
				return err
			}
		}
		return nil
	})
}
