package value

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
)

// Decoder fills structs from trees, and remembers what it passed over. The zero value is ready.
type Decoder struct {
	// Misspellings are the keys that are near misses of a field's. One that differs in letter case alone is also read.
	Misspellings []Misspelling
	// Unknown holds the paths of the unknown values that stood for anything but text. Their targets stay zero.
	// A map with an unknown key is among them.
	Unknown []string
	shapes  map[reflect.Type]*shape
}

// Decode fills the struct that target points to, with a Decoder of its own.
func (n *Node) Decode(target any) error { return new(Decoder).Decode(n, "", target) }

// Decode fills the struct that target points to. Errors call the value by its name, which is "" for a document.
// Fields go by their json tags, so that Kubernetes' own types can be used, or by their names in lower camel case.
// A field of type *Node takes the value as it is, and an embedded Node the map from which its
// struct is filled. Keys without a field are passed over.
//
// Unlike a JSON decoder it takes quoted numbers and unquoted versions, and names the line of a fault.
func (d *Decoder) Decode(n *Node, name string, target any) error {
	return d.decode(n, reflect.ValueOf(target).Elem(), name)
}

func (d *Decoder) decode(n *Node, target reflect.Value, path string) error {
	if n == nil || n.Kind == Null {
		return nil
	}
	if target.Type() == reflect.TypeFor[*Node]() {
		target.Set(reflect.ValueOf(n))
		return nil
	}
	if n.IsUnknown() && !takesText(target.Type()) {
		d.Unknown = append(d.Unknown, strings.TrimPrefix(path, "."))
		return nil
	}
	if slices.ContainsFunc(n.Fields, func(field Field) bool { return strings.Contains(field.Key, UnknownText) }) {
		d.Unknown = append(d.Unknown, strings.TrimPrefix(path, "."))
	}
	switch target.Kind() {
	case reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		return d.decode(n, target.Elem(), path)
	case reflect.Struct:
		return d.decodeStruct(n, target, path)
	case reflect.Map:
		return d.decodeMap(n, target, path)
	case reflect.Slice:
		return d.decodeList(n, target, path)
	}
	return n.decodeScalar(target, path)
}

func takesText(target reflect.Type) bool {
	if target.Kind() == reflect.Pointer {
		target = target.Elem()
	}
	return target.Kind() == reflect.String
}

func (n *Node) decodeScalar(target reflect.Value, path string) error {
	switch target.Kind() {
	case reflect.String:
		if !n.IsScalar() {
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
			return n.mustBe(wholeNumber, path)
		}
		target.SetInt(value)
	}
	return nil
}

func (d *Decoder) decodeList(n *Node, target reflect.Value, path string) error {
	if n.Kind != List {
		return n.mustBe(List, path)
	}
	target.Set(reflect.MakeSlice(target.Type(), len(n.Items), len(n.Items)))
	for i, item := range n.Items {
		itemPath := fmt.Sprintf("%s[%d]", path, i)
		if item.Kind == Null {
			return item.Errorf("%s is empty", strings.TrimPrefix(itemPath, "."))
		}
		if err := d.decode(item, target.Index(i), itemPath); err != nil {
			return err
		}
	}
	return nil
}

func (d *Decoder) decodeMap(n *Node, target reflect.Value, path string) error {
	if n.Kind != Map {
		return n.mustBe(Map, path)
	}
	target.Set(reflect.MakeMapWithSize(target.Type(), len(n.Fields)))
	for _, field := range n.Fields {
		value := reflect.New(target.Type().Elem()).Elem()
		if err := d.decode(field.Value, value, path+"."+field.Key); err != nil {
			return err
		}
		target.SetMapIndex(reflect.ValueOf(field.Key), value)
	}
	return nil
}

func (d *Decoder) decodeStruct(n *Node, target reflect.Value, path string) error {
	if n.Kind != Map {
		return n.mustBe(Map, path)
	}
	shape := d.shapeOf(target.Type())
	if shape.self >= 0 {
		target.Field(shape.self).Set(reflect.ValueOf(n).Elem())
	}
	for _, field := range n.Fields {
		if meant := shape.nearMiss(field.Key); meant != "" {
			d.Misspellings = append(d.Misspellings, Misspelling{Origin: field.Origin(), Written: field.Key, Meant: meant})
		}
		isItsKey := func(key string) bool { return key != "" && strings.EqualFold(field.Key, key) }
		at := slices.IndexFunc(shape.keys, isItsKey)
		if at < 0 {
			continue
		}
		if err := d.decode(field.Value, target.Field(at), path+"."+field.Key); err != nil {
			return err
		}
	}
	return nil
}

func (d *Decoder) shapeOf(target reflect.Type) *shape {
	if d.shapes == nil {
		d.shapes = map[reflect.Type]*shape{}
	}
	if d.shapes[target] == nil {
		d.shapes[target] = shapeOf(target)
	}
	return d.shapes[target]
}

// Reset forgets what was passed over, and keeps what makes the next document quicker.
func (d *Decoder) Reset() {
	d.Misspellings = nil
	d.Unknown = nil
}

const wholeNumber = "a whole number"

func (n *Node) mustBe(wanted Kind, path string) error {
	subject := strings.TrimPrefix(path, ".")
	if subject == "" {
		subject = "this"
	}
	fault := n.Errorf("%s must be %s, not %s", subject, wanted, n.Kind)
	if wanted == wholeNumber && n.Kind == Number {
		fault.Message = fmt.Sprintf("%s must be %s of at most %d", subject, wanted, math.MaxInt32)
	}
	if IsPlaceholder(n.Text) {
		return fmt.Errorf("%w; %w", fault, ErrTemplate)
	}
	return fault
}
