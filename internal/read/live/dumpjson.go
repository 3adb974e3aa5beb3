package live

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// jsonSplitter walks a text of JSON values, each an object, a list or an array of objects.
type jsonSplitter struct {
	*json.Decoder
	text []byte
	take func(listed) error
	// line is that of the byte at counted.
	line, counted int
	// refusal is an error of take, as opposed to one in the text.
	refusal error
}

func splitJSON(text []byte, take func(listed) error) error {
	s := &jsonSplitter{Decoder: json.NewDecoder(bytes.NewReader(text)), text: text, take: take, line: 1}
	var err error
	for err == nil && s.next() < len(text) {
		err = s.value()
	}
	_, mismatch := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case err == nil, s.refusal != nil:
		return s.refusal
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the JSON ends early, so the dump was cut short; make it again")
	case mismatch:
		return &value.Error{Line: s.line, Message: "not a Kubernetes object: " + decodingFault(err)}
	}
	return &value.Error{Line: s.lineAt(s.next()), Message: "not valid JSON from here on"}
}

// next returns the offset of the next value.
func (s *jsonSplitter) next() int {
	return len(s.text) - len(bytes.TrimLeft(s.text[s.InputOffset():], " \t\r\n,"))
}

// lineAt takes offsets in ascending order.
func (s *jsonSplitter) lineAt(offset int) int {
	s.line += bytes.Count(s.text[s.counted:offset], []byte("\n"))
	s.counted = offset
	return s.line
}

func (s *jsonSplitter) value() error {
	start := s.next()
	if s.text[start] != '{' {
		return s.items(header{})
	}
	line := s.lineAt(start)
	if _, err := s.Token(); err != nil {
		return err
	}
	var h header
	isList := false
	for s.More() {
		key, err := s.Token()
		switch {
		case err != nil:
		case key == "items":
			isList = true
			err = s.items(h)
		case key == "apiVersion":
			err = s.Decode(&h.APIVersion)
		case key == "kind":
			err = s.Decode(&h.Kind)
		case key == "metadata":
			err = s.Decode(&h.Metadata)
		default:
			err = s.Decode(new(json.RawMessage))
		}
		if err != nil {
			return err
		}
	}
	if _, err := s.Token(); err != nil || isList {
		return err
	}
	return s.give(start, line, h)
}

func (s *jsonSplitter) items(list header) error {
	if opening, err := s.Token(); err != nil || opening == nil {
		return err
	} else if opening != json.Delim('[') {
		return errors.New("a list of objects is expected")
	}
	for s.More() {
		start := s.next()
		line := s.lineAt(start)
		var h header
		if err := s.Decode(&h); err != nil {
			return err
		}
		if err := s.give(start, line, h.within(list)); err != nil {
			return err
		}
	}
	_, err := s.Token()
	return err
}

func (s *jsonSplitter) give(start, line int, h header) error {
	s.refusal = s.take(listed{data: s.text[start:s.InputOffset()], line: line, header: h})
	return s.refusal
}
