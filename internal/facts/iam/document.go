package iam

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

var statementKeys = []string{
	"Sid", "Effect", "Action", "NotAction", "Resource", "NotResource", "Principal", "NotPrincipal", "Condition",
}

var errNoStatement = errors.New("a policy must be an object with the key Statement")

// Parse reads a policy in JSON or YAML. With an error, the policy is an unread one.
func Parse(name, text string) (Policy, error) {
	if isUnknown(text) {
		return Unread(name), nil
	}
	documents, err := value.Parse(text)
	if err != nil {
		return Unread(name), err
	}
	if len(documents) != 1 {
		return Unread(name), errNoStatement
	}
	return Read(name, documents[0])
}

// Read is Parse for a document that is already a tree, and may be unknown in part.
func Read(name string, document *value.Node) (Policy, error) {
	if _, has := document.Field("Statement"); !has && !document.HoldsUnknown() {
		return Unread(name), errNoStatement
	}
	policy := Policy{Name: name, IsUnread: hasUnknownKey(document)}
	for _, node := range oneOrMany(document.At("Statement")) {
		if node.IsUnknown() || hasUnknownKey(node) {
			policy.IsUnread = true
			continue
		}
		statement, err := readStatement(node)
		if err != nil {
			return Unread(name), &value.Error{Line: node.Line, Message: err.Error()}
		}
		policy.Statements = append(policy.Statements, statement)
	}
	return policy, nil
}

func readStatement(node *value.Node) (Statement, error) {
	var s Statement
	for _, field := range node.Entries() {
		if !slices.Contains(statementKeys, field.Key) {
			hint := strings.TrimSuffix(phrase.DidYouMean(field.Key, statementKeys), ".")
			return s, fmt.Errorf("a statement has no key %q.%s", field.Key, hint)
		}
	}
	switch effect := node.TextAt("Effect"); {
	case isUnknown(effect):
		s.Denies = verdict.Maybe
	case strings.EqualFold(effect, "Deny"):
		s.Denies = verdict.Yes
	case !strings.EqualFold(effect, "Allow"):
		return s, errors.New("a statement's Effect must be Allow or Deny")
	}
	s.Actions = readPatterns(node, "Action")
	if s.Actions.Texts == nil {
		return s, errors.New("a statement needs Action or NotAction")
	}
	s.Resources = readPatterns(node, "Resource")
	s.Principals = readPrincipals(node)
	s.Conditions = readConditions(node.At("Condition"))
	return s, nil
}

// element returns a statement's element by this name or, with except, its opposite.
func element(statement *value.Node, name string) (node *value.Node, except bool) {
	if opposite := statement.At("Not" + name); opposite != nil {
		return opposite, true
	}
	return statement.At(name), false
}

func readPatterns(statement *value.Node, name string) Patterns {
	node, except := element(statement, name)
	return Patterns{Texts: texts(node), Except: except}
}

func readPrincipals(statement *value.Node) Principals {
	node, except := element(statement, "Principal")
	if node == nil {
		return Principals{}
	}
	ofKind := func(kind string) []string {
		switch {
		case hasUnknownKey(node):
			return []string{value.UnknownText}
		case node.Kind != value.Map:
			return texts(node)
		}
		return slices.Concat(texts(node.At(kind)), texts(node.At("*")))
	}
	return Principals{
		IsSet: true, Except: except, AWS: ofKind("AWS"), Service: ofKind("Service"), Federated: ofKind("Federated"),
	}
}

func readConditions(node *value.Node) []Condition {
	if node.IsUnknown() {
		return []Condition{unjudgeable}
	}
	var conditions []Condition
	for _, operator := range node.Entries() {
		if operator.Value.Kind != value.Map {
			conditions = append(conditions, unjudgeable)
		}
		for _, key := range operator.Value.Entries() {
			conditions = append(conditions, Condition{Operator: operator.Key, Key: key.Key, Values: texts(key.Value)})
		}
	}
	return conditions
}

// texts is nil only for an absent element. A map, such as CloudFormation's Fn::Sub, stands for unknown text.
func texts(node *value.Node) []string {
	if node == nil {
		return nil
	}
	all := []string{}
	for _, item := range oneOrMany(node) {
		if item.Kind == value.Map || item.Kind == value.List {
			all = append(all, value.UnknownText)
		} else {
			all = append(all, item.Text)
		}
	}
	return all
}

func oneOrMany(node *value.Node) []*value.Node {
	if node == nil || node.Kind == value.List {
		return node.Elements()
	}
	return []*value.Node{node}
}

func hasUnknownKey(node *value.Node) bool {
	return slices.ContainsFunc(node.Entries(), func(field value.Field) bool { return isUnknown(field.Key) })
}
