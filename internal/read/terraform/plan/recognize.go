package plan

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
)

var (
	errBinaryPlan = errors.New("this is a binary plan: run `terraform show -json` on it, and check what that prints")
	errRawState   = errors.New("this is a raw state file: run `terraform show -json` on it, and check what that prints")
	errLog        = errors.New("this is Terraform's log, not a plan: run `terraform plan -out=tfplan`, " +
		"then `terraform show -json tfplan`, and check what that prints")
)

const wrapperAdvice = "a wrapper or a CI log adds such lines. Keep only what `terraform show -json` prints; " +
	"with hashicorp/setup-terraform, set terraform_wrapper to false"

// Recognize tells whether data is a plan, a state or a log of Terraform's, be it whole or cut,
// and whether or not Decode can use it.
func Recognize(data []byte) bool {
	return isBinaryPlan(data) || hasTelltaleKeys(data) || startBehindText(data) > 0
}

// refusal says why something that Recognize knows cannot be decoded, if its first bytes tell.
func refusal(data []byte) error {
	switch {
	case len(data) > MaxSize:
		return fmt.Errorf("a plan or state may have at most %d MiB", MaxSize>>20)
	case isBinaryPlan(data):
		return errBinaryPlan
	case isLog(data):
		return errLog
	}
	if start := startBehindText(data); start > 0 {
		line := bytes.Count(data[:start], []byte("\n")) + 1
		return fmt.Errorf("other text stands before the plan, which begins on line %d: %s", line, wrapperAdvice)
	}
	return nil
}

func isBinaryPlan(data []byte) bool {
	return bytes.HasPrefix(data, []byte("PK\x03\x04")) && bytes.Contains(data, []byte("tfplan"))
}

var logStart = regexp.MustCompile(`^\s*\{\s*"@level"`)

func isLog(data []byte) bool { return logStart.Match(data) }

// hasTelltaleKeys looks for top-level keys that only Terraform writes. Other tools write format_version or
// terraform_version too, so neither is enough beside keys of theirs.
func hasTelltaleKeys(data []byte) bool {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if token, err := decoder.Token(); err != nil || token != json.Delim('{') {
		return false
	}
	seen := map[any]bool{}
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			break
		}
		if key == "items" {
			return false // a Kubernetes list, and skipping its items would copy all of a dump twice
		}
		seen[key] = true
		isShown := seen["format_version"] && (seen["terraform_version"] || seen["values"] || seen["configuration"])
		isRawState := seen["lineage"] && (seen["terraform_version"] || seen["serial"])
		if isShown || isRawState || seen["planned_values"] || seen["resource_changes"] || seen["prior_state"] {
			return true
		}
		if decoder.Decode(new(json.RawMessage)) != nil {
			break
		}
	}
	// Of an empty state, Terraform prints only the format's version.
	return isLog(data) || len(seen) == 1 && seen["format_version"]
}

// planStart matches a plan at the start of a line, or behind a log's prefix.
// One that is indented is part of a document.
var planStart = regexp.MustCompile(
	`(?m)^(?:[^\s{"][^{"\n]*)?(\{)\s*"format_version"\s*:\s*"[\d.]+"\s*,\s*"terraform_version"`)

// startBehindText returns the offset of a plan that follows other text, or else 0.
func startBehindText(data []byte) int {
	const longestLog, longestPrefix = 4 << 20, 200
	key := bytes.Index(data[:min(len(data), longestLog)], []byte(`"format_version"`))
	if key < 0 {
		return 0
	}
	from := bytes.LastIndexByte(data[:max(0, key-longestPrefix)], '\n') + 1
	match := planStart.FindSubmatchIndex(data[from:min(len(data), key+longestPrefix)])
	if match == nil || len(bytes.TrimSpace(data[:from+match[2]])) == 0 {
		return 0
	}
	return from + match[2]
}
