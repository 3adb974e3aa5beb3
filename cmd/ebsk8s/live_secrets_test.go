package main

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/live/livetest"
)

// livePassword is in the environment of the sample's pods too.
const livePassword = "hunter2"

func writeTemporary(t *testing.T, text string) string {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

// expectNoPassword also looks at the process's own standard error, to which libraries and plugins write.
func expectNoPassword(t *testing.T, want, stdin string, args ...string) {
	t.Helper()
	stderr, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	if err != nil {
		t.Fatal(err)
	}
	defer func(original *os.File) { os.Stderr, _ = original, stderr.Close() }(os.Stderr)
	os.Stderr = stderr
	o := ebsk8s(stdin, args...)
	if said := o.stdout + o.stderr + harness.ReadFile(t, stderr.Name()); strings.Contains(said, livePassword) || !strings.Contains(said, want) {
		t.Errorf("%s: want %q and no password in:\n%s", args, want, said)
	}
}

func TestNoSecretOfAKubeconfigIsRepeated(t *testing.T) {
	closed := httptest.NewServer(nil)
	closed.Close()
	host := strings.TrimPrefix(closed.URL, "http://")
	echo := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprintf(w, `{"message": "bad %s"}`, r.Header.Get("Authorization"))
	}))
	echo.Config.ErrorLog = log.New(io.Discard, "", 0)
	echo.StartTLS()
	defer echo.Close()
	secure := "server: '" + echo.URL + "', insecure-skip-tls-verify: true"
	plugin := func(script string) string {
		return fmt.Sprintf("exec: {apiVersion: client.authentication.k8s.io/v1, interactiveMode: Never, command: sh, args: [-c, %q]}", script)
	}
	for name, c := range map[string]struct{ cluster, user, want string }{
		"the server's password":  {"server: 'http://me:hunter2@" + host + "'", "", "could not be reached"},
		"the server's user":      {"server: 'http://hunter2@" + host + "'", "", "could not be reached"},
		"the server's query":     {"server: '" + closed.URL + "/hunter2?t=hunter2'", "", "could not be reached"},
		"a server that is none":  {"server: 'http://me:hunter2%@" + host + "'", "", "its server is no URL"},
		"the proxy's password":   {secure + ", proxy-url: 'http://me:hunter2@" + host + "?t=hunter2'", "", "could not be reached"},
		"a proxy that is none":   {secure + ", proxy-url: 'ftp://me:hunter2@" + host + "'", "", "its proxy-url is no"},
		"a token sent back":      {secure, "token: hunter2", "bad Bearer xxxxx"},
		"a token of two lines":   {secure, `token: "hunter2\nx"`, "could not be reached"},
		"a token like an alias":  {secure, "token: *hunter2", "cannot be read as a kubeconfig"},
		"a token with a tag":     {secure, "token: !!int hunter2", "cannot be read as a kubeconfig"},
		"broken YAML":            {secure, "token: hunter2: [", "as a kubeconfig, at line"},
		"two users of one name":  {secure, "token: hunter2}}, {name: me, user: {token: hunter2", "cannot be read as a kubeconfig"},
		"a token as a file name": {secure, "tokenFile: hunter2", "tokenFile"},
		"a key as a file name":   {secure, "client-certificate-data: YQ==, client-key: hunter2", "its client-key names no file"},
		"a plugin's bare token":  {secure, plugin(`echo '{"token": "hunter2"}'`), "gave no usable credentials"},
		"a plugin's other kind":  {secure, plugin(`echo '{"apiVersion": "v1", "kind": "hunter2"}'`), "gave no usable credentials"},
		"a plugin's complaint":   {secure, plugin("echo hunter2 >&2; exit 3"), "failed with exit code 3"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("KUBECONFIG", writeTemporary(t, fmt.Sprintf(`apiVersion: v1
kind: Config
current-context: prod
contexts: [{name: prod, context: {cluster: prod, user: me}}]
clusters: [{name: prod, cluster: {%s}}]
users: [{name: me, user: {%s}}]`, c.cluster, c.user)))
			expectNoPassword(t, c.want, "", "why")
			expectNoPassword(t, c.want, "", "check", "--live")
		})
	}
}

func TestNoSecretOfAClusterIsRepeated(t *testing.T) {
	const message = "mount -o user=me,password=hunter2 failed: Get https://me:hunter2@example.com/a?sig=hunter2 " +
		"with Authorization: Bearer hunter2 x-amz-security-token:hunter2 --api-key='a hunter2' " + `{"SessionToken": "hunter2"}`
	planted := strings.NewReplacer(
		"0/1 nodes are", strings.ReplaceAll(message, `"`, `\"`)+" 0/1 nodes are",
		"{attached: false}", fmt.Sprintf("{attached: false, attachError: {message: %q}}", message),
		`value: "false"}`, "value: hunter2}, {name: MAX_ENI, value: hunter2}",
		"args: [controller]", "args: [controller, --token=hunter2]",
		"limit=17]", "limit=17, --token=hunter2], env: [{name: HTTPS_PROXY, value: 'http://me:hunter2@proxy'}]",
		"metadata: {name: gp3}", "metadata: {name: gp3, annotations: {note: hunter2}}",
	).Replace(livetest.Dump)
	t.Setenv("KUBECONFIG", livetest.Start(t, planted).Kubeconfig)
	for _, format := range []string{"text", "json", "markdown"} {
		expectNoPassword(t, "password=xxxxx", "", "why", "--format", format)
		expectNoPassword(t, "password=xxxxx", planted, "why", "--from", "-", "--format", format)
	}
	for _, format := range []string{"text", "json", "markdown", "sarif", "github"} {
		expectNoPassword(t, "volume-zone-unserved", "", "check", "--live", "--verbose", "--format", format)
	}
	expectNoPassword(t, "us-east-1a", "", "map", "--live")
}

func TestNoSecretOfASidecarsLogIsRepeated(t *testing.T) {
	const controller = `---
{apiVersion: v1, kind: Pod, metadata: {name: controller, namespace: kube-system},
  spec: {nodeName: node-a, containers: [{name: ebs-plugin, args: [controller]}]},
  status: {containerStatuses: [{name: csi-attacher, lastState: {terminated: {message:
    "args: hunter2\nFailed health check: AccessDenied at https://me:hunter2@proxy\nhunter2"}}}]}}`
	dump := strings.ReplaceAll(livetest.Dump, "args: [controller], env", "args: [node], env") + controller
	expectNoPassword(t, "AccessDenied at https://xxxxx@proxy", dump, "why", "--from", "-")
}

func TestNoValueOfABrokenDumpIsRepeated(t *testing.T) {
	for old, broken := range map[string]string{
		`"2026-03-01T11:40:00Z"`: "hunter2",
		"cpu: 15890m":            "cpu: hunter2",
		"value: hunter2":         "value: [hunter2]",
		"value: hunter2}":        "value: *hunter2}",
		"count: 17":              "count: hunter2",
	} {
		dump := strings.Replace(livetest.Dump, old, broken, 1)
		expectNoPassword(t, "stdin:", dump, "why", "--from", "-")
		expectNoPassword(t, "stdin:", dump, "check", "-")
	}
	expectNoPassword(t, "stdin:1", `{"items": [{"value": hunter2}]}`, "why", "--from", "-")
}

func TestNoSecretOfTheAWSSettingsIsRepeated(t *testing.T) {
	server := serveEC2(t, nodeWith(1))
	server.Deny()
	why := []string{"why", "--from", "-", "--aws"}
	t.Setenv("AWS_ENDPOINT_URL", strings.Replace(server.URL, "://", "://hunter2@", 1)+"/hunter2")
	expectNoPassword(t, "denied the request", livetest.Dump, why...)

	t.Setenv("AWS_CONFIG_FILE", writeTemporary(t, "[profile own]\ncredential_process = echo hunter2\n"))
	t.Setenv("AWS_PROFILE", "own")
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "")
	expectNoPassword(t, "credential_process", livetest.Dump, why...)
}
