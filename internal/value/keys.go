package value

import (
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
)

// Misspelling is a key that is a near miss of one that a struct has.
type Misspelling struct {
	Origin         Origin
	Written, Meant string
}

// Unread is the type of a blank field whose tag lists real keys that resemble those of its struct,
// so that they are not taken for misspellings:
//
//	_ value.Unread `keys:"zones"`
type Unread struct{}

// shape is the keys of a struct.
type shape struct {
	// keys holds the key of each field, by index, and "" for a field that takes none.
	keys []string
	// self is the index of the field that takes the whole map, or -1.
	self   int
	read   []string
	unread []string
	// meant remembers the near miss of each other key that was met, or "".
	meant map[string]string
}

func shapeOf(target reflect.Type) *shape {
	s := &shape{keys: make([]string, target.NumField()), self: -1, meant: map[string]string{}}
	for i := range s.keys {
		field := target.Field(i)
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case field.Type == reflect.TypeFor[Unread]():
			s.unread = strings.Fields(field.Tag.Get("keys"))
			continue
		case field.Type == reflect.TypeFor[Node]():
			s.self = i
			continue
		case !field.IsExported():
			continue
		case name == "":
			name = lowerCamel(field.Name)
		}
		s.keys[i] = name
		s.read = append(s.read, name)
	}
	return s
}

// lowerCamel gives amiFamily for AMIFamily, and iam for IAM.
func lowerCamel(name string) string {
	end := strings.IndexFunc(name, unicode.IsLower)
	if end < 0 {
		return strings.ToLower(name)
	}
	end = max(end-1, 1)
	return strings.ToLower(name[:end]) + name[end:]
}

// nearMiss returns the key that a written one misspells, or "".
func (s *shape) nearMiss(written string) string {
	meant, met := s.meant[written]
	if !met && !slices.Contains(s.unread, written) {
		meant, _ = phrase.NearMiss(written, s.read)
		s.meant[written] = meant
	}
	return meant
}
