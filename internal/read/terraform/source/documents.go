package source

import (
	"path"
	"regexp"
	"strconv"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/expression"
)

// These are the data sources and the providers' functions that read or render text.

func fileContent(in *instance) traced { return in.module.root.e.Call("file", in.argument("filename")) }

func (in *instance) render(template traced) traced {
	variables := in.argument("vars")
	if variables.IsNull() {
		variables = expression.Map(nil)
	}
	return in.module.root.e.Call("templatestring", template, variables)
}

func renderedTemplate(in *instance) traced { return in.render(in.argument("template")) }

// renderedCloudInit gives the parts without their MIME wrapping and compression, which change nothing that they set.
func renderedCloudInit(in *instance) traced {
	e, parts := in.module.root.e, in.argument("part")
	entries, known := e.Entries(parts.Value)
	if !known {
		return unknown
	}
	var contents []traced
	for _, entry := range entries {
		contents = append(contents, e.Optional(parts.Part(entry), "content"), computedText("\n"))
	}
	if in.text("base64_encode") == "false" {
		return e.Join(contents)
	}
	return e.Call("base64encode", e.Join(contents))
}

var (
	documentSeparator = regexp.MustCompile(`(?m)^---[ \t]*\r?$`)
	hasContent        = regexp.MustCompile(`(?m)^[ \t]*[^#\s]`)
)

func splitDocuments(texts ...traced) traced {
	var documents []traced
	for _, whole := range texts {
		text, isText := expression.Text(whole.Value)
		if !isText || expression.IsUnknown(whole.Value) {
			return unknown
		}
		start := 0
		for _, separator := range append(documentSeparator.FindAllStringIndex(text, -1), []int{len(text), 0}) {
			if hasContent.MatchString(text[start:separator[0]]) {
				documents = append(documents, whole.Slice(start, separator[0]))
			}
			start = separator[1]
		}
	}
	return expression.List(documents...)
}

// eachOf returns a list with something made of each item.
func eachOf(list traced, convert func(traced) traced) traced {
	if !expression.IsList(list.Value) {
		return unknown
	}
	items := list.Items()
	for i, item := range items {
		items[i] = convert(item)
	}
	return expression.List(items...)
}

func fileDocuments(in *instance) traced { return splitDocuments(in.argument("content")) }

func matchingFiles(in *instance) traced {
	pattern, known := expression.ExactText(in.argument("pattern").Value)
	if !known {
		return unknown
	}
	folder := "."
	if path.IsAbs(pattern) {
		folder, pattern = "/", pattern[1:]
	}
	names, known := in.module.root.e.Glob(folder, pattern)
	if !known {
		return unknown
	}
	matches := make([]traced, len(names))
	for i, name := range names {
		matches[i] = computedText(path.Join(folder, name))
	}
	return expression.List(matches...)
}

func pathDocuments(in *instance) traced {
	texts := eachOf(matchingFiles(in), func(name traced) traced {
		text := in.module.root.e.Call("file", name)
		if in.text("disable_template") == "true" {
			return text
		}
		return in.render(text)
	})
	if !texts.IsKnown() {
		return unknown
	}
	return splitDocuments(texts.Items()...)
}

// keyedDocuments goes by position, where the provider goes by each object's path in the API.
func keyedDocuments(in *instance) traced {
	documents := in.attribute("documents")
	if !expression.IsList(documents.Value) {
		return unknown
	}
	keyed := map[string]traced{}
	for i, document := range documents.Items() {
		keyed[strconv.Itoa(i)] = document
	}
	return expression.Map(keyed)
}

func kubernetesFunctions(e *expression.Evaluator) map[string]expression.Function {
	calling := func(name string) expression.Function {
		return func(arguments []traced) traced { return e.Call(name, arguments...) }
	}
	return map[string]expression.Function{
		"provider::kubernetes::manifest_decode": calling("yamldecode"),
		"provider::kubernetes::manifest_encode": calling("yamlencode"),
		"provider::kubernetes::manifest_decode_multi": func(arguments []traced) traced {
			return eachOf(splitDocuments(arguments...), func(text traced) traced { return e.Call("yamldecode", text) })
		},
	}
}
