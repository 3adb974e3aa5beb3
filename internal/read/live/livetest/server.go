// Package livetest serves lists as an API server does, on loopback. Unlike a real one, it can be made to misbehave.
package livetest

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// Dump is a small cluster as kubectl prints it. Its pod shop/orders-0 waits for an attachment, and shop/orders-1 has
// a volume in a zone without nodes. The word hunter2 is in its pods' environments.
//
//go:embed cluster.yaml
var Dump string

// Now is the server's time, and the newest in Dump.
var Now = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

var kinds = []string{
	"Pod", "Event", "PersistentVolumeClaim", "PersistentVolume", "VolumeAttachment", "Node", "CSINode", "StorageClass",
	"DaemonSet", "Deployment", "StatefulSet", "CSIDriver", "PodDisruptionBudget",
}

// Server gives one object on each page.
type Server struct {
	// Kubeconfig is the path of a file whose current context, prod, leads to the server.
	Kubeconfig string
	// Intercept, if set, sees each request first, and returns true if it has answered.
	Intercept func(http.ResponseWriter, *http.Request) bool

	objects  []*value.Node
	mutex    sync.Mutex
	requests []string
}

// Start serves the items of a List until the test ends.
func Start(t testing.TB, list string) *Server {
	documents, err := value.Parse(list)
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{objects: documents[0].At("items").Elements()}
	listener := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(listener.Close)
	s.Kubeconfig = Kubeconfig(t, listener.URL, "{}")
	return s
}

// Kubeconfig writes a file for a server and a user, and returns its path.
func Kubeconfig(t testing.TB, url, user string) string {
	file := filepath.Join(t.TempDir(), "kubeconfig")
	text := fmt.Sprintf(`{apiVersion: v1, kind: Config, current-context: prod, users: [{name: me, user: %s}],
contexts: [{name: prod, context: {cluster: prod, user: me, namespace: shop}}],
clusters: [{name: prod, cluster: {server: %q}}]}`, user, url)
	if err := os.WriteFile(file, []byte("---\n"+text), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

// Requests returns the method and the path of each request so far.
func (s *Server) Requests() []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.requests = append(s.requests, r.Method+" "+r.URL.Path)
	w.Header().Set("Date", Now.Format(http.TimeFormat))
	if s.Intercept != nil && s.Intercept(w, r) {
		return
	}
	at := slices.IndexFunc(kinds, func(kind string) bool {
		singular := strings.ToLower(kind)
		return slices.Contains([]string{singular + "s", singular + "es"}, path.Base(r.URL.Path))
	})
	if at < 0 {
		http.NotFound(w, r)
		return
	}
	var items []any
	for _, object := range s.objects {
		inNamespace := strings.Contains(r.URL.Path, "/namespaces/"+object.TextAt("metadata", "namespace")+"/")
		if object.TextAt("kind") == kinds[at] && (inNamespace || !strings.Contains(r.URL.Path, "/namespaces/")) {
			item, _ := object.Plain().(map[string]any)
			delete(item, "kind")
			delete(item, "apiVersion")
			items = append(items, item)
		}
	}
	first, _ := strconv.Atoi(r.FormValue("continue"))
	items, next := items[first:], ""
	if len(items) > 1 && r.FormValue("limit") != "0" {
		items, next = items[:1], strconv.Itoa(first+1)
	}
	page := map[string]any{"kind": kinds[at] + "List", "metadata": map[string]any{"continue": next}, "items": items}
	_ = json.NewEncoder(w).Encode(page)
}
