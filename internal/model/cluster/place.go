package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// Place says where something was declared: in a file, or in an argument of the provider.
type Place struct {
	File     string
	Argument *Argument
	// Line counts from 1, within the file or the argument's text. It is 0 where there is none.
	Line int
	// Address is set for a Terraform resource.
	Address string
}

// At returns the place of a line of the same input. Text within a Terraform resource stays at the resource.
func (p Place) At(line int) Place {
	if p.Address == "" {
		p.Line = line
	}
	return p
}

// From returns the place at which a setting of the object here is written. A Terraform resource keeps its address.
func (p Place) From(origin value.Origin) Place {
	if origin.File == "" {
		return p.At(cmp.Or(origin.Line, p.Line))
	}
	p.File, p.Line = origin.File, origin.Line
	return p
}

// Holding gives a tree that was parsed from all of this input its file. A text within a Terraform resource has none.
func (p Place) Holding(tree *value.Node) *value.Node {
	if p.Address != "" || p.File == "" {
		return tree
	}
	return tree.InFile(p.File)
}

// Source names the file or the argument.
func (p Place) Source() string { return cmp.Or(p.File, p.Argument.String()) }

// Compare orders places as a reader meets them.
func (p Place) Compare(other Place) int {
	return cmp.Or(
		cmp.Compare(p.Source(), other.Source()),
		cmp.Compare(p.Line, other.Line),
		cmp.Compare(p.Address, other.Address),
	)
}

func (p Place) String() string {
	text := p.Source()
	if p.Line > 0 {
		text += fmt.Sprintf(":%d", p.Line)
	}
	if p.Address != "" {
		text += ": " + p.Address
	}
	return text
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
	if inText, ok := errors.AsType[*value.Error](err); ok {
		p = p.At(0).From(value.Origin{File: inText.File, Line: inText.Line})
	}
	return &InputError{Place: p, Err: err}
}
