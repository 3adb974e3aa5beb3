package ebs

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"text/template/parse"
	"unicode/utf8"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
)

const (
	tagPrefix   = "tagSpecification"
	maxTagKey   = 128
	maxTagValue = 256
)

var (
	reservedTags = []string{"CSIVolumeName", "CSIVolumeSnapshotName", cluster.DriverProvisioner + "/cluster"}
	// templateFields are what a tag's value can name between {{ and }}.
	templateFields = []string{"PVCName", "PVCNamespace", "PVName"}
	templateField  = regexp.MustCompile(`\{\{[^}."]*\.(\w+)`)
)

func (j *judgement) checkTags() {
	for _, parameters := range []map[string]string{j.Class.Parameters, j.Attributes} {
		for _, name := range slices.Sorted(maps.Keys(parameters)) {
			if strings.HasPrefix(name, tagPrefix) {
				j.checkTag(name, parameters[name])
			}
		}
	}
}

func (j *judgement) checkTag(name, tag string) {
	key, value, hasValue := strings.Cut(tag, "=")
	switch {
	case cluster.IsUnknown(key):
	case !hasValue:
		j.warn("value of "+name, "Parameter %s must have the form key=value.", name)
	case j.SkipsInvalidTags:
	case key == "" || utf8.RuneCountInString(key) > maxTagKey:
		j.warn("value of "+name, "The tag in %s needs a key of 1 to %d characters.", name, maxTagKey)
	case strings.HasPrefix(strings.ToLower(key), "aws:"):
		j.warn("value of "+name, "The tag in %s begins with aws:, which EC2 reserves.", name)
	case !j.Class.NeedsDriver():
	case slices.Contains(reservedTags, key) || strings.HasPrefix(key, "kubernetes.io"):
		j.warn("value of "+name, "The driver reserves the tag %q in %s.", key, name)
	case strings.HasPrefix(key, cluster.DriverProvisioner+"/"):
		j.warnIf("value of "+name, j.driverDoes(release.DriverReservesItsTagPrefix),
			"The driver reserves the tag %q in %s.", key, name)
	case cluster.IsUnknown(value):
	case strings.Contains(value, "{{"):
		j.checkTemplate(name, value)
	case utf8.RuneCountInString(value) > maxTagValue:
		j.warn("value of "+name, "The tag in %s has a value of more than %d characters.", name, maxTagValue)
	}
}

// checkTemplate passes over names that are far from the driver's: they are for a tool that renders the file first.
func (j *judgement) checkTemplate(name, value string) {
	tree := parse.New(name)
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(value, "", "", map[string]*parse.Tree{}); err != nil {
		j.warn("value of "+name, "The tag in %s is not a valid template.", name)
		return
	}
	for _, match := range templateField.FindAllStringSubmatch(value, -1) {
		if meant, isNear := phrase.NearMiss(match[1], templateFields); isNear {
			j.warn("value of "+name, "The tag in %s names .%s, which the driver spells .%s.", name, match[1], meant)
		}
	}
}
