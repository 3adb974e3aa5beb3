package live

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/pager"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
)

// atOnce is how many kinds are listed together: enough to hide the network's delay, and no burden to the server.
const atOnce = 4

// listing is one reading of a cluster.
type listing struct {
	server   *Server
	progress func(objects int)

	// mutex guards what follows.
	mutex sync.Mutex
	*collector
	// isAllowed is set once any list has been given.
	isAllowed bool
	objects   int
	now       time.Time
}

// ReadCluster lists the cluster's objects. A kind that may not be listed is named in Unseen.
// It calls progress, which may be nil, after each page.
func (r Reader) ReadCluster(
	ctx context.Context, server *Server, progress func(objects int),
) (*snapshot.Snapshot, error) {
	l := &listing{server: server, progress: progress, collector: r.newCollector(), now: time.Now()}
	// The first request goes alone, so that a credential plugin runs, or fails, once.
	if _, err := server.get(ctx, "/version", nil); err != nil {
		return nil, err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for _, k := range kinds {
		if k.keep != nil || r.Declare != nil {
			group.Go(func() error { return l.kind(ctx, k) })
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	if !l.isAllowed {
		return nil, fmt.Errorf("%s forbids every list, also in namespace %s, so nothing was checked. "+
			"If this is the right --context, have an administrator run: ebsk8s role | kubectl apply -f - && "+
			"kubectl create clusterrolebinding ebsk8s --clusterrole=ebsk8s --group=YOUR_GROUP", server, server.Namespace)
	}
	return l.finish(l.now), nil
}

func (l *listing) kind(ctx context.Context, k kind) error {
	last, err := l.pages(ctx, k, "")
	if err == nil && last.code == http.StatusNotFound && k.optional {
		k.apiVersion += "beta1"
		last, err = l.pages(ctx, k, "")
	}
	switch {
	case err != nil, last.code == http.StatusOK, last.code == http.StatusNotFound && k.optional:
		return err
	case last.code != http.StatusForbidden:
		return l.server.refused(k, last)
	}
	reason := "You may not list " + k.resource
	if k.namespaced {
		if last, err = l.pages(ctx, k, l.server.Namespace); err != nil {
			return err
		} else if last.code == http.StatusOK {
			reason += " outside namespace " + l.server.Namespace
		}
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	reason += ", so nothing is concluded from the absence of one."
	l.Unseen = append(l.Unseen, snapshot.Unseen{Kind: k.name, Reason: reason, Step: gap.BindRole})
	return nil
}

type page struct {
	Kind     string
	Metadata metav1.ListMeta
	Items    []item
}

// item is an object of a page, whose bytes it shares.
type item struct {
	data     []byte
	Metadata snapshot.Name
}

// UnmarshalJSON keeps the data without a copy, which is safe under json.Unmarshal.
func (i *item) UnmarshalJSON(data []byte) error {
	i.data = data
	return json.Unmarshal(data, &struct{ Metadata *snapshot.Name }{&i.Metadata})
}

// errRefused ends a list whose last answer says why.
var errRefused = errors.New("refused")

// pages reads one list, and returns the last answer. Each page is taken in as it comes, so the pager keeps none.
// If a token expires, the pager asks for the whole list at once.
func (l *listing) pages(ctx context.Context, k kind, namespace string) (last answer, err error) {
	seen := map[snapshot.Name]bool{}
	_, _, err = pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		query := url.Values{"limit": {strconv.FormatInt(options.Limit, 10)}, "continue": {options.Continue}}
		switch last, err = l.server.get(ctx, k.path(namespace), query); {
		case err != nil:
			return nil, err
		case last.code == http.StatusGone && options.Continue != "":
			return nil, apierrors.NewResourceExpired("")
		case last.code != http.StatusOK:
			return nil, errRefused
		}
		var p page
		err := json.Unmarshal(last.body, &p)
		if next := p.Metadata.Continue; err != nil || p.Kind != string(k.name)+"List" ||
			next != "" && (next == options.Continue || options.Limit == 0) {
			return nil, fmt.Errorf("%s gave something other than a list of %s. Check the kubeconfig's server.",
				l.server, k.resource)
		}
		return &metav1.List{ListMeta: p.Metadata}, l.page(k, p, last, seen)
	}).List(ctx, metav1.ListOptions{})
	if errors.Is(err, errRefused) {
		return last, nil
	}
	return last, err
}

func (l *listing) page(k kind, p page, a answer, seen map[snapshot.Name]bool) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.isAllowed = true
	// Ages are measured by the server's clock, as ours may be off.
	if now, err := http.ParseTime(a.header.Get("Date")); err == nil {
		l.now = now
	}
	for _, i := range p.Items {
		if seen[i.Metadata] {
			continue
		}
		seen[i.Metadata] = true
		h := header{APIVersion: k.apiVersion, Kind: string(k.name), Metadata: i.Metadata}
		if err := l.take(clusterPlace, listed{data: i.data, header: h}); err != nil {
			return err
		}
	}
	if l.objects += len(p.Items); l.progress != nil {
		l.progress(l.objects)
	}
	return nil
}

// clusterPlace is where the objects from an API server are said to be.
var clusterPlace = cluster.Place{File: "cluster"}
