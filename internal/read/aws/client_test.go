package aws

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/aws/ec2test"
)

var facts = ec2test.Facts{
	Types:     catalog.Embedded().All(),
	Offerings: map[string][]string{"m5.large": {"us-east-1b", "us-east-1a", "us-east-1c"}, "c5.large": {"us-east-1a"}},
	Subnets:   map[string]string{"subnet-a": "us-east-1a", "subnet-b": "us-east-1b", "subnet-c": "us-east-1c"},
}

func useEndpoint(t *testing.T, url string) {
	for name, value := range harness.Offline {
		t.Setenv(name, value)
	}
	t.Setenv("AWS_ENDPOINT_URL", url)
	t.Setenv("AWS_MAX_ATTEMPTS", "1")
}

func serve(t *testing.T, facts ec2test.Facts) *ec2test.Server {
	server := ec2test.Start(t, facts)
	useEndpoint(t, server.URL)
	return server
}

func expect[T any](t *testing.T, want, got T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func expectError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("the error should mention %q: %v", part, err)
		}
	}
}

func TestEveryRowOfTheCatalogSurvivesBatchesAndPages(t *testing.T) {
	server := serve(t, facts)
	want := slices.Clone(facts.Types)
	for i := range want {
		want[i] = want[i].Corrected()
		want[i].Hardware = nil // the fake describes none; moto does
	}
	rows, err := New(Config{}).InstanceTypes(t.Context(), catalog.Embedded().Names())
	expect(t, want, rows, err)
	expect(t, (len(want)+typesPerPage-1)/typesPerPage, len(server.Requests()), nil)
}

func TestRowsAreCorrectedAndNeverGuessed(t *testing.T) {
	row := func(name string, kind catalog.Kind, slots, enis int) catalog.InstanceType {
		return catalog.InstanceType{Name: name, Kind: kind, Slots: slots, MaxENIs: enis, IPv4PerENI: 30, NetworkCards: 2}
	}
	serve(t, ec2test.Facts{Types: []catalog.InstanceType{
		row("i7i.metal-24xl", catalog.Shared, 39, 8), row("m4.large", catalog.Xen, 40, 2), row("z1.noslots", catalog.Shared, 0, 8),
		row("z1.nokind", "", 27, 8), row("z1.newkind", "pooled", 27, 8), row("z1.noenis", catalog.Shared, 27, 0),
	}})
	rows, err := New(Config{}).InstanceTypes(t.Context(),
		[]string{"m4.large", "z1.noslots", "z1.nokind", "z1.newkind", "z1.noenis", "z1.unknown", "i7i.metal-24xl", "m4.large"})
	expect(t, []catalog.InstanceType{row("i7i.metal-24xl", catalog.Dedicated, 39, 8), row("m4.large", catalog.Xen, 39, 2)}, rows, err)
}

func TestZonesAreReadFromEveryPage(t *testing.T) {
	serve(t, facts).Page(1)
	client := New(Config{})
	offerings, err := client.Offerings(t.Context(), []string{"m5.large", "z1.unknown"})
	expect(t, map[string][]string{"m5.large": {"us-east-1a", "us-east-1b", "us-east-1c"}, "z1.unknown": nil}, offerings, err)
	zones, err := client.SubnetZones(t.Context(), []string{"subnet-a", "subnet-gone", "subnet-c"})
	expect(t, map[string]string{"subnet-a": "us-east-1a", "subnet-c": "us-east-1c"}, zones, err)
}

var lookups = map[string]func(context.Context, *Client, ...string) error{
	"DescribeInstanceTypes": func(ctx context.Context, c *Client, keys ...string) error {
		_, err := c.InstanceTypes(ctx, keys)
		return err
	},
	"DescribeInstanceTypeOfferings": func(ctx context.Context, c *Client, keys ...string) error {
		_, err := c.Offerings(ctx, keys)
		return err
	},
	"DescribeSubnets": func(ctx context.Context, c *Client, keys ...string) error {
		_, err := c.SubnetZones(ctx, keys)
		return err
	},
}

func TestEachFactIsAskedForOnce(t *testing.T) {
	for action, lookup := range lookups {
		t.Run(action, func(t *testing.T) {
			server, client := serve(t, facts), New(Config{})
			var callers sync.WaitGroup
			for range 10 {
				callers.Go(func() {
					if err := lookup(t.Context(), client, "m5.large", "subnet-a", "unknown"); err != nil {
						t.Error(err)
					}
				})
			}
			callers.Wait()
			err := lookup(t.Context(), client, "unknown")
			expect(t, []string{action}, server.Requests(), err)
			err = lookup(t.Context(), client, "unknown", "another")
			expect(t, []string{action, action}, server.Requests(), err)
		})
	}
}

func TestADenialNamesTheActionAndIsRemembered(t *testing.T) {
	for action, lookup := range lookups {
		t.Run(action, func(t *testing.T) {
			server, client := serve(t, facts), New(Config{})
			server.Deny()
			for i := range 3 {
				expectError(t, lookup(t.Context(), client, fmt.Sprint(i)), "Allow the IAM action ec2:"+action+" ")
			}
			expect(t, []string{action}, server.Requests(), nil)
		})
	}
}

func TestAnEmptyQuestionReadsNoSettings(t *testing.T) {
	server := serve(t, facts)
	for _, lookup := range lookups {
		err := lookup(t.Context(), New(Config{Profile: "missing"}))
		expect(t, nil, server.Requests(), err)
	}
}

func TestACancelledCallerSpoilsNothing(t *testing.T) {
	serve(t, facts)
	client := New(Config{})
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := client.SubnetZones(cancelled, []string{"subnet-a"})
	expectError(t, err, "canceled")
	zones, err := client.SubnetZones(t.Context(), []string{"subnet-a"})
	expect(t, map[string]string{"subnet-a": "us-east-1a"}, zones, err)
}

func TestThrottlingIsRetried(t *testing.T) {
	server := serve(t, facts)
	t.Setenv("AWS_MAX_ATTEMPTS", "2")
	server.Throttle(1)
	zones, err := New(Config{}).SubnetZones(t.Context(), []string{"subnet-a"})
	expect(t, map[string]string{"subnet-a": "us-east-1a"}, zones, err)

	server.Throttle(2)
	_, err = New(Config{}).SubnetZones(t.Context(), []string{"subnet-a"})
	expectError(t, err, "throttled ec2:DescribeSubnets", server.URL)
}

func TestABrokenEndpointIsNamed(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"could not be reached": nil,
		"did not answer": func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body) // or the server would not notice the client leave
			<-r.Context().Done()
		},
		"gave no usable answer": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<a><b></a>") },
	} {
		t.Run(want, func(t *testing.T) {
			server, client := httptest.NewServer(handler), New(Config{})
			defer server.Close()
			if handler == nil {
				server.Close()
			} else if want == "did not answer" {
				client.patience = 50 * time.Millisecond
			}
			useEndpoint(t, server.URL)
			rows, err := client.InstanceTypes(t.Context(), []string{"m5.large"})
			expectError(t, err, want, server.URL, "ec2:DescribeInstanceTypes")
			expect(t, nil, rows, nil)
		})
	}
}

func TestTheConfigChoosesRegionAndCredentials(t *testing.T) {
	server := serve(t, facts)
	file := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(file, []byte("[profile dev]\naws_access_key_id = dev\naws_secret_access_key = testing\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("AWS_CONFIG_FILE", file)
	client := New(Config{Region: "eu-west-1", Profile: "dev", RoleARN: "arn:aws:iam::123456789012:role/reader"})
	region, err := client.Region(t.Context())
	expect(t, "eu-west-1", region, err)
	_, err = client.SubnetZones(t.Context(), []string{"subnet-a"})
	expect(t, []string{"AssumeRole", "DescribeSubnets"}, server.Requests(), err)
	expect(t, []string{"dev", ec2test.AssumedKey}, server.AccessKeys(), nil)
}

func TestBadSettingsSayWhatIsMissing(t *testing.T) {
	for want, c := range map[string]struct {
		config Config
		unset  string
	}{
		"No AWS region is set":          {unset: "AWS_REGION"},
		"No AWS credentials were found": {unset: "AWS_ACCESS_KEY_ID"},
		"profile, missing":              {config: Config{Profile: "missing"}},
		"allow sts:AssumeRole":          {config: Config{RoleARN: "arn:aws:iam::123456789012:role/reader"}},
	} {
		t.Run(want, func(t *testing.T) {
			serve(t, facts).Deny()
			// The SDK would fall back on these.
			for _, name := range []string{
				c.unset, "AWS_DEFAULT_REGION", "AWS_ACCESS_KEY", "AWS_WEB_IDENTITY_TOKEN_FILE",
				"AWS_CONTAINER_CREDENTIALS_FULL_URI", "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
			} {
				if name != "" {
					t.Setenv(name, "")
				}
			}
			_, err := New(c.config).SubnetZones(t.Context(), []string{"subnet-a"})
			expectError(t, err, want)
		})
	}
}
