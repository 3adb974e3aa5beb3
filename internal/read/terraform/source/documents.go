package source

import (
	"path"
	"regexp"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/expression"
)

// These are the data sources and the providers' functions that read or render text.

func fileContent(in *instance) cty.Value {
	return in.module.root.e.Call("file", in.argument("filename"))
}

func (in *instance) render(template cty.Value) cty.Value {
	variables := in.argument("vars")
	if variables.IsNull() {
		variables = cty.EmptyObjectVal
	}
	return in.module.root.e.Call("templatestring", template, variables)
}

func renderedTemplate(in *instance) cty.Value { return in.render(in.argument("template")) }

// renderedCloudInit gives the parts without their MIME wrapping and compression, which change nothing that they set.
func renderedCloudInit(in *instance) cty.Value {
	e := in.module.root.e
	parts, known := e.Entries(in.argument("part"))
	if !known {
		return expression.Unknown
	}
	var contents []cty.Value
	for _, part := range parts {
		contents = append(contents, e.Optional(part.Value, "content"), cty.StringVal("\n"))
	}
	if in.text("base64_encode") == "false" {
		return e.Concatenate(contents...)
	}
	return e.Call("base64encode", e.Concatenate(contents...))
}

var (
	documentSeparator = regexp.MustCompile(`(?m)^---[ \t]*\r?$`)
	hasContent        = regexp.MustCompile(`(?m)^[ \t]*[^#\s]`)
)

func splitDocuments(texts ...cty.Value) cty.Value {
	var documents []cty.Value
	for _, value := range texts {
		text, isText := expression.Text(value)
		if !isText || expression.IsUnknown(value) {
			return expression.Unknown
		}
		for _, document := range documentSeparator.Split(text, -1) {
			if hasContent.MatchString(document) {
				documents = append(documents, cty.StringVal(document))
			}
		}
	}
	return list(documents...)
}

func fileDocuments(in *instance) cty.Value { return splitDocuments(in.argument("content")) }

func matchingFiles(in *instance) cty.Value {
	pattern, known := expression.ExactText(in.argument("pattern"))
	if !known {
		return expression.Unknown
	}
	folder := "."
	if path.IsAbs(pattern) {
		folder, pattern = "/", pattern[1:]
	}
	names, known := in.module.root.e.Glob(folder, pattern)
	if !known {
		return expression.Unknown
	}
	matches := make([]cty.Value, len(names))
	for i, name := range names {
		matches[i] = cty.StringVal(path.Join(folder, name))
	}
	return list(matches...)
}

func pathDocuments(in *instance) cty.Value {
	e := in.module.root.e
	matches, known := e.Entries(matchingFiles(in))
	if !known {
		return expression.Unknown
	}
	texts := make([]cty.Value, len(matches))
	for i, match := range matches {
		texts[i] = e.Call("file", match.Value)
		if in.text("disable_template") != "true" {
			texts[i] = in.render(texts[i])
		}
	}
	return splitDocuments(texts...)
}

// keyedDocuments goes by position, where the provider goes by each object's path in the API.
func keyedDocuments(in *instance) cty.Value {
	documents, known := in.module.root.e.Entries(in.attribute("documents"))
	if !known {
		return expression.Unknown
	}
	keyed := map[string]cty.Value{}
	for i, document := range documents {
		keyed[strconv.Itoa(i)] = document.Value
	}
	return cty.ObjectVal(keyed)
}

func kubernetesFunctions(e *expression.Evaluator) map[string]expression.Function {
	calling := func(name string) expression.Function {
		return func(arguments []cty.Value) cty.Value { return e.Call(name, arguments...) }
	}
	return map[string]expression.Function{
		"provider::kubernetes::manifest_decode": calling("yamldecode"),
		"provider::kubernetes::manifest_encode": calling("yamlencode"),
		"provider::kubernetes::manifest_decode_multi": func(arguments []cty.Value) cty.Value {
			documents, known := e.Entries(splitDocuments(arguments...))
			if !known {
				return expression.Unknown
			}
			var objects []cty.Value
			for _, document := range documents {
				objects = append(objects, e.Call("yamldecode", document.Value))
			}
			return list(objects...)
		},
	}
}
