package chart

import (
	"slices"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
)

func TestEmptyValuesOfAnEntry(t *testing.T) {
	const values = `
node: {volumeAttachLimit: 9, hostNetwork: true, enableWindows: false}
additionalDaemonSets: {a: {volumeAttachLimit: 0, hostNetwork: false}}`
	for version, lose := range map[string]bool{"2.67.0": true, "v1.67.0": true, "2.67.1": false, "v1.68.1": false} {
		t.Run(version, func(t *testing.T) {
			rendered := Render(installation(t, version, values))
			entry := rendered.Plugins[1]
			_, isFixed := entry.FixedLimit()
			warns := slices.ContainsFunc(rendered.Diagnostics, func(d finding.Finding) bool {
				return strings.Contains(d.Message, "cannot switch off")
			})
			if isFixed != lose || entry.Pod.HostNetwork != lose || warns != lose {
				t.Errorf("limit %v, host network %v, warning %v; want all %v", isFixed, entry.Pod.HostNetwork, warns, lose)
			}
		})
	}
}
