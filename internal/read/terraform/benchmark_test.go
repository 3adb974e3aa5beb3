package terraform

import (
	"bytes"
	"encoding/json"
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
)

// largePlan grows a real plan to 50 MiB, by putting copies of its resources in modules.
// One copy in so many keeps its types, which are all read; the rest stand for the resources that are not.
func largePlan(b *testing.B, oneIn int) []byte {
	b.Helper()
	var plan object
	if err := json.Unmarshal(casePlan(b, "plan-sound"), &plan); err != nil {
		b.Fatal(err)
	}
	encode := func(tree any) []byte {
		text, _ := json.Marshal(tree)
		return text
	}
	values, config := within(plan, "planned_values", "root_module"), within(plan, "configuration", "root_module")
	changes, module, source := encode(plan["resource_changes"]), encode(values), json.RawMessage(encode(config))
	var allChanges, modules []json.RawMessage
	for i := range 50<<20/(len(changes)+len(module)+len(source)) + 1 {
		name := fmt.Sprint("copy", i)
		move := func(text []byte) []byte {
			text = bytes.ReplaceAll(text, []byte(`"address":"`), []byte(`"address":"module.`+name+"."))
			if i%oneIn != 0 {
				text = bytes.ReplaceAll(text, []byte(`"type":"aws_`), []byte(`"type":"xyz_`))
			}
			// Only the plan's own cluster stays.
			return bytes.ReplaceAll(text, []byte(`"type":"aws_eks_cluster"`), []byte(`"type":"xyz_eks_cluster"`))
		}
		var moved []json.RawMessage
		if err := json.Unmarshal(move(changes), &moved); err != nil {
			b.Fatal(err)
		}
		allChanges, modules = append(allChanges, moved...), append(modules, move(module))
		within(config, "module_calls", name)["module"] = source
	}
	for _, change := range allChanges {
		plan["resource_changes"] = append(plan["resource_changes"].([]any), change)
	}
	values["child_modules"] = modules
	return encode(plan)
}

func cost(run func()) (seconds, allocated float64) {
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	start := time.Now()
	run()
	seconds = time.Since(start).Seconds()
	runtime.ReadMemStats(&after)
	return seconds, float64(after.TotalAlloc - before.TotalAlloc)
}

// BenchmarkReadAndCheck compares reading and checking a plan with decoding it by encoding/json, in time and in bytes allocated.
func BenchmarkReadAndCheck(b *testing.B) {
	for _, oneIn := range []int{20, 1} {
		b.Run(fmt.Sprintf("one in %d resources read", oneIn), func(b *testing.B) {
			data := largePlan(b, oneIn)
			var ourTime, ourMemory, baseTime, baseMemory float64
			for b.Loop() {
				seconds, allocated := cost(func() { checked(b, data) })
				ourTime, ourMemory = ourTime+seconds, ourMemory+allocated
				seconds, allocated = cost(func() {
					if err := json.Unmarshal(data, new(any)); err != nil {
						b.Fatal(err)
					}
				})
				baseTime, baseMemory = baseTime+seconds, baseMemory+allocated
			}
			b.ReportMetric(float64(len(data))/(1<<20), "MiB")
			b.ReportMetric(float64(len(clustersOf(b, data)[0].Groups)), "groups")
			b.ReportMetric(ourTime/float64(b.N), "s/check")
			harness.Target(b, "time-ratio", ourTime/baseTime, 3)
			harness.Target(b, "memory-ratio", ourMemory/baseMemory, 2)
		})
	}
}
