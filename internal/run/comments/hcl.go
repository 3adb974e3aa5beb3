package comments

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/run/accept"
)

// nesting says how a token changes the depth.
var nesting = map[hclsyntax.TokenType]int{
	hclsyntax.TokenOBrace: 1, hclsyntax.TokenCBrace: -1,
	hclsyntax.TokenOBrack: 1, hclsyntax.TokenCBrack: -1,
	hclsyntax.TokenOParen: 1, hclsyntax.TokenCParen: -1,
	hclsyntax.TokenOHeredoc: 1, hclsyntax.TokenCHeredoc: -1,
}

// code is a file's tokens, without comments and line ends.
type code []hclsyntax.Token

func inHCL(text []byte) []comment {
	tokens, _ := hclsyntax.LexConfig(text, "", hcl.InitialPos) // the reader of the code reports its faults
	var (
		all          code
		found        []comment
		depth, block int
		isInHeredoc  bool
	)
	for _, token := range tokens {
		line := token.Range.Start.Line
		switch token.Type {
		case hclsyntax.TokenNewline, hclsyntax.TokenEOF:
			continue
		case hclsyntax.TokenComment:
			words := strings.TrimSuffix(strings.TrimLeft(string(token.Bytes), "#/*"), "*/")
			found = append(found, comment{words, line, func() accept.Span { return all.from(line) }})
			continue
		case hclsyntax.TokenOHeredoc, hclsyntax.TokenCHeredoc:
			isInHeredoc = token.Type == hclsyntax.TokenOHeredoc
		case hclsyntax.TokenStringLit:
			// What is found in a manifest within a resource is placed at that resource.
			if inner := inYAML(token.Bytes); isInHeredoc && len(inner) > 0 {
				start := block
				found = append(found, comment{inner[0].text, line, func() accept.Span { return all.from(start) }})
			}
		}
		if depth == 0 {
			block = line
		}
		depth += nesting[token.Type]
		all = append(all, token)
	}
	return found
}

// from returns the lines of the block, argument or element that begins on a line, or else on the next with code.
func (c code) from(line int) accept.Span {
	byLine := func(t hclsyntax.Token, line int) int { return t.Range.Start.Line - line }
	at, _ := slices.BinarySearchFunc(c, line, byLine)
	if at == len(c) {
		return accept.Span{First: line}
	}
	first := c[at].Range.Start.Line
	span := accept.Span{First: first, Last: first, Address: c[at:].address()}
	depth := 0
	for _, token := range c[at:] {
		if depth == 0 && token.Range.Start.Line > span.Last {
			break
		}
		depth = max(0, depth+nesting[token.Type])
		span.Last = token.Range.Start.Line
	}
	return span
}

// address returns that of the resource or module with which the code begins, or "".
func (c code) address() string {
	var words []string
	for _, token := range c {
		if token.Type == hclsyntax.TokenIdent || token.Type == hclsyntax.TokenQuotedLit {
			words = append(words, string(token.Bytes))
		} else if token.Type != hclsyntax.TokenOQuote && token.Type != hclsyntax.TokenCQuote {
			break
		}
	}
	switch {
	case len(words) == 3 && words[0] == "resource":
		return words[1] + "." + words[2]
	case len(words) == 2 && words[0] == "module":
		return "module." + words[1]
	}
	return ""
}
