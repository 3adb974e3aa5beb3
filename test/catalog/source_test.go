//go:build e2e

package catalog_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"strconv"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
)

const cniModule = "github.com/aws/amazon-vpc-cni-k8s"

// source is a parsed file of a module.
type source struct{ *ast.File }

func parse(t *testing.T, module, version, file string) source {
	t.Helper()
	text, err := fs.ReadFile(harness.SourceOf(t, module, version, path.Dir(file)), path.Base(file))
	if err != nil {
		t.Fatal(err)
	}
	parsed, err := parser.ParseFile(token.NewFileSet(), file, text, 0)
	if err != nil {
		t.Fatal(err)
	}
	return source{parsed}
}

// table returns the entries of a package-level map.
func (s source) table(t *testing.T, name string) map[string]ast.Expr {
	t.Helper()
	for node := range ast.Preorder(s.File) {
		if spec, ok := node.(*ast.ValueSpec); ok && spec.Names[0].Name == name {
			return entries(spec.Values[0])
		}
	}
	t.Fatalf("the table %s has gone", name)
	return nil
}

// returnedNumbers lists the numbers that a function returns as literals.
func (s source) returnedNumbers(function string) []int {
	var numbers []int
	for _, declaration := range s.Decls {
		if declared, ok := declaration.(*ast.FuncDecl); !ok || declared.Name.Name != function {
			continue
		}
		for node := range ast.Preorder(declaration) {
			if statement, ok := node.(*ast.ReturnStmt); ok && literal(statement.Results[0]) != "" {
				numbers = append(numbers, number(statement.Results[0]))
			}
		}
	}
	return numbers
}

func elements(composite ast.Expr) []ast.Expr { return composite.(*ast.CompositeLit).Elts }

// entries reads a map or a struct with keys.
func entries(composite ast.Expr) map[string]ast.Expr {
	found := map[string]ast.Expr{}
	for _, element := range elements(composite) {
		entry := element.(*ast.KeyValueExpr)
		key := literal(entry.Key)
		if field, ok := entry.Key.(*ast.Ident); ok {
			key = field.Name
		}
		found[key] = entry.Value
	}
	return found
}

func literal(expression ast.Expr) string {
	if basic, ok := expression.(*ast.BasicLit); ok {
		return strings.Trim(basic.Value, `"`)
	}
	return ""
}

func number(expression ast.Expr) int {
	value, _ := strconv.Atoi(literal(expression))
	return value
}
