// Package aws asks EC2 about instance types, the zones that offer them, subnets,
// and a cluster's instances and volumes.
package aws

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
)

// patience bounds one lookup, with its credentials, pages and retries.
const patience = time.Minute

// Config holds what overrides the SDK's standard settings. Every field may be empty.
type Config struct {
	Region, Profile, RoleARN string
}

// Client asks for each fact once. It is safe for concurrent use.
type Client struct {
	config   Config
	patience time.Duration
	settings func() (aws.Config, error)

	types   memo[*catalog.InstanceType]
	zones   memo[[]string]
	subnets memo[string]
}

// New returns a client that reads no settings or credentials until it is asked something.
func New(config Config) *Client {
	return &Client{config: config, patience: patience, settings: sync.OnceValues(config.load)}
}

// Region returns the region that the client asks.
func (c *Client) Region(context.Context) (string, error) {
	settings, err := c.settings()
	return settings.Region, err
}

// load belongs to no caller's context, since all callers share its result.
func (c Config) load() (aws.Config, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	settings, err := config.LoadDefaultConfig(ctx,
		config.WithRegion(c.Region), config.WithSharedConfigProfile(c.Profile))
	if err != nil {
		return aws.Config{}, fmt.Errorf("The AWS settings could not be read: %w.", err)
	}
	if settings.Region == "" {
		return aws.Config{}, errors.New("No AWS region is set. Set AWS_REGION, or region in the provider's aws block.")
	}
	if c.RoleARN != "" {
		named := func(o *stscreds.AssumeRoleOptions) { o.RoleSessionName = "ebsk8s" }
		role := stscreds.NewAssumeRoleProvider(sts.NewFromConfig(settings), c.RoleARN, named)
		settings.Credentials = aws.NewCredentialsCache(role)
	}
	return settings, nil
}

// call runs the requests of one action, and words their failure.
func (c *Client) call(
	ctx context.Context, action string, limit time.Duration, requests func(context.Context, actions) error,
) error {
	settings, err := c.settings()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	_, err = settings.Credentials.Retrieve(ctx)
	if _, isOfProcess := errors.AsType[*processcreds.ProviderError](err); isOfProcess {
		// The SDK's error may quote what the process printed.
		return errors.New("The AWS profile's credential_process gave no usable credentials. Run it to see why.")
	} else if err != nil && c.config.RoleARN != "" {
		return fmt.Errorf("The role %s could not be assumed, which takes credentials that allow sts:AssumeRole: %w.",
			c.config.RoleARN, err)
	} else if err != nil {
		return fmt.Errorf("No AWS credentials were found for ec2:%s: %w.", action, err)
	}
	api := ec2.NewFromConfig(settings)
	started := time.Now()
	err = requests(ctx, actionsOf(api))
	tflog.Debug(ctx, "Asked EC2", map[string]any{
		"action": action, "region": settings.Region, "duration": time.Since(started).String(), "failed": err != nil,
	})
	if err != nil {
		return explain(err, "ec2:"+action, endpoint(ctx, api.Options()), limit)
	}
	return nil
}

func explain(err error, action, endpoint string, limit time.Duration) error {
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		code := refusal.ErrorCode()
		_, throttled := retry.DefaultThrottleErrorCodes[code]
		switch {
		case throttled:
			return fmt.Errorf("EC2 at %s throttled %s, and every retry too (%s). "+
				"Try again later, or raise AWS_MAX_ATTEMPTS.",
				endpoint, action, code)
		case code == "UnauthorizedOperation" || code == "AccessDenied":
			return fmt.Errorf("EC2 at %s denied the request (%s). Allow the IAM action %s on the resource \"*\".",
				endpoint, code, action)
		}
		return fmt.Errorf("EC2 at %s rejected %s with %s: %q.", endpoint, action, code, refusal.ErrorMessage())
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("EC2 at %s did not answer %s within %s.", endpoint, action, limit)
	}
	if sending, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("EC2 at %s could not be reached for %s: %w.", endpoint, action, sending.Err)
	}
	return fmt.Errorf("EC2 at %s gave no usable answer to %s: %w.", endpoint, action, err)
}

func endpoint(ctx context.Context, options ec2.Options) string {
	resolved, err := options.EndpointResolverV2.ResolveEndpoint(ctx, ec2.EndpointParameters{
		Region:       &options.Region,
		Endpoint:     options.BaseEndpoint,
		UseFIPS:      new(options.EndpointOptions.UseFIPSEndpoint == aws.FIPSEndpointStateEnabled),
		UseDualStack: new(options.EndpointOptions.UseDualStackEndpoint == aws.DualStackEndpointStateEnabled),
	})
	if err != nil {
		return options.Region
	}
	return resolved.URI.Scheme + "://" + resolved.URI.Host // the rest may hold a credential
}
