// Package ec2test serves a few read-only actions of the EC2 API on loopback.
// Unlike moto, it can page, throttle and deny.
package ec2test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
)

// Facts is what the server knows.
type Facts struct {
	// Types are reported as EC2 would: Xen as shared, and the interfaces of all cards added up.
	// A zero figure is left out.
	Types []catalog.InstanceType
	// Offerings gives each type's zones, and Subnets each subnet's zone.
	Offerings map[string][]string
	Subnets   map[string]string
	// Regions lists the enabled regions, each with the types that it has beside Types.
	Regions map[string][]catalog.InstanceType
	// Instances and Volumes go by id.
	Instances map[string]snapshot.Instance
	Volumes   map[string]snapshot.Disk
	// Managed names those of them that the account hides unless a request includes managed resources.
	Managed []string
}

// Server is a running fake. Point AWS_ENDPOINT_URL at URL.
type Server struct {
	URL string

	facts     Facts
	mutex     sync.Mutex
	requests  []string
	keys      []string
	pageSize  int
	throttled int
	denied    bool
}

// Start runs a server until the test ends.
func Start(t testing.TB, facts Facts) *Server {
	s := &Server{facts: facts}
	listener := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(listener.Close)
	s.URL = listener.URL
	return s
}

// Requests returns the action of each request so far, refused ones too.
func (s *Server) Requests() []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.requests)
}

// AccessKeys returns the key that signed each request so far.
func (s *Server) AccessKeys() []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.keys)
}

// Page makes the server answer with at most this many items at a time.
func (s *Server) Page(size int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.pageSize = size
}

// Throttle makes the server throttle the next requests.
func (s *Server) Throttle(requests int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.throttled = requests
}

// Deny makes the server refuse all further requests, as if IAM allowed nothing.
func (s *Server) Deny() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.denied = true
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	action := r.FormValue("Action")
	key, region := signer(r)
	s.requests, s.keys = append(s.requests, action), append(s.keys, key)
	switch {
	case s.denied:
		refuse(w, http.StatusForbidden, "UnauthorizedOperation")
	case s.throttled > 0:
		s.throttled--
		refuse(w, http.StatusServiceUnavailable, "RequestLimitExceeded")
	case r.Form.Has("Filter.1.Value.201"):
		refuse(w, http.StatusBadRequest, "FilterLimitExceeded")
	case action == "AssumeRole":
		fmt.Fprint(w, assumedRole)
	default:
		s.list(w, r, s.facts.list(action, region, r.Form))
	}
}

func (s *Server) list(w http.ResponseWriter, r *http.Request, all listing) {
	size, _ := strconv.Atoi(r.FormValue("MaxResults"))
	if all.element == "" {
		refuse(w, http.StatusBadRequest, "InvalidAction")
		return
	} else if size > all.largestPage {
		refuse(w, http.StatusBadRequest, "InvalidMaxResults")
		return
	}
	if s.pageSize > 0 && size > 0 {
		size = s.pageSize
	}
	first, _ := strconv.Atoi(r.FormValue("NextToken"))
	items, next := all.items[first:], ""
	if size > 0 && size < len(items) {
		items, next = items[:size], element("nextToken", first+size)
	}
	fmt.Fprint(w, element(r.FormValue("Action")+"Response", element(all.element, strings.Join(items, ""))+next))
}

// signer reads Credential=KEY/DAY/REGION/SERVICE/aws4_request.
func signer(r *http.Request) (key, region string) {
	_, credential, _ := strings.Cut(r.Header.Get("Authorization"), "Credential=")
	if parts := strings.Split(credential, "/"); len(parts) > 2 {
		return parts[0], parts[2]
	}
	return "", ""
}

func refuse(w http.ResponseWriter, status int, code string) {
	w.WriteHeader(status)
	fmt.Fprintf(w,
		"<Response><Errors><Error><Code>%s</Code><Message>Refused.</Message></Error></Errors></Response>", code)
}
