package expression

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
)

// maxChain bounds the operators in one expression, as each is one more level of its syntax tree.
const maxChain = 10_000

var (
	errTooDeep = fmt.Errorf("it is nested more than %d deep", maxNesting)
	errTooLong = fmt.Errorf("an expression has more than %d operators", maxChain)
)

// CheckNesting refuses code, or a template, that would overflow the parser's stack.
func CheckNesting(text []byte, isTemplate bool) error {
	openers := 0
	for _, opener := range []byte("([{!-?") {
		openers += bytes.Count(text, []byte{opener})
	}
	// Most files are too small to do harm, and need not be scanned twice.
	const harmlessSize = 64 << 10
	if openers <= maxDepth && len(text) <= harmlessSize {
		return nil
	}
	lex := hclsyntax.LexConfig
	if isTemplate {
		lex = hclsyntax.LexTemplate
	}
	tokens, _ := lex(text, "", hcl.InitialPos) // the parser reports what is wrong
	n := nesting{outer: []int{0}}
	for _, token := range tokens {
		n.take(token)
		if len(n.outer)+n.directives > maxNesting {
			return errTooDeep
		}
		if n.chain > maxChain {
			return errTooLong
		}
	}
	return nil
}

// nesting follows how deep in the syntax tree a token lies.
type nesting struct {
	// chain counts the operators of the expressions at hand. outer holds what it was at each open bracket.
	chain int
	outer []int
	// directives counts a template's open ifs and fors.
	directives int
	previous   hclsyntax.TokenType
}

func (n *nesting) take(token hclsyntax.Token) {
	last := len(n.outer) - 1
	switch token.Type {
	case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenTemplateInterp,
		hclsyntax.TokenTemplateControl:
		n.outer = append(n.outer, n.chain)
	case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenTemplateSeqEnd:
		n.chain = n.outer[last]
		n.outer = n.outer[:max(1, last)]
		if token.Type == hclsyntax.TokenCBrack {
			n.chain++ // it may be an index
		}
	case hclsyntax.TokenComma, hclsyntax.TokenEqual:
		n.chain = n.outer[last]
	case hclsyntax.TokenIdent:
		if n.previous == hclsyntax.TokenTemplateControl {
			n.directives = max(0, n.directives+directiveSteps[string(token.Bytes)])
		}
	case hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenPlus, hclsyntax.TokenStar, hclsyntax.TokenSlash,
		hclsyntax.TokenPercent, hclsyntax.TokenAnd, hclsyntax.TokenOr, hclsyntax.TokenQuestion, hclsyntax.TokenDot,
		hclsyntax.TokenEqualOp, hclsyntax.TokenNotEqual, hclsyntax.TokenLessThan, hclsyntax.TokenLessThanEq,
		hclsyntax.TokenGreaterThan, hclsyntax.TokenGreaterThanEq:
		n.chain++
	case hclsyntax.TokenNewline, hclsyntax.TokenComment:
		return
	}
	n.previous = token.Type
}

var directiveSteps = map[string]int{"if": 1, "for": 1, "endif": -1, "endfor": -1}

// ParseTemplate parses the text of a template. An error has its place.
// Unless the text is a whole file, escapes may have moved its parts, so they are given none.
func ParseTemplate(text []byte, name string, start hcl.Pos) (hclsyntax.Expression, error) {
	if err := CheckNesting(text, true); err != nil {
		return nil, cluster.Place{File: name, Line: start.Line}.Fault(err)
	}
	file := ""
	if start == hcl.InitialPos {
		file = name
	}
	template, diagnostics := hclsyntax.ParseTemplate(text, file, start)
	return template, FaultOf(name, diagnostics)
}

// FaultOf returns the first of a parser's errors, if any. It leaves out the detail, which may quote a secret.
func FaultOf(path string, diagnostics hcl.Diagnostics) error {
	if !diagnostics.HasErrors() {
		return nil
	}
	place := cluster.Place{File: path}
	if subject := diagnostics[0].Subject; subject != nil {
		place.Line = subject.Start.Line
	}
	return place.Fault(errors.New(diagnostics[0].Summary))
}
