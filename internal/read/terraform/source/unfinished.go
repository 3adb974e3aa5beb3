package source

import (
	"bytes"
	"errors"
	"regexp"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// The errors for a file that git-crypt or SOPS keeps from being read.
var (
	ErrLocked    = errors.New("git-crypt has locked it")
	ErrEncrypted = errors.New("SOPS has encrypted it")
)

// encryption is nil for a plain text.
func encryption(text []byte) error {
	switch {
	case bytes.HasPrefix(text, []byte("\x00GITCRYPT")):
		return ErrLocked
	case bytes.Contains(text, []byte("ENC[AES256_GCM,")):
		return ErrEncrypted
	}
	return nil
}

// placeholder matches, outside of quotes, what a person or another tool is to fill in.
var placeholder = regexp.MustCompile(`^([^"]|"[^"]*")*?(<[\w -]+>|\{\{|\{%|<%|\$\{?\w)`)

// unfinished tells a file that is not yet code from one with a mistake. It returns any other fault as it is.
func unfinished(fault error, text []byte) error {
	placed, isPlaced := errors.AsType[*cluster.InputError](fault)
	if !isPlaced {
		return fault
	}
	if err := encryption(text); err != nil {
		return placed.Place.At(0).Fault(err)
	}
	lines := bytes.Split(text, []byte("\n"))
	if at := placed.Place.Line; at > 0 && at <= len(lines) && placeholder.Match(lines[at-1]) {
		return placed.Place.Fault(value.ErrTemplate)
	}
	return fault
}
