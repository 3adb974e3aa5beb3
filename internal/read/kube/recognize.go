package kube

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

var kindField = regexp.MustCompile(`kind["']?[ \t]*:[ \t]*["']?([A-Za-z0-9]+)`)

// Recognize tells whether a text seems to hold a kind that Set reads. It does not parse,
// so that it also tells a broken file or a template of ours from one that is not our concern.
func Recognize(text string) bool {
	_, bears := mayHold(text)
	return bears
}

// mayHold tells what a text may hold, by the kinds that it names, and whether any of them is read.
func mayHold(text string) (holds gap.Things, bears bool) {
	named := map[string]bool{}
	for _, match := range kindField.FindAllStringSubmatch(text, -1) {
		named[strings.TrimSuffix(match[1], "List")] = true
	}
	// Accounts matter only beside the driver's own objects.
	delete(named, "ServiceAccount")
	for group, names := range leadingKinds {
		isNamed := func(name string) bool { return named[name] }
		bears = bears || strings.Contains(text, group) && slices.ContainsFunc(names, isNamed)
	}
	for _, k := range kinds {
		// kOps also reads its group without the domain.
		if named[k.name] && strings.Contains(text, strings.TrimSuffix(k.group(), ".k8s.io")) {
			holds |= k.holds
			bears = true
		}
	}
	if bears && strings.Contains(text, "ebs-csi") {
		holds = gap.Anything
	}
	return holds, bears
}

// MayHoldObjects is a quick test for a text that is worth parsing. One of an object's two keys may be misspelled.
func MayHoldObjects(text string) bool {
	return strings.Contains(text, "apiVersion") || strings.Contains(text, "kind") && strings.Contains(text, "metadata")
}

// HoldsObject tells whether a text holds an object of any kind. A path that lacks its file() holds none.
func HoldsObject(text string) bool {
	isObject := func(node *value.Node) bool {
		return node.IsUnknown() || node.At("kind") != nil || node.At("apiVersion") != nil
	}
	for document, err := range documents(text) {
		if err == nil && (isObject(document) || slices.ContainsFunc(document.Items, isObject)) {
			return true
		}
	}
	return false
}
