package iam

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

//go:embed managed-policies.txt
var managedTable string

// DriverPolicy is the policy that AWS keeps for the driver.
const DriverPolicy = "AmazonEBSCSIDriverPolicy"

// managedPolicies holds, by name in lower case, what each says of the actions in this package, and nothing else.
var managedPolicies = sync.OnceValue(func() map[string][]Statement {
	policies := map[string][]Statement{}
	var statements []Statement
	for line := range strings.Lines(managedTable) {
		switch {
		case strings.HasPrefix(line, "#"):
		case strings.HasPrefix(line, "="):
			statements = nil
			for _, word := range strings.Fields(line[1:]) {
				statements = append(statements, readGrant(word)...)
			}
		default:
			for _, name := range strings.Fields(line) {
				policies[strings.ToLower(name)] = statements
			}
		}
	}
	return policies
})

func readGrant(word string) []Statement {
	word, denies := strings.CutPrefix(word, "!")
	statement := Statement{Denies: verdict.Of(denies), Actions: Patterns{Texts: []string{strings.TrimRight(word, "?#")}}}
	switch {
	case strings.HasSuffix(word, "?"):
		statement.Conditions = []Condition{unjudgeable}
	case strings.HasSuffix(word, "#"):
		ofDriver, inTree, instances := statement, statement, statement
		ofDriver.Conditions = []Condition{{"StringEquals", resourceTags[0] + DriverTag, []string{"true"}}}
		inTree.Conditions = []Condition{{"StringLike", resourceTags[0] + claimTag, []string{"*"}}}
		instances.Resources.Texts = []string{"arn:*:ec2:*:*:instance/*"}
		return []Statement{ofDriver, inTree, instances}
	}
	return []Statement{statement}
}

// Managed returns the AWS managed policy with this name. One that the table lacks is unread.
func Managed(name string) Policy {
	statements, isKnown := managedPolicies()[strings.ToLower(name)]
	return Policy{Name: name, Statements: statements, IsUnread: !isKnown}
}

// ByARN returns the policy with this ARN. It is unread unless AWS manages it.
func ByARN(arn string) Policy {
	_, path, isManaged := strings.Cut(arn, ":iam::aws:policy/")
	name := path[strings.LastIndex(path, "/")+1:]
	switch {
	case isManaged && !isOpen(name):
		return Managed(name)
	case isUnknown(arn):
		return Unread("a policy whose ARN is not known")
	}
	return Unread(arn)
}
