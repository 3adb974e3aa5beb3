// Package list has the operations on slices that package slices lacks. None changes its argument.
package list

import (
	"cmp"
	"slices"
)

// Where returns the items that pass a test.
func Where[T any](all []T, test func(T) bool) []T {
	var some []T
	for _, item := range all {
		if test(item) {
			some = append(some, item)
		}
	}
	return some
}

// Map returns what a function makes of each item.
func Map[T, U any](all []T, of func(T) U) []U {
	mapped := slices.Grow([]U(nil), len(all))
	for _, item := range all {
		mapped = append(mapped, of(item))
	}
	return mapped
}

// Distinct returns the items sorted, and each once.
func Distinct[T cmp.Ordered](all []T) []T { return slices.Compact(slices.Sorted(slices.Values(all))) }

// Group gathers items by a key, in the order in which the keys first appear.
func Group[T any, K comparable](all []T, keyOf func(T) K) [][]T {
	var groups [][]T
	positions := map[K]int{}
	for _, item := range all {
		key := keyOf(item)
		if _, seen := positions[key]; !seen {
			positions[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[positions[key]] = append(groups[positions[key]], item)
	}
	return groups
}
