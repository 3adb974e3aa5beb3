package main

import (
	"strings"
	"testing"
	"unicode"
)

func TestFlagsDecideTheExit(t *testing.T) {
	failing, warning := caseFile(t, "taint-not-tolerated", "cluster.yaml"), caseFile(t, "group-in-every-zone", "cluster.yaml")
	ebsk8s(failing, "check", "-").expect(t, exitFindings, "stdin:", "(node-plugin-missing)", "Fix: ")
	ebsk8s(failing, "check", "-", "--rule", "node-plugin-missing=warning").expect(t, exitClean, "1 warning")
	ebsk8s(failing, "check", "-", "--no-ebs", "db").expect(t, exitClean)
	ebsk8s(failing, "check", "-", "--no-ebs", "dbs").expect(t, exitUnusable, "Did you mean db?")
	ebsk8s(warning, "check", "-").expect(t, exitClean, "(group-spans-zones)")
	ebsk8s(warning, "check", "-", "--strict").expect(t, exitFindings)
	ebsk8s(warning, "check", "-", "--strict", "--rule", "group-spans-zones=off").expect(t, exitClean)
}

func TestUnknownInstanceType(t *testing.T) {
	text := strings.ReplaceAll(caseFile(t, "helm-values", "cluster.yaml"), "m7i.large", "m7z.large")
	ebsk8s(text, "check", "-").expect(t, exitUnusable, "stdin:14: ", "Did you mean m7a.large", "--instance-type m7z.large,")
	ebsk8s(text, "check", "-", "--instance-type", "m7z.large,attachment_kind=dedicated,slots=32,architecture=x86_64").expect(t, exitClean)
}

func TestValuesAlone(t *testing.T) {
	const values = "aws-ebs-csi-driver:\n  node:\n    volumeAtachLimit: 20\n"
	ebsk8s(values, "check", "--values", "-").expect(t, exitFindings, "stdin:3 (values-invalid)", "volumeAttachLimit")
	ebsk8s("", "check", "--values", "-").expect(t, exitUnusable, "Nothing to check")
	ebsk8s(caseFile(t, "helm-values", "cluster.yaml"), "check", "-", "--values", "-").expect(t, exitUnusable, "only once")
}

func TestSeveralClusters(t *testing.T) {
	text := caseFile(t, "taint-not-tolerated", "cluster.yaml")
	text += "---\n" + strings.Replace(text, "name: demo", "name: other", 1)
	ebsk8s(text, "check", "-").expect(t, exitFindings, "in cluster demo (node-plugin-missing)", "in cluster other (node-plugin-missing)", "in 2 clusters: 2 errors")
}

// FuzzCheck takes any input through readers, rules and report. It must end in a report or in a message that names the input.
func FuzzCheck(f *testing.F) {
	for _, name := range []string{"kops-one-worker", "taint-not-tolerated", "sound-partition"} {
		f.Add(caseFile(f, name, "cluster.yaml"))
	}
	f.Add(caseFile(f, "claims-pinned-to-one-node", "cluster.yaml") + "---\n" + caseFile(f, "claims-pinned-to-one-node", "app.yaml"))
	f.Add(caseFile(f, "karpenter-taint-misplaced", "pool.yaml"))
	f.Add(strings.ReplaceAll(caseFile(f, "taint-not-tolerated", "cluster.yaml"), "name: db", `name: "\e[2J\u009b\u202e"`))
	f.Fuzz(func(t *testing.T, text string) {
		o := ebsk8s(text, "check", "-")
		if o.exit == exitUnusable {
			o.expect(t, exitUnusable, "ebsk8s: stdin")
		} else {
			o.expect(t, o.exit, "Checked ")
		}
		if strings.ContainsFunc(o.stdout+o.stderr, func(r rune) bool { return r != '\n' && unicode.In(r, unicode.Cc, unicode.Cf) }) {
			t.Errorf("a control character in %q", o.stdout+o.stderr)
		}
	})
}
