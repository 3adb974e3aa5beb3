package check_test

import (
	"strings"
	"testing"
)

func autoscalerWith(version, arguments string) string {
	return object("apps/v1", "Deployment", "cluster-autoscaler", "spec: {template: {spec: {containers: [{image: "+
		"'example.com/cluster-autoscaler:v"+version+"', command: [./cluster-autoscaler, "+arguments+"]}]}}}")
}

func TestAutoscalerSettings(t *testing.T) {
	const key, counts = "ebs.csi.aws.com/agent-not-ready", "--enable-csi-node-aware-scheduling"
	tainted := func(version, arguments string) scene {
		return scene{group: withStartupTaint, more: autoscalerWith(version, arguments)}
	}
	empty := func(version, arguments string) scene {
		return scene{group: "instanceType: m7i.large, minSize: 0, maxSize: 3", more: autoscalerWith(version, arguments)}
	}
	twice := tainted("1.33.0", "")
	twice.more += strings.Replace(autoscalerWith("1.33.0", "--startup-taint="+key), "name: cluster-", "name: other-", 1)
	cases{
		"not told":            {tainted("1.33.0", "--v=4"), "Give the autoscaler --startup-taint=" + key},
		"told":                {tainted("1.33.0", "--startup-taint=a, --startup-taint="+key), silent},
		"in two arguments":    {tainted("1.33.0", "--startup-taint, "+key), silent},
		"of another taint":    {tainted("1.33.0", "--startup-taint=a"), "is not told of"},
		"an old release":      {tainted("1.28.0", ""), "--ignore-taint=" + key},
		"told the old way":    {tainted("1.28.0", "--ignore-taint="+key), silent},
		"by its prefix":       {tainted("1.36.0", "--startup-taint-prefix=ebs.csi.aws.com/"), silent},
		"a placeholder":       {tainted("1.33.0", "'${flags}'"), notChecked + "flags are not known"},
		"two that differ":     {twice, notChecked + "several times"},
		"no autoscaler":       {scene{group: withStartupTaint}, silent},
		"counts volumes":      {empty("1.35.0", counts), `"db" would not grow from 0 nodes`},
		"switched off":        {empty("1.35.0", counts+"=false"), silent},
		"never empty":         {scene{group: "instanceType: m7i.large, minSize: 1", more: autoscalerWith("1.35.0", counts)}, silent},
		"the last such":       {empty("1.35.2", counts), "Switch the flag off"},
		"upgraded":            {empty("1.36.0", counts), silent},
		"of no known release": {empty("-next", counts), notChecked + "--autoscaler-version"},
	}.judge(t, "autoscaler-settings")
}
