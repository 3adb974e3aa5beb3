package phrase_test

import (
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
)

func TestURL(t *testing.T) {
	for address, want := range map[string]string{
		"https://me:hunter2@example.com/a.git//b?ref=v1":        "https://example.com/a.git//b?ref=v1",
		"git::https://hunter2@example.com/a.git":                "git::https://example.com/a.git",
		"me:hunter2@example.com/a":                              "example.com/a",
		"https://me:hun/ter2@example.com/a":                     "https://example.com/a",
		"https://me:12/hunter2@example.com/a":                   "https://example.com/a",
		"https://me@corp.com:hun@te/r2@example.com/a":           "https://example.com/a",
		"https://me:hun?ter2@example.com/a":                     "https://...",
		"https://me:hun#ter2@example.com/a":                     "https://...",
		"https://me:a@example.com/a?key=hun@ter2":               "https://...",
		"https://example.com/a?key=hun@ter2":                    "https://example.com/a",
		"https://example.com/a.tgz?sv=1&sig=hunter2&version=2":  "https://example.com/a.tgz?version=2",
		"https://example.com/a?hunter2":                         "https://example.com/a",
		"https://example.com/a?ref=v1;auth=hunter2":             "https://example.com/a",
		"https://example.com/a#hunter2":                         "https://example.com/a",
		"git@example.com:a/b.git?sshkey=hunter2&ref=release/v1": "git@example.com:a/b.git?ref=release/v1",
		"oci://me:hunter2@example.com:5000/a@sha256:0f":         "oci://example.com:5000/a@sha256:0f",
	} {
		if got := phrase.URL(address); got != want {
			t.Errorf("%s gives %s, want %s", address, got, want)
		}
	}
	for _, plain := range []string{
		"", "../base", "$values/prod.yaml", "terraform-aws-modules/eks/aws", "ssh://git@example.com/a.git",
		"https://example.com:6443", "example.com/a/b@v1", "oci://example.com:5000/a@sha256:0f",
		"arn:aws:eks:us-east-1:111122223333:cluster/shop",
	} {
		if got := phrase.URL(plain); got != plain {
			t.Errorf("%s gives %s", plain, got)
		}
	}
}
