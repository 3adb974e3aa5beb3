package render

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// mostAttempts bounds the builds of one overlay, each of which may find one more entry that has lost its target.
const mostAttempts = 20

// lostTarget matches kustomize's complaint that a replica count, or a ConfigMap to merge, has no object.
var lostTarget = regexp.MustCompile(
	`resource with name (\S+) does not match a config|Name:"([^"]+)".* does not exist; cannot merge`)

// loosen changes the draft after a failure, and tells whether another build is worth trying.
// It leaves out what no rule reads and few checkouts can build, and what only changes objects that were left out.
func (d *draft) loosen(complaint string) bool {
	changed := false
	if !d.loosened {
		d.loosened = true
		for file := range d.fields {
			changed = d.drop(file, "secretGenerator", anyEntry) || changed
			changed = d.drop(file, "generators", func(entry any) bool { return d.decrypts(file, entry) }) || changed
		}
		// A patch may be meant for one of those secrets.
		d.partial = d.partial || changed && strings.Contains(complaint, "Secret")
		for file := range d.fields {
			changed = d.partial && d.aimPatches(file) || changed
		}
	}
	if match := lostTarget.FindStringSubmatch(complaint); match != nil && d.partial {
		isLost := func(entry any) bool {
			fields, _ := entry.(map[string]any)
			return fields["name"] == match[1]+match[2]
		}
		for file := range d.fields {
			changed = match[1] != "" && d.drop(file, "replicas", isLost) || changed
			changed = match[2] != "" && d.drop(file, "configMapGenerator", isLost) || changed
		}
	}
	return changed
}

// documentsOf returns what an entry holds or names.
func (d *draft) documentsOf(file string, entry any) []*value.Node {
	written, _ := entry.(string)
	if strings.ContainsAny(written, "\n{") {
		documents, _ := value.Parse(written) // the build reports what is broken
		return documents
	}
	return d.source(filepath.Join(filepath.Dir(file), written)).documents
}

// decrypts tells whether a generator is one of the plugins that make Secrets from encrypted files.
func (d *draft) decrypts(file string, entry any) bool {
	return slices.ContainsFunc(d.documentsOf(file, entry), func(document *value.Node) bool {
		return strings.Contains(strings.ToLower(document.TextAt("kind")), "sops")
	})
}

// aimPatches gives each patch a target, as kustomize passes over only such a patch when nothing matches.
func (d *draft) aimPatches(file string) bool {
	var aimed []any
	aim := func(entry any) bool {
		documents := d.documentsOf(file, entry)
		for _, document := range documents {
			patch, _ := json.Marshal(document.Plain())
			name := regexp.QuoteMeta(document.TextAt("metadata", "name"))
			target := map[string]any{"kind": document.TextAt("kind"), "name": name}
			aimed = append(aimed, map[string]any{"patch": string(patch), "target": target})
		}
		return len(documents) > 0
	}
	d.drop(file, "patchesStrategicMerge", aim)
	d.drop(file, "patches", func(entry any) bool {
		fields, isMap := entry.(map[string]any)
		switch {
		case !isMap:
			return aim(entry)
		case fields["target"] == nil && fields["path"] != nil:
			return aim(fields["path"])
		case fields["target"] == nil:
			return aim(fields["patch"])
		}
		aimed = append(aimed, entry) // the order of patches matters
		return true
	})
	if len(aimed) == 0 {
		return false
	}
	rest, _ := d.fields[file]["patches"].([]any)
	d.fields[file]["patches"] = append(aimed, rest...)
	return true
}
