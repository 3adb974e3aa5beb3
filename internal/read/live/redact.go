package live

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"regexp"
	"strings"
)

const secretName = `(?:password|passwd|passphrase|\bpass|secret|token|(?:access|secret|api)[_-]?key)`

var (
	// A URL's user, its query, an option such as a mount command has, a field of JSON, and a request's header.
	urlUser  = regexp.MustCompile(`(://)[^\s"/]*@`)
	urlQuery = regexp.MustCompile(`(://[^\s"?]*\?)[^\s"]+`)
	option   = regexp.MustCompile(`(?i)(` + secretName + `=)(?:"[^"]*"|'[^']*'|[^\s,]+)`)
	field    = regexp.MustCompile(`(?i)(` + secretName + `\\?":\s*)\\?"[^"]*"`)
	httpAuth = regexp.MustCompile(`(?i)(authorization: ?(?:bearer|basic) |x-amz-security-token: ?)\S+`)

	quotedText   = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	kubeconfigAt = regexp.MustCompile(`^\[?error loading config file ("[^"]*"): (?:(?:error converting YAML to JSON: )?yaml: (line \d+))?`)
	unreadFile   = regexp.MustCompile(`unable to read (certificate-authority|client-cert|client-key)`)
	pluginEnd    = regexp.MustCompile(`^exec: executable \S+ (not found|failed with exit code -?\d+)`)
)

// redact takes credentials out of a message that another program wrote.
func redact(message string) string {
	message = urlUser.ReplaceAllString(message, "${1}xxxxx@")
	for _, pattern := range []*regexp.Regexp{urlQuery, option, field, httpAuth} {
		message = pattern.ReplaceAllString(message, "${1}xxxxx")
	}
	return message
}

// kubeconfigFault gives the place and the kind of an error, as client-go's own text may quote a token or a URL.
func kubeconfigFault(err error) string {
	text := err.Error()
	if at := kubeconfigAt.FindStringSubmatch(text); at != nil {
		return strings.TrimSuffix(at[1]+" cannot be read as a kubeconfig, at "+at[2], ", at ")
	}
	if key := unreadFile.FindStringSubmatch(text); key != nil {
		return "its " + key[1] + " names no file that can be read"
	}
	_, isURL := errors.AsType[*url.Error](err)
	file, isFile := errors.AsType[*fs.PathError](err)
	switch {
	case strings.Contains(text, "proxy-url"):
		return "its proxy-url is no http, https or socks5 URL"
	case isURL, strings.Contains(text, "host must be a URL"):
		return "its server is no URL"
	case isFile && file.Op == "open":
		return fmt.Sprintf("a file that it names, such as its tokenFile, cannot be read (%v)", file.Err)
	}
	return redact(text)
}

// requestFault does the same for a request, whose error may quote a credential plugin or a login service.
func requestFault(err error) string {
	text, _, _ := strings.Cut(err.Error(), "\n")
	fault, isOfPlugin := strings.CutPrefix(text, "getting credentials: ")
	if !isOfPlugin {
		return redact(quotedText.ReplaceAllString(text, `"..."`))
	}
	const step = ". To see why, run kubectl version with the same context"
	if end := pluginEnd.FindString(fault); end != "" {
		return "the kubeconfig's credential plugin did not work: " + end + step
	}
	return "the kubeconfig's credential plugin gave no usable credentials" + step
}
