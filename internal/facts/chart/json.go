package chart

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	strictjson "sigs.k8s.io/json"
)

// JSON returns the values as compact JSON with sorted keys and no newline, since EKS compares the text literally.
func (v Values) JSON() string { return string(encode(v)) }

// encode cannot fail: values come from a parser or from the program's own structs.
func encode(value any) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(fmt.Sprintf("values do not encode: %v", err))
	}
	return bytes.TrimSpace(text.Bytes())
}

func plain(value any) any {
	decoder := json.NewDecoder(bytes.NewReader(encode(value)))
	decoder.UseNumber()
	var decoded any
	if err := decoder.Decode(&decoded); err != nil {
		panic(fmt.Sprintf("values do not decode: %v", err))
	}
	return decoded
}

// decodeStrictly reads a value as the API server would, and lists the fields that it would drop.
func decodeStrictly(value, target any) (unknownFields []string, err error) {
	faults, err := strictjson.UnmarshalStrict(encode(value), target, strictjson.DisallowUnknownFields)
	if err != nil {
		return nil, errors.New(strings.NewReplacer("json: cannot unmarshal", "there is a", "into Go struct field", "in",
			"into Go value of type", "in place of", " of type ", ", which takes ").Replace(err.Error()))
	}
	for _, fault := range faults {
		if field, ok := errors.AsType[strictjson.FieldError](fault); ok {
			unknownFields = append(unknownFields, field.FieldPath())
		}
	}
	return unknownFields, nil
}
