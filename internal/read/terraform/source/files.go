package source

import (
	"io/fs"
	"path/filepath"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/expression"
)

// rootFiles reads paths as Terraform does, from the root's folder.
type rootFiles struct{ *Root }

func (f rootFiles) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(f.Folder, name)
}

func (f rootFiles) ReadFile(name string) ([]byte, error) {
	f.filesRead = append(f.filesRead, f.path(name))
	return f.tree.files.ReadFile(f.path(name), expression.MaxTextSize)
}

func (f rootFiles) ReadDir(name string) ([]fs.DirEntry, error) {
	return f.tree.files.ReadDir(f.path(name))
}

func (f rootFiles) Stat(name string) (fs.FileInfo, error) { return f.tree.files.Stat(f.path(name)) }

func (f rootFiles) Absolute(name string) string {
	absolute, _ := filepath.Abs(f.path(name)) // it fails only without a working directory
	return absolute
}

// filesNamedIn returns the files that a block would read, as far as their paths do not hang on its instances.
func (m *module) filesNamedIn(block *hclsyntax.Block) []string {
	var paths []string
	_ = hclsyntax.VisitAll(block.Body, func(node hclsyntax.Node) hcl.Diagnostics { // the visitor reports nothing
		call, isCall := node.(*hclsyntax.FunctionCallExpr)
		if isCall && len(call.Args) > 0 && (call.Name == "file" || call.Name == "templatefile") {
			paths = append(paths, rootFiles{m.root}.path(m.site().text(call.Args[0])))
		}
		return nil
	})
	return paths
}
