// Package layout holds what the names of a repository's folders say. Its paths have slashes.
package layout

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

var (
	// ofClusters are the usual names of a folder that holds one folder for each cluster.
	ofClusters = []string{"clusters", "environments", "envs"}
	// ofAll are those of the folders among them that all clusters use.
	ofAll     = []string{"base", "bases", "common", "shared", "global", "components", "modules"}
	ofSamples = []string{"doc", "docs", "example", "examples", "sample", "samples"}
	// stages gives the usual spelling of each name of a stage.
	stages = map[string]string{
		"prod": "prod", "production": "prod", "prd": "prod", "staging": "staging", "stage": "staging", "stg": "staging",
		"dev": "dev", "development": "dev", "test": "test", "testing": "test",
		"qa": "qa", "uat": "uat", "sandbox": "sandbox", "preprod": "preprod", "nonprod": "nonprod",
	}
)

// Segments splits a path into its names. The top, ".", has none.
func Segments(p string) []string {
	if p == "." || p == "" {
		return nil
	}
	return strings.Split(p, "/")
}

// Shared counts the names with which two paths begin alike.
func Shared(a, b []string) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// Common returns the names with which the paths of all these things begin.
func Common[T any](all []T, namesOf func(T) []string) (common []string) {
	for i, item := range all {
		if i == 0 {
			common = namesOf(item)
		}
		common = common[:Shared(common, namesOf(item))]
	}
	return common
}

// Holds tells whether a path is a folder or lies under it.
func Holds(folder, p string) bool {
	rest, begins := strings.CutPrefix(p, folder)
	return folder == "." || begins && (rest == "" || rest[0] == '/')
}

// HoldsClusters tells whether a folder of this name holds one folder for each cluster.
func HoldsClusters(name string) bool { return slices.Contains(ofClusters, name) }

// IsShared tells the name of a folder that is there for others to build on.
func IsShared(name string) bool { return slices.Contains(ofAll, strings.TrimPrefix(name, "_")) }

// IsSample tells the name of a folder whose content shows how something is used.
func IsSample(name string) bool { return slices.Contains(ofSamples, strings.ToLower(name)) }

// aside matches a path through samples, tests or code that is no longer used.
var aside = regexp.MustCompile(`(?i)(^|[/\\(])_?(docs?|examples?|samples?|tests|test[-_]?data|e2e|fixtures?|hack|deprecated|archived?)($|[/\\)])`)

// IsAside tells whether a text names such a path.
func IsAside(p string) bool { return aside.MatchString(p) }

// Cluster returns prod and infra for infra/clusters/prod/apps, and no name for a path outside such a layout.
func Cluster(p string) (name, outer string) {
	segments := Segments(p)
	for i := len(segments) - 2; i >= 0; i-- {
		if name = strings.TrimSuffix(segments[i+1], ".yaml"); HoldsClusters(segments[i]) && !IsShared(name) {
			return name, path.Join(segments[:i]...)
		}
	}
	return "", ""
}

// Stage gives one spelling to the usual names of stages, and "" for any other word.
func Stage(word string) string { return stages[strings.ToLower(word)] }

// StageOf returns the last stage among the names of a path, or "".
func StageOf(segments []string) (stage string) {
	for _, segment := range segments {
		stage = cmp.Or(Stage(segment), stage)
	}
	return stage
}

// Environments lists, sorted, the stages among the words of these paths, and their folders under clusters,
// overlays and the like.
func Environments(paths ...string) []string {
	var names []string
	for _, p := range paths {
		segments := Segments(strings.TrimSuffix(strings.ToLower(p), ".yaml"))
		for i, segment := range segments {
			if i > 0 && (HoldsClusters(segments[i-1]) || segments[i-1] == "overlays") {
				names = append(names, cmp.Or(Stage(segment), segment))
			}
			for _, word := range strings.FieldsFunc(segment, func(r rune) bool { return !unicode.IsLetter(r) }) {
				if stage := Stage(word); stage != "" {
					names = append(names, stage)
				}
			}
		}
	}
	return list.Distinct(names)
}
