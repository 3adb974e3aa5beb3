package generate

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// ErrCredential is the fault of values that hold a credential which an output would print.
var ErrCredential = errors.New("the plan would print it")

var (
	// A port with a path after it is no password: registry:5000/image@sha256.
	urlPassword   = regexp.MustCompile(`://[^/\s:]*:(?:\d*[^\d/\s@][^\s@]*|\d+)@`)
	proxyPassword = regexp.MustCompile(`^(\w+://[^\s:]*:[^\s@]|[^/\s:]+:[^/])\S*@`)
	privateKey    = regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY`)
	authorization = regexp.MustCompile(`(?i)authorization[=:] *(bearer|basic)( |%20)+[^\s$]`)
	assignedKey   = regexp.MustCompile(`(?i)(api[-_]?key|token|password)=[^\s/&,][^\s&,]{5,}`)
	secretAsText  = regexp.MustCompile(`(?m)^kind: *["']?Secret["']?\s*$`)
	dataAsText    = regexp.MustCompile(`(?m)^(data|stringData):`)
	// reference is what the kubelet or a template replaces.
	reference = regexp.MustCompile(`\$\(\w+\)|\{\{.*?\}\}`)

	secretName = regexp.MustCompile(
		`(?i)secret|passw(or)?d|(^|_)pass(phrase)?$|_pwd$|token|credential|(api|private|access)_?key`)
	// aboutSecret matches the names of variables that say where a secret is, or how it is used.
	aboutSecret = regexp.MustCompile(`(?i)_(file|path|dir|ur[il]|endpoint|name|namespace|id|arn|ttl|seconds|duration)$`)
)

// refuseCredentials fails on the first credential in each file. The remedy is a whole sentence.
func (r *reader) refuseCredentials(files []cluster.ValuesFile, remedy string) {
	for _, file := range files {
		if kind, line := findCredential("", file.Root); kind != "" {
			err := fmt.Errorf("this holds %s, and %w. %s. If it was applied before, rotate it: "+
				"the next plan prints it once more, from the state", kind, ErrCredential, remedy)
			r.fail(argument{}, file.Place.At(line).Fault(err))
		}
	}
}

// findCredential returns the kind and the line of the first credential in the node that has this name.
func findCredential(name string, node *value.Node) (kind string, line int) {
	if node == nil {
		return "", 0
	}
	if kind = credentialIn(name, node); kind != "" {
		return kind, node.Line
	}
	children := slices.Clone(node.Fields)
	for _, item := range node.Items {
		children = append(children, value.Field{Key: name, Value: item})
	}
	for _, child := range children {
		isVariable := name == "env"
		if child.Key == "value" {
			child.Key, isVariable = node.TextAt("name"), true
		}
		if isVariable && isSecretVariable(child.Key, child.Value) {
			return "a literal under an environment name that says it is secret", child.Value.Line
		}
		if kind, line = findCredential(child.Key, child.Value); kind != "" {
			return kind, line
		}
	}
	return "", 0
}

func credentialIn(name string, node *value.Node) string {
	text := reference.ReplaceAllString(node.Text, "")
	hasData := len(node.At("data").Entries())+len(node.At("stringData").Entries()) > 0
	switch {
	case node.TextAt("kind") == "Secret" && hasData, secretAsText.MatchString(text) && dataAsText.MatchString(text):
		return "a Secret"
	case urlPassword.MatchString(text),
		strings.Contains(strings.ToLower(name), "proxy") && proxyPassword.MatchString(text):
		return "a URL with a password"
	case privateKey.MatchString(text):
		return "a private key"
	case authorization.MatchString(text), assignedKey.MatchString(text):
		return "a token or a key"
	}
	return ""
}

func isSecretVariable(name string, setting *value.Node) bool {
	isLiteral := setting.Kind != value.Null && reference.ReplaceAllString(setting.Text, "") != "" &&
		!setting.Is(true) && !setting.Is(false)
	return isLiteral && secretName.MatchString(name) && !aboutSecret.MatchString(name)
}
