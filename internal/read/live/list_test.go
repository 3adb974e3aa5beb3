package live

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/live/livetest"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

type intercept = func(http.ResponseWriter, *http.Request) bool

// list returns the snapshot, and how many objects the rules got.
func list(t *testing.T, connection Connection) (*snapshot.Snapshot, int, error) {
	server, err := Connect(connection)
	if err != nil {
		return nil, 0, err
	}
	server.retries.Duration = time.Millisecond
	declared := 0
	count := func(cluster.Place, *value.Node) error {
		declared++
		return nil
	}
	s, err := Reader{Declare: count}.ReadCluster(t.Context(), server, nil)
	return s, declared, err
}

// answering gives this answer to the first requests whose address holds a fragment.
func answering(times int, fragment string, code int, body string) intercept {
	return func(w http.ResponseWriter, r *http.Request) bool {
		if times == 0 || !strings.Contains(r.URL.String(), fragment) {
			return false
		}
		times--
		if code == http.StatusTooManyRequests {
			w.Header().Set("Retry-After", "0")
		}
		w.WriteHeader(code)
		fmt.Fprint(w, body)
		return true
	}
}

const always = -1

// breaking resets the connection of the first requests for nodes, after this much of an answer.
func breaking(times int, begun string) intercept {
	return func(w http.ResponseWriter, r *http.Request) bool {
		// Go's transport itself repeats a request that fails on a connection that was used before.
		w.Header().Set("Connection", "close")
		if times == 0 || path.Base(r.URL.Path) != "nodes" {
			return false
		}
		times--
		connection, _, _ := http.NewResponseController(w).Hijack()
		fmt.Fprint(connection, begun)
		_ = connection.(*net.TCPConn).SetLinger(0)
		_ = connection.Close()
		return true
	}
}

const halfAList = "HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\n" + `{"kind": "NodeList", "items": [`

func TestAClusterGivesTheSameAsItsDump(t *testing.T) {
	for name, mishap := range map[string]intercept{
		"page by page":            nil,
		"a token expires":         answering(1, "pods?continue=2", http.StatusGone, "{}"),
		"tokens never last":       answering(always, "pods?continue=1", http.StatusGone, "{}"),
		"the server is busy":      answering(3, "/nodes", http.StatusTooManyRequests, ""),
		"it fails once":           answering(1, "pods?continue=1", http.StatusInternalServerError, ""),
		"it restarts":             answering(4, "/nodes", http.StatusServiceUnavailable, ""),
		"a gateway loses it":      answering(1, "/nodes", http.StatusBadGateway, "<html>"),
		"a gateway gives up":      answering(1, "/nodes", http.StatusGatewayTimeout, "<html>"),
		"a reset":                 breaking(2, ""),
		"a reset within the body": breaking(2, halfAList),
	} {
		t.Run(name, func(t *testing.T) {
			server := livetest.Start(t, livetest.Dump)
			server.Intercept = mishap
			got, declared, err := list(t, Connection{Kubeconfig: server.Kubeconfig})
			if err != nil {
				t.Fatal(err)
			}
			if diff := differences(read(t, livetest.Dump), got); diff != "" || declared != 11 {
				t.Errorf("the rules got %d objects\n%s", declared, diff)
			}
		})
	}
}

func TestAKindThatIsServedOnlyAsBetaIsRead(t *testing.T) {
	server := livetest.Start(t, livetest.Dump)
	_, without, _ := list(t, Connection{Kubeconfig: server.Kubeconfig})
	server.Intercept = answering(always, "/storage.k8s.io/v1beta1/volumeattributesclasses", http.StatusOK,
		`{"kind": "VolumeAttributesClassList", "items": [{"metadata": {"name": "fast"}}]}`)
	if _, with, err := list(t, Connection{Kubeconfig: server.Kubeconfig}); err != nil || with != without+1 {
		t.Errorf("the rules got %d objects, and %d without it: %v", with, without, err)
	}
}

func TestTheRoleAllowsAllThatIsAskedAndNoMore(t *testing.T) {
	server := livetest.Start(t, livetest.Dump)
	if _, _, err := list(t, Connection{Kubeconfig: server.Kubeconfig}); err != nil {
		t.Fatal(err)
	}
	var asked, allowed []string
	for _, request := range server.Requests()[1:] {
		group := ""
		if grouped, found := strings.CutPrefix(request, "GET /apis/"); found {
			group, _, _ = strings.Cut(grouped, "/")
		} else if !strings.HasPrefix(request, "GET /api/v1/") {
			t.Errorf("unexpected: %s", request)
		}
		asked = append(asked, "list "+group+"/"+path.Base(request))
	}
	role, _ := value.Parse(Role)
	for _, rule := range role[0].At("rules").Items {
		for _, resource := range rule.At("resources").Items {
			for _, verb := range rule.At("verbs").Items {
				allowed = append(allowed, verb.Text+" "+rule.At("apiGroups").Items[0].Text+"/"+resource.Text)
			}
		}
	}
	asked = slices.Compact(slices.Sorted(slices.Values(asked)))
	if slices.Sort(allowed); !slices.Equal(asked, allowed) {
		t.Errorf("asked for\n%s\nand allowed\n%s", asked, allowed)
	}
}

func TestTheGuideMakesAWholeDump(t *testing.T) {
	if guide := harness.ReadFile(t, "../../../templates/guides/stuck.md.tmpl"); !strings.Contains(guide, gap.DumpCommand) {
		t.Errorf("the guide lacks %s", gap.DumpCommand)
	}
	dumped := strings.Split(strings.Fields(gap.DumpCommand)[2], ",")
	for _, k := range kinds {
		// kubectl fails on a kind that the cluster lacks. It finds budgets in whichever version they are served.
		if slices.Contains(dumped, k.resource) == (k.optional && k.name != snapshot.Budgets) {
			t.Errorf("%s is optional: %t, and the dump has %s", k.resource, k.optional, dumped)
		}
	}
}

func TestAForbiddenKindIsNamed(t *testing.T) {
	for fragment, want := range map[string]string{
		"/nodes":   "3 pods; You may not list nodes, so",
		"v1/pods":  "2 pods; You may not list pods outside namespace shop, so",
		"/pods":    "0 pods; You may not list pods, so",
		"nodepool": "3 pods; You may not list nodepools, so",
	} {
		t.Run(fragment, func(t *testing.T) {
			server := livetest.Start(t, livetest.Dump)
			server.Intercept = answering(always, fragment, http.StatusForbidden, "{}")
			s, _, err := list(t, Connection{Kubeconfig: server.Kubeconfig})
			if err != nil || len(s.Unseen) != 1 {
				t.Fatalf("%v, %+v", err, s)
			}
			if got := fmt.Sprintf("%d pods; %s", len(s.Pods), s.Unseen[0].Reason); !strings.HasPrefix(got, want) {
				t.Errorf("want %q, got %q", want, got)
			}
		})
	}
}

func TestAServerThatFailsIsNamedWithTheCause(t *testing.T) {
	silent := func(_ http.ResponseWriter, r *http.Request) bool {
		<-r.Context().Done()
		return true
	}
	for name, c := range map[string]struct {
		mishap intercept
		want   string
	}{
		"expired credentials": {answering(always, "/", http.StatusUnauthorized, ""), "rejected the kubeconfig's credentials"},
		"an error":            {answering(5, "/nodes", 500, `{"message": "etcd is away"}`), `did not list nodes: 500, "etcd is away"`},
		"always busy":         {answering(always, "/nodes", http.StatusTooManyRequests, ""), "did not list nodes: 429"},
		"always reset":        {breaking(always, halfAList), "could not be reached"},
		"no rights":           {answering(always, "/", http.StatusForbidden, "{}"), "forbids every list, also in namespace shop"},
		"always gone":         {answering(always, "/pods", http.StatusGone, "{}"), "did not list pods: 410"},
		"a login page":        {answering(always, "/", http.StatusOK, "<html>"), "gave something other than a list of"},
		"a list without end": {
			answering(always, "/nodes", http.StatusOK, `{"kind": "NodeList", "metadata": {"continue": "1"}}`), "other than a list of nodes",
		},
		"silence": {silent, "did not answer within 50ms"},
	} {
		t.Run(name, func(t *testing.T) {
			server := livetest.Start(t, livetest.Dump)
			server.Intercept = c.mishap
			connection := Connection{Kubeconfig: server.Kubeconfig}
			if name == "silence" {
				connection.Timeout = 50 * time.Millisecond
			}
			_, _, err := list(t, connection)
			if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), "at http://127.0.0.1:") {
				t.Errorf("want %q, got %v", c.want, err)
			}
		})
	}
}

func TestAConnectionThatFailsIsNamedWithTheCause(t *testing.T) {
	t.Setenv("KUBECONFIG", path.Join(t.TempDir(), "none"))
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	closed := httptest.NewServer(nil)
	closed.Close()
	secure := httptest.NewUnstartedServer(nil)
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer secure.Close()
	const plugin = "{exec: {apiVersion: client.authentication.k8s.io/v1, interactiveMode: Never, command: %s}}"
	for want, connection := range map[string]Connection{
		"No cluster is configured":            {},
		"no-such-file":                        {Kubeconfig: "no-such-file"},
		`context "staging" does not exist`:    {Kubeconfig: livetest.Kubeconfig(t, closed.URL, "{}"), Context: "staging"},
		"could not be reached":                {Kubeconfig: livetest.Kubeconfig(t, closed.URL, "{}")},
		"that the kubeconfig does not trust":  {Kubeconfig: livetest.Kubeconfig(t, secure.URL, "{}")},
		"executable no-such-plugin not found": {Kubeconfig: livetest.Kubeconfig(t, secure.URL, fmt.Sprintf(plugin, "no-such-plugin"))},
		"credential plugin, or raise": {
			Kubeconfig: livetest.Kubeconfig(t, secure.URL, fmt.Sprintf(plugin, `sleep, args: ["1"]`)), Timeout: 50 * time.Millisecond,
		},
	} {
		t.Run(want, func(t *testing.T) {
			if _, _, err := list(t, connection); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v", err)
			}
		})
	}
}
