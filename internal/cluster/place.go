package cluster

import (
	"errors"
	"fmt"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/yamldoc"
)

// Place says where something was declared.
type Place struct {
	// File is a path, or the name of an argument such as manifests[0].
	File string
	Line int
	// Address is set for a resource of a Terraform plan, whose lines mean nothing to its reader.
	Address string
}

// At returns the place of a line of the same input.
func (p Place) At(line int) Place {
	if p.Address == "" {
		p.Line = line
	}
	return p
}

func (p Place) String() string {
	switch {
	case p.Address != "":
		return p.File + ": " + p.Address
	case p.Line > 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return p.File
}

// InputError is input that cannot be read or used.
type InputError struct {
	Place Place
	Err   error
}

func (e *InputError) Error() string { return e.Place.String() + ": " + e.Cause() }

func (e *InputError) Unwrap() error { return e.Err }

// Cause is the message without the place.
func (e *InputError) Cause() string {
	return strings.TrimPrefix(e.Err.Error(), fmt.Sprintf("line %d: ", e.Place.Line))
}

// Fault ties an error to this input, at the error's own line if it has one.
func (p Place) Fault(err error) error {
	if _, placed := errors.AsType[*InputError](err); placed || err == nil {
		return err
	}
	if inText, ok := errors.AsType[*yamldoc.Error](err); ok {
		p = p.At(inText.Line)
	}
	return &InputError{Place: p, Err: err}
}
