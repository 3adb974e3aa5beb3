package render

import (
	"encoding/base64"
	"maps"
	"slices"
	"strings"
	"text/template"
	"time"
)

// functions replace those of Helm's that are slow, or that give something else on each run.
// The same chart must give the same objects, or a finding about one would not keep its fingerprint.
func functions() template.FuncMap {
	now := time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)
	all := template.FuncMap{
		"deepCopy": deepCopy, "mustDeepCopy": deepCopy,
		"now":         func() time.Time { return now },
		"randNumeric": func(length int) string { return strings.Repeat("1", length) },
		"randBytes":   func(length int) string { return base64.StdEncoding.EncodeToString(make([]byte, length)) },
		"randInt":     func(least, _ int) int { return least },
		"shuffle":     func(text string) string { return text },
		"keys":        sortedKeys,
		"values": func(from map[string]any) []any {
			values := []any{}
			for _, key := range sortedKeys(from) {
				values = append(values, from[key])
			}
			return values
		},
	}
	for _, name := range []string{"randAlpha", "randAlphaNum", "randAscii"} {
		all[name] = func(length int) string { return strings.Repeat("x", length) }
	}
	for name, text := range map[string]string{
		"uuidv4": "00000000-0000-4000-8000-000000000000", "ago": "0s",
		"bcrypt": "hash", "htpasswd": "user:hash", "encryptAES": "", "genPrivateKey": "key",
	} {
		all[name] = func(...any) string { return text }
	}
	type certificate struct{ Cert, Key string }
	for _, name := range []string{"genCA", "genSelfSignedCert", "genSignedCert"} {
		all[name] = func(...any) certificate { return certificate{"certificate", "key"} }
		all[name+"WithKey"], all["buildCustomCert"] = all[name], all[name]
	}
	return all
}

func sortedKeys(from ...map[string]any) []string {
	keys := []string{}
	for _, each := range from {
		keys = append(keys, slices.Sorted(maps.Keys(each))...)
	}
	return keys
}
