package live

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/term"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/wait"
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // as kubectl has it
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
)

// DefaultTimeout bounds one request, with the kubeconfig's credential plugin.
const DefaultTimeout = 30 * time.Second

// Connection says which cluster to read. Empty fields are filled by kubectl's rules.
type Connection struct {
	Kubeconfig, Context string
	Timeout             time.Duration
}

// Server is a cluster's API server. It is only ever sent GET requests.
type Server struct {
	// Context is the name of the kubeconfig's context, or empty inside a pod.
	Context string
	// Namespace is where a kind is listed that may not be listed in all namespaces. It begins as the context's.
	Namespace string

	url     *url.URL
	client  *http.Client
	timeout time.Duration
	// retries gives the pauses between the tries of one request.
	retries wait.Backoff
}

// Connect reads the kubeconfig. It opens no socket yet.
func Connect(connection Connection) (*Server, error) {
	klog.SetLogger(klog.Logger{}) // client-go would log what a credential plugin has printed
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = connection.Kubeconfig
	rules.MigrationRules = nil // they would write a file
	rules.WarnIfAllMissing = false
	overrides := &clientcmd.ConfigOverrides{CurrentContext: connection.Context}
	kubeconfig := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides)
	s, err := serverOf(kubeconfig)
	switch {
	case clientcmd.IsEmptyConfig(err):
		return nil, errors.New("No cluster is configured. Set KUBECONFIG, or give --kubeconfig and --context.")
	case err != nil:
		return nil, fmt.Errorf("The kubeconfig cannot be used: %s.", kubeconfigFault(err))
	}
	s.Context = cmp.Or(connection.Context, s.Context)
	s.timeout = cmp.Or(connection.Timeout, DefaultTimeout)
	return s, nil
}

func serverOf(kubeconfig clientcmd.ClientConfig) (*Server, error) {
	config, err := kubeconfig.ClientConfig()
	if err != nil {
		return nil, err
	}
	config.UserAgent = "ebsk8s"
	s := &Server{retries: wait.Backoff{Steps: 4, Duration: 250 * time.Millisecond, Factor: 2, Jitter: 0.2}}
	if s.url, _, err = rest.DefaultServerUrlFor(config); err != nil {
		return nil, err
	}
	if s.Namespace, _, err = kubeconfig.Namespace(); err != nil {
		return nil, err
	}
	raw, err := kubeconfig.RawConfig()
	if err != nil {
		return nil, err
	}
	s.Context = raw.CurrentContext
	s.client, err = clientFor(config)
	return s, err
}

// clientFor lets a credential plugin prompt on a terminal, and keeps what it prints out of any log.
// client-go has no setting for that: it gives the plugin the os.Stderr of this moment.
func clientFor(config *rest.Config) (*http.Client, error) {
	if stderr := os.Stderr; config.ExecProvider != nil && !term.IsTerminal(int(stderr.Fd())) {
		nowhere, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
		if err != nil {
			return nil, err
		}
		os.Stderr = nowhere
		defer func() { os.Stderr = stderr }()
	}
	return rest.HTTPClientFor(config)
}

// answer is the API server's answer to one request.
type answer struct {
	code   int
	header http.Header
	body   []byte
}

// status returns what the server says of a refusal. It is empty for an answer from something else, such as a proxy.
func (a answer) status() metav1.Status {
	var status metav1.Status
	_ = json.Unmarshal(a.body, &status)
	return status
}

// passingCodes are those of a server, or its load balancer, that is busy or restarts.
var passingCodes = []int{
	http.StatusTooManyRequests, http.StatusInternalServerError, http.StatusBadGateway,
	http.StatusServiceUnavailable, http.StatusGatewayTimeout,
}

// mayPass tells whether it is worth asking again. An error after a code is a body that broke off.
func (a answer) mayPass(err error) bool {
	if err == nil {
		return slices.Contains(passingCodes, a.code)
	}
	return !errors.Is(err, context.DeadlineExceeded) && (a.code != 0 ||
		utilnet.IsConnectionReset(err) || utilnet.IsProbableEOF(err) || utilnet.IsHTTP2ConnectionLost(err))
}

// get asks up to five times. client-go's own requests try again only on Retry-After, and never once a body has begun.
func (s *Server) get(ctx context.Context, path string, query url.Values) (answer, error) {
	const longestPause = 5
	for retries := s.retries; ; {
		a, err := s.getOnce(ctx, path, query)
		if !a.mayPass(err) || retries.Steps == 0 {
			return a, s.unreachable(err)
		}
		pause := retries.Step()
		if seconds, err := strconv.Atoi(a.header.Get("Retry-After")); err == nil {
			pause = time.Duration(min(seconds, longestPause)) * time.Second
		}
		select {
		case <-ctx.Done():
			return a, ctx.Err()
		case <-time.After(pause):
		}
	}
}

func (s *Server) getOnce(ctx context.Context, path string, query url.Values) (answer, error) {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	address := s.url.JoinPath(path)
	address.RawQuery = query.Encode()

	// A credential plugin does not heed the context, so the request is left behind when time is up.
	var a answer
	done := make(chan error, 1)
	go func() { done <- s.send(ctx, address.String(), &a) }()
	select {
	case <-ctx.Done():
		return answer{}, ctx.Err()
	case err := <-done:
		return a, err
	}
}

func (s *Server) send(ctx context.Context, address string, a *answer) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Accept", "application/json")
	response, err := s.client.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	a.code, a.header = response.StatusCode, response.Header
	a.body, err = io.ReadAll(io.LimitReader(response.Body, MaxDumpSize))
	// A refusal is quoted, and may repeat the credentials that it refuses.
	_, token, _ := strings.Cut(response.Request.Header.Get("Authorization"), " ")
	if a.code != http.StatusOK && token != "" {
		a.body = bytes.ReplaceAll(a.body, []byte(token), []byte("xxxxx"))
	}
	return err
}

// String leaves out all of the URL that may hold a credential.
func (s *Server) String() string { return "The API server at " + s.url.Scheme + "://" + s.url.Host }

// unreachable words an error that left no answer.
func (s *Server) unreachable(err error) error {
	if sending, ok := errors.AsType[*url.Error](err); ok {
		err = sending.Err
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("%s did not answer within %s. Check the network and the kubeconfig's credential plugin, "+
			"or raise --request-timeout.", s, s.timeout)
	case untrusted:
		return fmt.Errorf("%s has a certificate that the kubeconfig does not trust: %w.", s, err)
	}
	return fmt.Errorf("%s could not be reached: %s.", s, requestFault(err))
}

// refused words an answer that is no list.
func (s *Server) refused(k kind, a answer) error {
	if a.code == http.StatusUnauthorized {
		return fmt.Errorf("%s rejected the kubeconfig's credentials. Log in again, or choose another --context.", s)
	}
	reason := cmp.Or(redact(a.status().Message), http.StatusText(a.code))
	return fmt.Errorf("%s did not list %s: %d, %.300q.", s, k.resource, a.code, reason)
}
