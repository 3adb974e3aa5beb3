package live

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/explain"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/kube"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/live/livetest"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

var dumpPlace = cluster.Place{File: "dump"}

func read(t *testing.T, text string) *snapshot.Snapshot {
	t.Helper()
	s, err := Reader{}.ReadDump(dumpPlace, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

var asText = cmp.Transformer("text", release.Version.String)

func differences(want, got *snapshot.Snapshot) string {
	return cmp.Diff(want, got, cmpopts.IgnoreUnexported(snapshot.Snapshot{}), cmpopts.IgnoreTypes(cluster.Place{}), asText)
}

// asJSON returns the sample's items, and the whole as kubectl indents it.
func asJSON(t testing.TB) (items []string, list string) {
	documents, err := value.Parse(livetest.Dump)
	if err != nil {
		t.Fatal(err)
	}
	for _, item := range documents[0].At("items").Items {
		text, _ := json.Marshal(item.Plain())
		items = append(items, string(text))
	}
	text, _ := json.MarshalIndent(documents[0].Plain(), "", "    ")
	return items, string(text)
}

// long makes a YAML list too long to be parsed at once, and moves none of its items.
func long(list string) string {
	return list + "# " + strings.Repeat(".", wholeDocument) + "\n"
}

func TestEveryFormOfADumpGivesTheSameSnapshot(t *testing.T) {
	items, list := asJSON(t)
	body, end, _ := strings.Cut(strings.TrimPrefix(livetest.Dump, "apiVersion: v1\nitems:\n"), "kind: List")
	indented := "apiVersion: v1\nitems: # all\n\n  " + strings.ReplaceAll(body, "\n", "\n  ") + "\nkind: List" + end
	want := read(t, livetest.Dump)
	for name, text := range map[string]string{
		"long":                    long(livetest.Dump),
		"long, with CRLF":         strings.ReplaceAll(long(livetest.Dump), "\n", "\r\n"),
		"long, as yq indents it":  long(indented),
		"after an empty document": "---\n# nothing\n---\n" + long(livetest.Dump) + "---\n",
		"documents":               "---\n" + strings.Join(items, "\n---\n"),
		"JSON":                    list,
		"an array from jq":        "[" + strings.Join(items, ",") + "]",
		"a stream from jq":        strings.Join(items, "\n"),
		"two lists":               `{"kind": "List", "items": null}` + list,
		"a list from the API server": `{"kind": "NodeList", "apiVersion": "v1", "items": [` +
			strings.NewReplacer(`"apiVersion":"v1",`, "", `"kind":"Node",`, "").Replace(items[0]) + "]}" + strings.Join(items[1:], ""),
	} {
		t.Run(name, func(t *testing.T) {
			if diff := differences(want, read(t, text)); diff != "" {
				t.Error(diff)
			}
			if !IsDump([]byte(text)) {
				t.Error("it is not recognized")
			}
		})
	}
}

func TestWhatIsKept(t *testing.T) {
	s := read(t, livetest.Dump)
	controller := s.Pods[snapshot.Name{Namespace: "kube-system", Name: "ebs-csi-controller-1"}]
	limit, _ := s.Plugins[0].FixedLimit()
	got := fmt.Sprintln(s.Now.UTC(), s.Unseen, s.Nodes["node-a"].Instance, s.Nodes["node-a"].Allocatable["cpu"], s.Region(),
		controller.Part, controller.HasRole, limit, s.Volumes["pvc-1"].Driver, s.Volumes["pvc-1"].ID, s.Volumes["pvc-1"].Zones)
	want := "2026-03-01 12:00:00 +0000 UTC [] i-a 15890 us-east-1 controller true 17 ebs.csi.aws.com vol-1 [us-east-1c]\n"
	if got != want {
		t.Errorf("want %sgot  %s", want, got)
	}
	if all := cmp.Diff(snapshot.New(), s, cmpopts.IgnoreUnexported(*s), asText); strings.Contains(all, "hunter2") {
		t.Error("a pod's environment is kept")
	}
}

func TestPods(t *testing.T) {
	for name, c := range map[string]struct{ fields, want string }{
		"an ephemeral volume": {
			"spec: {volumes: [{name: tmp, ephemeral: {}}, {name: old, awsElasticBlockStore: {volumeID: 'aws://z/vol-1'}}]}",
			"[web-1-tmp] [vol-1] map[] false ",
		},
		"sidecars add up, and init containers do not": {
			`spec: {containers: [{resources: {requests: {cpu: 1}}}], initContainers: [{resources: {requests: {cpu: 1}}},
			{restartPolicy: Always, resources: {requests: {cpu: 500m}}}]}`,
			"[] [] map[cpu:1500] false ",
		},
		"before its init container": {
			"status: {initContainerStatuses: [{state: {waiting: {reason: PodInitializing}}}]}", "[] [] map[] false ",
		},
		"in its init container": {"status: {initContainerStatuses: [{state: {running: {}}}]}", "[] [] map[] true "},
		"without its image": {
			"status: {containerStatuses: [{name: app, state: {waiting: {reason: ErrImagePull, message: hunter2}}}]}",
			"[] [] map[] true app is in ErrImagePull",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := read(t, "---\n{apiVersion: v1, kind: Pod, metadata: {name: web-1}, "+strings.ReplaceAll(c.fields, "\t", " ")+"}")
			p := s.Pods[snapshot.Name{Name: "web-1"}]
			if got := fmt.Sprintf("%v %v %v %v %s", p.Claims, p.InlineVolumes, p.Requests, p.Mounted, p.Trouble); got != c.want {
				t.Errorf("want %q, got %q", c.want, got)
			}
		})
	}
}

func TestWhatACureRestsOnIsRead(t *testing.T) {
	s := read(t, `---
{apiVersion: v1, kind: PersistentVolume, status: {phase: Released},
  metadata: {name: old, deletionTimestamp: "2026-03-01T11:00:00Z", labels: {velero.io/restore-name: nightly}},
  spec: {capacity: {storage: 2Gi}, claimRef: {namespace: shop, name: data, uid: u1}, awsElasticBlockStore: {volumeID: vol-1}}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
  spec: {resources: {requests: {storage: 3Gi}}, dataSource: {kind: VolumeSnapshot, name: monday}}}
---
{apiVersion: v1, kind: Node, metadata: {name: a, deletionTimestamp: "2026-03-01T11:00:00Z"}}
---
{apiVersion: v1, kind: Pod, metadata: {name: plugin}, spec: {containers: [{name: ebs-plugin, args: [node]}],
  volumes: [{name: scratch, ephemeral: {}}],
  affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms:
    [{matchFields: [{key: metadata.name, operator: In, values: [a]}]}]}}}}}`)
	volume, claim, pod := s.Volumes["old"], s.Claims[snapshot.Name{Name: "data"}], s.Pods[snapshot.Name{Name: "plugin"}]
	got := fmt.Sprintln(volume.Deleted, volume.Released, volume.InTree, volume.Restore, volume.Size, volume.Claim, volume.ClaimUID,
		claim.Size, claim.Source, s.Nodes["a"].Deleted, pod.Placement.Affinity != nil, pod.HasEphemeralClaim)
	if want := "true true true nightly 2Gi shop/data u1 3Gi VolumeSnapshot monday true true true\n"; got != want {
		t.Errorf("want %sgot  %s", want, got)
	}
}

func TestADeadlineIsNoSignOfTheTime(t *testing.T) {
	text := strings.Replace(livetest.Dump, "name: orders-0, namespace: shop,", `name: orders-0, deletionTimestamp: "2026-03-01T13:00:00Z",`, 1)
	if now := read(t, text).Now; !now.Equal(livetest.Now) {
		t.Errorf("now is %s", now)
	}
}

func TestWhatADumpLacksIsUnseen(t *testing.T) {
	oneNamespace := strings.NewReplacer("kube-system", "shop", "ebs-plugin", "app", "aws-ebs-csi-driver", "app").Replace(livetest.Dump)
	for text, want := range map[string]string{
		strings.ReplaceAll(livetest.Dump, "kind: CSINode", "kind: Other"): "[CSINode]",
		oneNamespace: "[DaemonSet Deployment Pod]",
	} {
		var kinds []snapshot.Kind
		for _, unseen := range read(t, text).Unseen {
			kinds = append(kinds, unseen.Kind)
		}
		if fmt.Sprint(kinds) != want {
			t.Errorf("want %s, got %s", want, kinds)
		}
	}
}

func TestTheRulesGetObjectsAtTheirLines(t *testing.T) {
	_, list := asJSON(t)
	secret := "- {apiVersion: v1, kind: Secret, metadata: {name: key}}\nkind: List"
	for name, text := range map[string]string{
		"short": strings.Replace(livetest.Dump, "kind: List", secret, 1), "long": long(livetest.Dump), "JSON": list,
	} {
		t.Run(name, func(t *testing.T) {
			lines := strings.Split(text, "\n")
			var got []string
			declare := func(_ cluster.Place, object *value.Node) error {
				got = append(got, object.TextAt("metadata", "name"))
				if line := lines[object.At("kind").Line-1]; !strings.Contains(line, object.TextAt("kind")) {
					t.Errorf("the kind of %s is said to be in %q", got[len(got)-1], line)
				}
				return nil
			}
			_, err := Reader{Declare: declare}.ReadDump(dumpPlace, []byte(text))
			want := "ebs.csi.aws.com gp3 ebs-csi-node aws-node ebs-csi-controller orders-0 orders-1 data-orders-0 data-orders-1 pvc-0 pvc-1"
			if err != nil || strings.Join(got, " ") != want {
				t.Errorf("got %s, %v", got, err)
			}
		})
	}
}

func TestBadDumps(t *testing.T) {
	_, list := asJSON(t)
	half, _, _ := strings.Cut(livetest.Dump, "- apiVersion: apps/v1")
	for name, c := range map[string]struct{ text, want string }{
		"cut short":              {half, "dump: the list ends without its kind"},
		"long, cut short":        {long(half), "dump: the list ends without its kind"},
		"JSON cut short":         {list[:len(list)/2], "dump: the JSON ends early"},
		"JSON cut between items": {`{"items": [{"kind": "A"},`, "dump: the JSON ends early"},
		"a quoted number": {
			strings.Replace(livetest.Dump, "count: 17", `count: "17"`, 1),
			`dump:22: CSINode "node-a": spec.drivers.allocatable.count cannot be a string`,
		},
		"a bad time":     {strings.Replace(livetest.Dump, "2026-03-01T08:00:00Z", "noon", 1), `dump:3: Node "node-a": a time is not in the form`},
		"a broken item":  {long(strings.Replace(livetest.Dump, "{name: gp3}", "{name: gp3}}", 1)), "dump:3"},
		"broken JSON":    {"{\n\"items\": [\n{},\n{oops}]}", "dump:4: not valid JSON"},
		"no objects":     {"[\n1]", "dump:2: not a Kubernetes object"},
		"text after all": {list + "\nError from server", "not valid JSON"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := (Reader{}).ReadDump(dumpPlace, []byte(c.text)); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("want %q, got %v", c.want, err)
			}
		})
	}
}

func FuzzReadDump(f *testing.F) {
	items, _ := asJSON(f)
	f.Add(livetest.Dump)
	f.Add(`{"items": [null]}`)
	f.Add("items: [null, 1, []]\nkind: List")
	f.Add(items[0] + items[9] + items[11] + items[13])
	f.Fuzz(func(_ *testing.T, text string) {
		reader := Reader{Declare: new(kube.Set).AddObject}
		if s, err := reader.ReadDump(dumpPlace, []byte(text)); err == nil {
			explain.Explain(explain.Input{Snapshot: s, Catalog: catalog.Embedded()})
			Complete(&cluster.Cluster{}, s)
		}
	})
}

func TestAnInTreeVolumeIsHeldByItsZoneAlone(t *testing.T) {
	s := read(t, "---\n"+`{apiVersion: v1, kind: PersistentVolume, metadata: {name: a}, spec: {awsElasticBlockStore: {volumeID: vol-1},
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions:
    [{key: failure-domain.beta.kubernetes.io/zone, operator: In, values: [us-east-1a]}]}]}}}}`)
	if volume := s.Volumes["a"]; volume.Affinity != nil || len(volume.Zones) != 1 || volume.Zones[0] != "us-east-1a" {
		t.Errorf("got %+v", volume)
	}
}

// TestADumpIsReadAsItsManifestsAre gives the same DaemonSet to the snapshot and to the rules' reader.
func TestADumpIsReadAsItsManifestsAre(t *testing.T) {
	const maxENI = `env: [{name: MAX_ENI, value: "2"}]`
	for container, want := range map[string]string{
		`name: cni, image: "a/amazon-k8s-cni:v1", ` + maxENI:                                         "2 true []",
		`name: aws-node, image: "mirror/cni:v1", ` + maxENI:                                          "2 true []",
		`name: aws-node, image: a, env: [{name: MAX_ENI, valueFrom: {configMapKeyRef: {key: a}}}]`:   "0 false []",
		`name: a, image: "a/aws-ebs-csi-driver@sha256:1", command: [d, --volume-attach-limit, "9"]`:  "0 false [9]",
		`name: ebs-plugin, image: "mirror/csi:v1", args: [node, --volume-attach-limit=7], ` + maxENI: "0 false [7]",
		`name: ebs-plugin, image: "a/aws-ebs-csi-driver:v1", args: [metadataLabeler]`:                "0 false []",
	} {
		var set kube.Set
		text := "{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: a}, spec: {template: {spec: {containers: [{" + container + "}]}}}}"
		s, err := Reader{Declare: set.AddObject}.ReadDump(dumpPlace, []byte("---\n"+text))
		if err != nil {
			t.Fatal(err)
		}
		parts, _ := set.Parts()
		part := parts[0]
		Complete(&part, s)
		describe := func(enis int, plugins []cluster.Plugin) string {
			limits := []int{}
			for _, p := range plugins {
				limits = append(limits, *p.Limit)
			}
			return fmt.Sprint(enis, !part.NetworkUnknown, limits)
		}
		var declared []cluster.Plugin
		for _, driver := range part.Drivers {
			declared = driver.Observed.Plugins
		}
		if a, b := describe(s.Network.MaxENIs, s.Plugins), describe(part.Network.MaxENIs, declared); a != want || b != want {
			t.Errorf("%s: want %s, got %s in the snapshot and %s for the rules", container, want, a, b)
		}
	}
}

func TestTheDriversVersionIsKept(t *testing.T) {
	s := read(t, `---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {template: {spec: {containers: [{image: "a/aws-ebs-csi-driver:v1.66.0"}]}}}}`)
	if s.Driver.String() != "1.66.0" {
		t.Errorf("got %q", s.Driver)
	}
}
