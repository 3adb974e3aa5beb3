// Package userdata reads what a node's user data tells the kubelet.
package userdata

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// shellSyntax holds the characters by which the shell may change a word.
const shellSyntax = "$`\\{"

var (
	comment = regexp.MustCompile(`(?m)^[ \t]*#.*$`)
	// maxPods matches the kubelet's flag, nodeadm's key and Bottlerocket's, and not --use-max-pods.
	maxPods = regexp.MustCompile(
		`(?m)(?:--max-pods[= ]|\bmaxPods"?:|(?:^[ \t]*|\bkubernetes\.)"?max-pods"?[ \t]*=)[ \t]*["']?([^\s"',}]*)`)
	nodeLabels = regexp.MustCompile(`--node-labels[= ]["']?([^\s"']*)`)
	nodeTaints = regexp.MustCompile(`--register-with-taints[= ]["']?([^\s"']*)`)
	// otherLabels and otherTaints match the ways of setting them that are not read.
	otherLabels  = regexp.MustCompile(`kubernetes\.node-labels|nodeLabels`)
	otherTaints  = regexp.MustCompile(`kubernetes\.node-taints|registerWithTaints`)
	bottlerocket = regexp.MustCompile(`(?m)^[ \t]*(?:\[settings[.\]]|settings\.kubernetes\.)`)
)

// Apply adds to a group the max pods, labels and taints that its user data sets. The text is not base64.
func Apply(g *cluster.Group, text string, origin value.Origin) {
	if cluster.IsUnknown(text) {
		MarkUnread(g)
		return
	}
	text = comment.ReplaceAllString(text, "")
	recognizeImage(g, text)
	applyMaxPods(g, text, origin)
	applyLabels(g, text, origin)
	applyTaints(g, text, origin)
}

// TellsKubelet tells whether a part of user data sets max pods, labels or taints.
func TellsKubelet(text string) bool {
	return maxPods.MatchString(text) || nodeLabels.MatchString(text) || nodeTaints.MatchString(text)
}

// MarkUnread records that a group has user data which cannot be read.
func MarkUnread(g *cluster.Group) {
	g.Unknown |= cluster.MaxPods
	if g.Image.Family == attach.Custom {
		g.Unknown |= cluster.Image | cluster.Labels | cluster.Taints
	}
}

// recognizeImage tells the family of a custom image by the language of its user data.
func recognizeImage(g *cluster.Group, text string) {
	switch {
	case g.Image.Family != attach.Custom:
	case bottlerocket.MatchString(text):
		g.Image.Family = attach.Bottlerocket
	case strings.Contains(text, "<powershell>"):
		g.Image.Family = attach.Windows
	}
}

func applyMaxPods(g *cluster.Group, text string, origin value.Origin) {
	for _, match := range maxPods.FindAllStringSubmatch(text, -1) {
		pods, err := strconv.ParseUint(match[1], 10, 16)
		if err != nil {
			pods = 0
			g.Unknown |= cluster.MaxPods
		}
		g.MaxPods = int(pods)
		g.Origins.Set(cluster.OfMaxPods, origin)
	}
}

func applyLabels(g *cluster.Group, text string, origin value.Origin) {
	labels := map[string]string{}
	pairs, whole := flagItems(nodeLabels, text)
	for _, pair := range pairs {
		key, label, _ := strings.Cut(pair, "=")
		labels[key] = label
		g.Origins.Set(cluster.OfLabels, cmp.Or(g.Origins.Of(cluster.OfLabels), origin))
	}
	maps.Copy(labels, g.Labels)
	g.Labels = labels
	if !whole || otherLabels.MatchString(text) {
		g.Unknown |= cluster.Labels
	}
}

func applyTaints(g *cluster.Group, text string, origin value.Origin) {
	written, whole := flagItems(nodeTaints, text)
	g.Taints = slices.Clip(g.Taints)
	for _, item := range written {
		taint, err := cluster.ParseTaint(item)
		if err != nil {
			whole = false
		} else if !slices.Contains(g.Taints, taint) {
			g.Taints = append(g.Taints, taint)
			g.Origins.Set(cluster.OfTaint(taint.Key), origin)
			g.Origins.Set(cluster.OfTaints, cmp.Or(g.Origins.Of(cluster.OfTaints), origin))
		}
	}
	if !whole || otherTaints.MatchString(text) {
		g.Unknown |= cluster.Taints
	}
}

// flagItems returns the comma-separated items of a flag, and whether the shell leaves all of them as they are.
func flagItems(flag *regexp.Regexp, text string) (items []string, whole bool) {
	whole = true
	for _, match := range flag.FindAllStringSubmatch(text, -1) {
		for item := range strings.SplitSeq(match[1], ",") {
			if item == "" || strings.ContainsAny(item, shellSyntax) {
				whole = false
			} else {
				items = append(items, item)
			}
		}
	}
	return items, whole
}
