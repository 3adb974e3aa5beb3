package edit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/edit/syntax"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/change"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
)

// Describe words an edit so that it can be made by hand, and returns where it goes. JSON is good HCL and YAML too.
func Describe(edit change.Edit) (step string, at cluster.Place) {
	json := func(node *value.Node) string { return syntax.Of(node).JSON() }
	switch edit := edit.(type) {
	case change.Replace:
		return fmt.Sprintf("set %s to %s", edit.Name, json(edit.New)), cluster.Place{}.From(edit.At)
	case change.Respell:
		return fmt.Sprintf("write %s for %s", edit.Meant, edit.Written), edit.At
	case change.SetValues:
		leaves := leavesOf(edit.Tree)
		at := cluster.Driver{Place: edit.Of.Place, Values: edit.Of.Values}.PlaceOf(leaves[0].path...)
		// That line may be a variable's, into which nothing can be merged.
		if old, _ := lastSetting(edit.Of, leaves[0].path); old != nil && len(leaves) == 1 {
			return fmt.Sprintf("set %s of %s to %s", strings.Join(leaves[0].path, "."), edit.Of.Chart, json(leaves[0].node)), at
		}
		return fmt.Sprintf("merge %s into the values of %s", json(edit.Tree), edit.Of.Chart), at
	case change.PrependValue:
		at := cluster.Driver{Place: edit.Of.Place, Values: edit.Of.Values}.PlaceOf(edit.Path...)
		return fmt.Sprintf("put %s first in %s", json(edit.Item), strings.Join(edit.Path, ".")), at
	case change.RemoveValue:
		return "remove " + strings.Join(edit.Path, "."), cluster.Driver{Place: edit.Of.Place, Values: edit.Of.Values}.PlaceOf(edit.Path...)
	case change.GenerateValues:
		return "give " + edit.Of.Chart + " a DaemonSet for each limit", edit.Of.Place
	case change.SetFields:
		return fmt.Sprintf("merge %s into %s %s", json(edit.Tree), edit.Of.Kind, edit.Of.QualifiedName()), edit.Of.Place
	case change.SetBeside:
		return "add " + json(edit.Tree), cluster.Place{}.From(edit.At)
	case change.SetFlag:
		if edit.Of.ByChart {
			return Describe(flagInValues(edit))
		}
		return fmt.Sprintf("give the autoscaler --%s=%s", edit.Name, edit.Value), edit.Of.Place
	case change.AddTaint:
		return fmt.Sprintf("give %s the start-up taint %s", edit.Of.Name, edit.Taint.ToString()), edit.Of.Place
	case change.MoveTaint:
		return fmt.Sprintf("move %s from taints to startupTaints", edit.Taint.Key), edit.Of.Place
	case change.Tag:
		tags := list.Map(slices.Sorted(maps.Keys(edit.Tags)), func(key string) string { return key + "=" + edit.Tags[key] })
		return fmt.Sprintf("tag %s with %s", edit.Of.Name, strings.Join(tags, ", ")), edit.Of.Place
	case change.Split:
		names := list.Map(edit.Copies, func(c change.Copy) string { return edit.Of.Name + "-" + c.Suffix })
		if len(names) == 0 || cluster.IsUnknown(edit.Of.Name) {
			return "add a copy of the group for each zone, with only that zone's subnets and its share of the group's sizes", edit.Of.Place
		}
		return fmt.Sprintf("add %s beside %s, each in one zone and with min %d, desired %d and max %d",
			phrase.And(names), edit.Of.Name, edit.Min, edit.Start, edit.Max), edit.Of.Place
	}
	panic(fmt.Sprintf("no words for %T", edit))
}
