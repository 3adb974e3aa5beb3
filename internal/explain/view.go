package explain

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/schedule"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// view is a snapshot with its indexes. Every list in it is sorted.
type view struct {
	*snapshot.Snapshot
	catalog      catalog.Catalog
	minAge       time.Duration
	kubectlFlags []string

	nodes []*snapshot.Node
	pods  []*snapshot.Pod
	// podsOn holds, by node, the pods that have not ended and that the scheduler counts there.
	podsOn map[string][]*snapshot.Pod
	// holders holds, by claim, the pods that have a node. Some may have ended.
	holders     map[snapshot.Name][]*snapshot.Pod
	controllers []*snapshot.Pod
	// unplacedPlugins holds the plugin's pods that wait for the scheduler, by node.
	unplacedPlugins map[string]*snapshot.Pod
	// released holds the EBS volumes whose claim is gone, by its name.
	released map[snapshot.Name][]*snapshot.Volume
	// attachmentsOf goes by the volume's id, and attachmentsOn by node.
	attachmentsOf, attachmentsOn map[string][]*snapshot.Attachment
	// events are newest first.
	events map[subject][]snapshot.Event

	// What many pods ask of all nodes or all pods is worked out once.
	nodeZones     []string
	region        string
	lostNodes     int
	hasNodePools  bool
	hasKubeSystem bool
	// lastServed is when the controller last made a volume, or was given an attachment that it has made.
	lastServed time.Time
	// open counts, by zone, the nodes that take new pods.
	open map[string]int

	// scheduled returns the nodes as the scheduler sees them, in the order of nodes.
	scheduled func() *schedule.Cluster
	// surveys goes by the likeness of pods.
	surveys map[string]*survey
}

type subject struct {
	kind snapshot.Kind
	name snapshot.Name
}

func newView(input Input) *view {
	v := &view{
		Snapshot: input.Snapshot, catalog: input.Catalog, minAge: input.MinAge, kubectlFlags: input.KubectlFlags,
		holders: map[snapshot.Name][]*snapshot.Pod{}, unplacedPlugins: map[string]*snapshot.Pod{},
		released:      map[snapshot.Name][]*snapshot.Volume{},
		podsOn:        map[string][]*snapshot.Pod{},
		attachmentsOf: map[string][]*snapshot.Attachment{}, attachmentsOn: map[string][]*snapshot.Attachment{},
		events: map[subject][]snapshot.Event{}, surveys: map[string]*survey{}, open: map[string]int{},
		scheduled: sync.OnceValue(func() *schedule.Cluster { return schedule.Observe(input.Snapshot) }),
	}
	v.nodes = slices.SortedFunc(maps.Values(v.Nodes), byName)
	v.lostNodes = len(list.Where(v.nodes, v.isLost))
	v.hasNodePools = slices.ContainsFunc(v.nodes, func(n *snapshot.Node) bool { return n.Labels[cluster.NodePoolLabel] != "" })
	for _, node := range list.Where(v.nodes, (*snapshot.Node).IsOpen) {
		v.open[node.Zone()]++
	}
	v.nodeZones = list.Distinct(list.Map(v.nodes, (*snapshot.Node).Zone))
	if v.region = v.Region(); v.EC2 != nil {
		v.region = cmp.Or(v.EC2.Region, v.region)
	}
	v.pods = slices.SortedFunc(maps.Values(v.Pods), func(a, b *snapshot.Pod) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name.Name, b.Name.Name))
	})
	for _, pod := range v.pods {
		v.hasKubeSystem = v.hasKubeSystem || pod.Namespace == "kube-system"
		if !pod.HasEnded() {
			v.indexPod(pod)
		}
		for _, claim := range pod.Claims {
			if name := (snapshot.Name{Namespace: pod.Namespace, Name: claim}); pod.Node != "" {
				v.holders[name] = append(v.holders[name], pod)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(v.Volumes)) {
		volume := v.Volumes[name]
		if volume.Released && !volume.Deleted && cluster.IsEBSDriver(volume.Driver) {
			v.released[volume.Claim] = append(v.released[volume.Claim], volume)
		}
		if volume.Driver == cluster.DriverProvisioner && volume.Provisioned && volume.Created.After(v.lastServed) {
			v.lastServed = volume.Created
		}
	}
	for _, name := range slices.Sorted(maps.Keys(v.Attachments)) {
		a := v.Attachments[name]
		v.attachmentsOf[v.IDOf(a)] = append(v.attachmentsOf[v.IDOf(a)], a)
		v.attachmentsOn[a.Node] = append(v.attachmentsOn[a.Node], a)
		if a.Driver == cluster.DriverProvisioner && a.Attached && a.Created.After(v.lastServed) {
			v.lastServed = a.Created
		}
	}
	newestFirst := func(a, b snapshot.Event) int {
		return cmp.Or(b.Last.Compare(a.Last), cmp.Compare(a.Message, b.Message))
	}
	for _, event := range slices.SortedFunc(slices.Values(v.Events), newestFirst) {
		about := subject{event.Kind, event.Object}
		v.events[about] = append(v.events[about], event)
	}
	return v
}

func byName(a, b *snapshot.Node) int { return cmp.Compare(a.Name, b.Name) }

func (v *view) indexPod(pod *snapshot.Pod) {
	if node := v.Destination(pod); node != "" {
		v.podsOn[node] = append(v.podsOn[node], pod)
	}
	if pod.Part == snapshot.Controller {
		v.controllers = append(v.controllers, pod)
	}
	if pod.Part == snapshot.NodePlugin && pod.Node == "" && pod.Placement != nil {
		host, _ := schedule.HostOf(corev1.PodSpec{Affinity: pod.Placement.Affinity})
		v.unplacedPlugins[host.Name] = pod
	}
}

func (v *view) age(t time.Time) time.Duration {
	if t.IsZero() {
		return 0
	}
	return max(v.Now.Sub(t), 0)
}

// isRecent tells whether too little time has passed for what began then to have finished.
func (v *view) isRecent(t time.Time) bool { return !t.IsZero() && v.age(t) < v.minAge }

// slowSteps is how many times the minimum age a new node may take to arrive, or a volume to grow.
const slowSteps = 5

// eventsOf leaves out those of an earlier object of the same name.
func (v *view) eventsOf(about subject, uid string, reasons ...string) []snapshot.Event {
	return list.Where(v.events[about], func(event snapshot.Event) bool {
		return slices.Contains(reasons, event.Reason) && (event.UID == uid || event.UID == "" || uid == "")
	})
}

func (v *view) podEvents(pod *snapshot.Pod, reasons ...string) []snapshot.Event {
	return v.eventsOf(subject{snapshot.Pods, pod.Name}, pod.UID, reasons...)
}

func (v *view) claimEvents(claim *snapshot.Claim, reasons ...string) []snapshot.Event {
	return v.eventsOf(subject{snapshot.Claims, claim.Name}, claim.UID, reasons...)
}
