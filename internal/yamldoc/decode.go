package yamldoc

import (
	"fmt"
	"math"
	"reflect"
	"strings"
)

// Decode fills the struct that target points to. Fields go by their json tags or their names, in any letter case,
// so Kubernetes' own types can be used. A field of type *Node takes the value as it is, and a field
// tagged `yamldoc:"line"` the line on which its struct begins. Keys without a field are passed over.
//
// Unlike a JSON decoder it takes quoted numbers and unquoted versions, and names the line of a fault.
func (n *Node) Decode(target any) error { return n.DecodeAs("", target) }

// DecodeAs is Decode for a value within a document, which its errors call by this name.
func (n *Node) DecodeAs(name string, target any) error {
	return n.decode(reflect.ValueOf(target).Elem(), name)
}

func (n *Node) decode(target reflect.Value, path string) error {
	if n.Kind == Null {
		return nil
	}
	if target.Type() == reflect.TypeFor[*Node]() {
		target.Set(reflect.ValueOf(n))
		return nil
	}
	switch target.Kind() {
	case reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		return n.decode(target.Elem(), path)
	case reflect.Struct:
		return n.decodeStruct(target, path)
	case reflect.Map:
		return n.decodeMap(target, path)
	case reflect.Slice:
		return n.decodeList(target, path)
	}
	return n.decodeScalar(target, path)
}

func (n *Node) decodeScalar(target reflect.Value, path string) error {
	switch target.Kind() {
	case reflect.String:
		if n.Kind == List || n.Kind == Map {
			return n.mustBe(Text, path)
		}
		target.SetString(n.Text)
	case reflect.Bool:
		value, ok := booleans[strings.ToLower(n.Text)]
		if !ok {
			return n.mustBe(Bool, path)
		}
		target.SetBool(value)
	default:
		value, ok := n.whole()
		if !ok || value < math.MinInt32 || value > math.MaxInt32 {
			return n.mustBe("a whole number", path)
		}
		target.SetInt(value)
	}
	return nil
}

func (n *Node) decodeList(target reflect.Value, path string) error {
	if n.Kind != List {
		return n.mustBe(List, path)
	}
	target.Set(reflect.MakeSlice(target.Type(), len(n.Items), len(n.Items)))
	for i, item := range n.Items {
		itemPath := fmt.Sprintf("%s[%d]", path, i)
		if item.Kind == Null {
			return &Error{item.Line, strings.TrimPrefix(itemPath, ".") + " is empty"}
		}
		if err := item.decode(target.Index(i), itemPath); err != nil {
			return err
		}
	}
	return nil
}

func (n *Node) decodeMap(target reflect.Value, path string) error {
	if n.Kind != Map {
		return n.mustBe(Map, path)
	}
	target.Set(reflect.MakeMapWithSize(target.Type(), len(n.Fields)))
	for _, field := range n.Fields {
		value := reflect.New(target.Type().Elem()).Elem()
		if err := field.Value.decode(value, path+"."+field.Key); err != nil {
			return err
		}
		target.SetMapIndex(reflect.ValueOf(field.Key), value)
	}
	return nil
}

func (n *Node) decodeStruct(target reflect.Value, path string) error {
	if n.Kind != Map {
		return n.mustBe(Map, path)
	}
	for declared, value := range target.Fields() {
		name, _, _ := strings.Cut(declared.Tag.Get("json"), ",")
		if name == "" {
			name = declared.Name
		}
		if declared.Tag.Get("yamldoc") == "line" {
			value.SetInt(int64(n.Line))
			continue
		}
		for _, field := range n.Fields {
			if !strings.EqualFold(field.Key, name) {
				continue
			}
			if err := field.Value.decode(value, path+"."+field.Key); err != nil {
				return err
			}
		}
	}
	return nil
}

func (n *Node) mustBe(wanted Kind, path string) error {
	found := string(n.Kind)
	if n.Kind != List && n.Kind != Map {
		found = fmt.Sprintf("%.40q", n.Text)
	}
	subject := strings.TrimPrefix(path, ".")
	if subject == "" {
		subject = "this"
	}
	fault := &Error{n.Line, fmt.Sprintf("%s must be %s, not %s", subject, wanted, found)}
	if IsPlaceholder(n.Text) {
		return fmt.Errorf("%w; %w", fault, ErrTemplate)
	}
	return fault
}

// IsPlaceholder tells whether a scalar still waits for a template engine or envsubst.
func IsPlaceholder(text string) bool {
	return strings.HasPrefix(text, "$") || strings.Contains(text, "${") || strings.Contains(text, "{{")
}
