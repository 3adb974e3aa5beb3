package userdata

import (
	"regexp"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// joins match the ways of joining an EKS cluster, and take its name where that is easy to find:
// the script of AL2, that of Windows, nodeadm's configuration, and Bottlerocket's setting.
var joins = []*regexp.Regexp{
	regexp.MustCompile(`/etc/eks/bootstrap\.sh["']?[ \t]+["']?([^\s"']*)`),
	regexp.MustCompile(`-EKSClusterName[ \t]+["']?([^\s"']*)`),
	regexp.MustCompile(`node\.eks\.aws/v1\w*(?s:.*?\bcluster:\s+name:[ \t]*["']?([^\s"']*))?`),
	regexp.MustCompile(`(?m)(?:^[ \t]*|\bkubernetes\.)"?cluster-name"?[ \t]*=[ \t]*["']([^\s"']*)`),
}

// Cluster returns the name of the cluster that user data joins, which may be unknown text, or "" if it joins none.
func Cluster(text string) string {
	text = comment.ReplaceAllString(text, "")
	for _, join := range joins {
		match := join.FindStringSubmatch(text)
		if match == nil {
			continue
		}
		name := match[1]
		if name == "" || strings.HasPrefix(name, "-") || strings.ContainsAny(name, shellSyntax) {
			return cluster.UnknownText
		}
		return name
	}
	return ""
}
