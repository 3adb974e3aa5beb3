package expression

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// sizeOfResult returns a bound, in bytes, on what a function makes of its arguments.
type sizeOfResult func(e *Evaluator, arguments []cty.Value) int

// bounded is for a function whose result can be far larger than its arguments. It refuses before the memory is taken.
func bounded(size sizeOfResult, f builtin) builtin {
	return func(e *Evaluator, arguments []cty.Value) cty.Value {
		if len(arguments) == 0 {
			return e.Fail()
		}
		if bytes := size(e, arguments); bytes > MaxTextSize || !e.Spend(bytes/bytesPerStep) {
			return e.tooLarge("A function's result")
		}
		return f(e, arguments)
	}
}

func (e *Evaluator) bytesOf(values ...cty.Value) int { return e.measure(values...).size * bytesPerStep }

var formatVerb = regexp.MustCompile(`%[^a-zA-Z%\d]*(\d*)\.?(\d*)(\[)?`)

func formatSize(e *Evaluator, arguments []cty.Value) int {
	format, _ := Text(arguments[0])
	once := e.bytesOf(arguments...)
	size := once
	for _, verb := range formatVerb.FindAllStringSubmatch(format, -1) {
		for _, digits := range verb[1:3] {
			width, _ := strconv.ParseInt(digits, 10, 32) // a larger one gives the largest
			size += int(width)
		}
	}
	// A verb with an index may print any argument again.
	if strings.Contains(format, "[") {
		size += strings.Count(format, "%") * e.bytesOf(arguments[1:]...)
	}
	return size
}

func formatListSize(e *Evaluator, arguments []cty.Value) int {
	var scalars []cty.Value
	for _, argument := range arguments {
		if !IsList(argument) {
			scalars = append(scalars, argument)
		}
	}
	if len(scalars) == 0 {
		return 0
	}
	format, _ := Text(arguments[0])
	return e.measure(arguments...).longest*formatSize(e, scalars) + strings.Count(format, "[")*e.bytesOf(arguments...)
}

func indentSize(e *Evaluator, arguments []cty.Value) int {
	spaces, _ := e.Number(arguments[0])
	text, _ := Text(arguments[len(arguments)-1])
	return max(0, spaces) * (strings.Count(text, "\n") + 1)
}

func joinSize(e *Evaluator, arguments []cty.Value) int {
	separator, _ := Text(arguments[0])
	return len(separator) * e.measure(arguments[1:]...).size
}

func productSize(_ *Evaluator, arguments []cty.Value) int {
	size := len(arguments) * bytesPerStep
	for _, argument := range arguments {
		if IsList(argument) && size <= MaxTextSize {
			size *= argument.LengthInt()
		}
	}
	return size
}
