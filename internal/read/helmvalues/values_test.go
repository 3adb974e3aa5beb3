package helmvalues_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/helmvalues"
)

var valuesFile = cluster.Place{File: "values.yaml"}

func TestReadValues(t *testing.T) {
	for text, want := range map[string]string{
		"":                        "",
		"aws-ebs-csi-driver:\n":   "",
		"a: 1\nnode: {}":          "values.yaml:2",
		"node: {}\n---\nnode: {}": "values.yaml:3",
		"node: 1\naws-ebs-csi-driver:\n  node: {}": "values.yaml:3",
	} {
		files, err := helmvalues.Read(valuesFile, text)
		if err != nil {
			t.Fatal(err)
		}
		if got := (cluster.Driver{Values: files}).PlaceOf("node").String(); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestReadValuesRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"a: 1\n---\nsecret":                       "values.yaml:3: values must be a map, not text",
		"aws-ebs-csi-driver: [1]":                 "values.yaml:1: aws-ebs-csi-driver must be a map, not a list",
		strings.Repeat(" ", helmvalues.MaxSize+1): "values.yaml: values may have at most 1 MiB",
	} {
		if _, err := helmvalues.Read(valuesFile, text); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestReadCNIValues(t *testing.T) {
	network, err := helmvalues.ReadCNI(valuesFile, `{"env": {"ENABLE_PREFIX_DELEGATION": "true", "MAX_ENI": 2, "ENABLE_POD_ENI": null, "A": "b"}}`)
	if err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(network, attach.Network{PrefixDelegation: new(true), MaxENIs: 2}) {
		t.Errorf("got %+v", network)
	}
	_, err = helmvalues.ReadCNI(valuesFile, "env:\n  ENABLE_POD_ENI: ${enabled}")
	if want := "values.yaml:2: the value of ENABLE_POD_ENI is not known"; err == nil || !strings.HasPrefix(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}
