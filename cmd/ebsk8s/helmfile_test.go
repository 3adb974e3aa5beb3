package main

import (
	"strings"
	"testing"
)

func TestHelmfile(t *testing.T) {
	const (
		top     = classChart + "-- helmfile.yaml --\n"
		release = "releases:\n- name: a\n  chart: ./disks\n"
		unsound = "  values: [{parameters: {type: io2}}]\n"
		stages  = top + "environments: {dev: {}, prod: {values: [{fast: {enabled: true}}]}}\n---\n"
	)
	notRendered := func(reason string) []string { return []string{reason, "The chart disks was not read"} }
	checkRepositories(t, map[string]repository{
		"inline values": {files: top + release + unsound, found: unsoundAt("helmfile.yaml:4")},
		"set wins":      {files: top + release + unsound + "  set: [{name: parameters.type, value: gp3}]"},
		"CRLF and a byte order mark": {
			files: top + "\ufeff" + strings.ReplaceAll(release+unsound, "\n", "\r\n"), found: unsoundAt("helmfile.yaml:4"),
		},
		"not installed": {files: top + release + unsound + "  installed: false"},
		"a file for each environment": {
			files: stages + release + "  values: ['{{ .Environment.Name }}.yaml']\n-- dev.yaml --\n{}\n-- prod.yaml --\nparameters: {type: io2}",
			found: unsoundAt("prod.yaml:1 prod"),
		},
		"environments that install the same": {files: stages + release + unsound, found: unsoundAt("helmfile.yaml:6")},
		"a condition that is not known": {
			files:   top + "environments: {default: {secrets: [gone.yaml]}}\n---\n" + release + unsound + "  condition: fast.enabled",
			skipped: []string{`It is not known whether release "a"`},
		},
		"a secret is unknown, and spoils no other value": {
			files: top + release + unsound + "  secrets: [s.yaml]\n-- s.yaml --\npassword: hunter2\nsops: {version: 3.9.0}",
			found: unsoundAt("helmfile.yaml:4"),
		},
		"a secret may fix a value": {
			files: top + release + unsound + "  secrets: [s.yaml]\n-- s.yaml --\nparameters: {type: hunter2}",
		},
		"a reference to a secret": {files: top + release + "  values: [{parameters: {type: 'ref+vault://hunter2'}}]"},
		"secrets that are absent": {files: top + release + unsound + "  secrets: [s.yaml]", skipped: notRendered("helmfile.yaml:5: s.yaml: file does not exist")},
		"values with one action": {
			files: top + release + "  values: [v.yaml.gotmpl]\n-- v.yaml.gotmpl --\ntag: {{ env \"TAG\" }}\nparameters: {type: io2}",
			found: unsoundAt("v.yaml.gotmpl:2"),
		},
		"a quoted value": {
			files: top + "values: [{type: io2}]\n" + release + "  values: [v.yaml.gotmpl]\n" +
				"-- v.yaml.gotmpl --\nparameters:\n  type: {{ .Values.type | quote }}",
			found: unsoundAt("v.yaml.gotmpl:2"),
		},
		"an escaped action": {
			files: top + release + "  values: ['{{`{{ .Release.Name }}`}}.yaml']\n-- a.yaml --\nparameters: {type: io2}",
			found: unsoundAt("a.yaml:1"),
		},
		"values with a condition": {
			files:   top + release + "  values: [v.yaml.gotmpl]\n-- v.yaml.gotmpl --\n{{ if .Values.a }}\nparameters: {type: io2}\n{{ end }}",
			skipped: notRendered("v.yaml.gotmpl: it is a template"),
		},
		"two that install one release are alternatives": {
			files: top + release + "-- slim.helmfile.yaml --\n" + release + unsound, found: unsoundAt("slim.helmfile.yaml:4 slim.helmfile"),
		},
		"a hook": {
			files: top + release + "  hooks: [{events: [prepare], command: echo, args: [hunter2]}]", skipped: []string{"has hooks, and none is run"},
		},
		"a template": {
			files:   classChart + "-- my app/helmfile.yaml --\n{{ if .Values.a }}\n" + release + "{{ end }}",
			skipped: []string{"helmfile -f 'my app/helmfile.yaml' template | ebsk8s check -"},
		},
		"a template among others": {
			files: top + "helmfiles: [a.yaml.gotmpl, b.yaml]\n-- a.yaml.gotmpl --\nreleases: {{ .Values.a }}\n-- b.yaml --\n" + release + unsound,
			found: unsoundAt("b.yaml:4"), skipped: []string{"a.yaml.gotmpl: it is a template. To check this Helmfile, run: helmfile -f helmfile.yaml template"},
		},
		"a remote one": {files: top + "helmfiles: ['git::https://me:hunter2@127.0.0.1:9/a.git@b.yaml']", skipped: []string{"it is remote"}},
		"a circle": {
			files: top + "helmfiles: [b.yaml]\n-- b.yaml --\nhelmfiles: [helmfile.yaml]\n" + release + unsound,
			found: unsoundAt("b.yaml:5"), skipped: []string{"in a circle"},
		},
		"a broken one":         {files: top + "releases: hunter2", skipped: []string{"helmfile.yaml:1: releases must be a list, not text"}},
		"a chart that is gone": {files: top + "releases: [{name: a, chart: ./gone}]", skipped: []string{"is not in the checked folders"}},
		"a folder of manifests": {
			files: "-- cluster.yaml --\nADDON\n-- helmfile.yaml --\n" + release + "-- disks/a.yaml --\nCLASS\nmetadata: {name: a, DEFAULT}\nparameters: {type: io2}",
			found: unsoundAt("disks/a.yaml:6"),
		},
		"the driver": {
			files: "-- cluster.yaml --\nCLUSTER\n-- class.yaml --\nCLASS\nmetadata: {name: a, DEFAULT}\n-- helmfile.d/10-disks.yaml --\n" +
				"releases:\n- name: a\n  namespace: kube-system\n  chart: ebs/aws-ebs-csi-driver\n" +
				"  values: [{controller: {serviceAccount: {create: false}}, node: {tolerateAllTaint: false}}]",
			found: []string{"values-invalid helmfile.d/10-disks.yaml:5"},
		},
	})
}
