// Package live reads a running cluster, from its API server or from a dump, and keeps only the fields that we use.
package live

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// Reader says what is wanted of a cluster. The zero value reads a snapshot and nothing else.
type Reader struct {
	// Declare gets, one at a time, the objects that the rules read as they read manifests.
	Declare func(cluster.Place, *value.Node) error
	// LeavesPods keeps pods, claims and volumes from Declare, for a caller that takes them from the snapshot.
	LeavesPods bool
}

// collector fills a snapshot.
type collector struct {
	*snapshot.Snapshot
	Reader
	// at is the place of the object at hand.
	at cluster.Place
	// newest is the latest time that any object has shown.
	newest time.Time
	// counts and namespaces tell what a dump was asked for.
	counts     map[snapshot.Kind]int
	namespaces map[string]bool
	// placements holds that of the last pod of each owner.
	placements map[snapshot.Owner]*corev1.PodSpec
}

func (r Reader) newCollector() *collector {
	return &collector{
		Snapshot: snapshot.New(), Reader: r, counts: map[snapshot.Kind]int{}, namespaces: map[string]bool{},
		placements: map[snapshot.Owner]*corev1.PodSpec{},
	}
}

// listed is one object, as JSON or as a tree. Each form is made from the other when it is needed.
type listed struct {
	data []byte
	tree *value.Node
	// line is the line on which it begins in a dump, and 0 for an object from the API server.
	line   int
	header header
}

type header struct {
	APIVersion, Kind string
	Metadata         snapshot.Name
}

func (o *listed) json() ([]byte, error) {
	if o.data != nil {
		return o.data, nil
	}
	return json.Marshal(o.tree.Plain())
}

// take reads one object.
func (c *collector) take(source cluster.Place, o listed) error {
	c.at = source.At(o.line)
	k, ours := kindOf(o.header.APIVersion, o.header.Kind)
	if ours {
		c.counts[k.name]++
	}
	if k.namespaced {
		c.namespaces[o.header.Metadata.Namespace] = true
	}
	if k.keep != nil {
		data, err := o.json()
		if err == nil {
			err = k.keep(c, data)
		}
		if err != nil {
			return c.at.Fault(fmt.Errorf("%s %q: %s", k.name, o.header.Metadata.Name, decodingFault(err)))
		}
	}
	if c.Declare == nil || ours && !c.bearsOnRules(k, o) || o.header.Kind == "Secret" {
		return nil
	}
	tree, err := o.asTree()
	if err != nil || tree == nil {
		return source.Fault(err)
	}
	return c.Declare(source, tree)
}

// bearsOnRules spares the rules' reader the pods without volumes, which are most of a cluster.
func (c *collector) bearsOnRules(k kind, o listed) bool {
	if c.LeavesPods && (k.name == snapshot.Pods || k.name == snapshot.Claims || k.name == snapshot.Volumes) {
		return false
	} else if k.name == snapshot.Pods {
		pod := c.Pods[o.header.Metadata]
		return pod != nil && pod.HasVolumes()
	}
	return k.forRules
}

// decodingFault words an error of encoding/json without the names of Go's types, and without the value.
func decodingFault(err error) string {
	const step = ". Give the dump as kubectl prints it"
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		kind, _, _ := strings.Cut(mismatch.Value, " ")
		return cmp.Or(mismatch.Field, "it") + " cannot be a " + strings.Replace(kind, "array", "list", 1) + step
	}
	if _, ok := errors.AsType[*time.ParseError](err); ok {
		return "a time is not in the form 2026-01-31T12:00:00Z" + step
	}
	return "a quantity or another value is invalid" + step
}

// saw notes a time that has passed, and returns it.
func (c *collector) saw(t metav1.Time) time.Time {
	if t.After(c.newest) {
		c.newest = t.Time
	}
	return t.Time
}

// finish puts in order what may have arrived in any.
func (c *collector) finish(now time.Time) *snapshot.Snapshot {
	c.Now = now
	slices.SortFunc(c.Plugins, func(a, b cluster.Plugin) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortFunc(c.Unseen, func(a, b snapshot.Unseen) int { return cmp.Compare(a.Kind, b.Kind) })
	return c.Snapshot
}

func nameOf(object metav1.Object) snapshot.Name {
	return snapshot.Name{Namespace: object.GetNamespace(), Name: object.GetName()}
}

// lastSegment returns what follows the last slash, such as the id in aws://us-east-1a/vol-0bb1ee9c59905421f.
func lastSegment(path string) string { return path[strings.LastIndex(path, "/")+1:] }
