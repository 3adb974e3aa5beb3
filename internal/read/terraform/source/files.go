package source

import (
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/expression"
)

// rootFiles reads paths as Terraform does, from the root's folder.
type rootFiles struct{ *Root }

func (f rootFiles) Path(name string) string {
	if inner, isWithin := strings.CutPrefix(filepath.Clean(name), f.absolute+string(filepath.Separator)); isWithin {
		name = inner
	}
	if filepath.IsAbs(name) {
		return name
	}
	if path, isCopied := f.copiedPath(name); isCopied {
		return path
	}
	return filepath.Join(f.Folder, name)
}

func (f rootFiles) ReadFile(name string) ([]byte, error) {
	return f.tree.files.ReadFile(f.Path(name), expression.MaxTextSize)
}

func (f rootFiles) ReadDir(name string) ([]fs.DirEntry, error) {
	return f.tree.files.ReadDir(f.Path(name))
}

func (f rootFiles) Stat(name string) (fs.FileInfo, error) { return f.tree.files.Stat(f.Path(name)) }

func (f rootFiles) Absolute(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(f.absolute, name)
}

// FilesUsed returns the files that become objects or values in resources of these types, and with false those that
// would if the resources were switched on. One from which the code takes only a word, such as a name, is not there.
func (r *Root) FilesUsed(types ...string) map[string]bool {
	isUsed := map[string]bool{}
	for _, m := range r.allModules() {
		for _, resourceType := range types {
			for _, block := range m.config.byType[resourceType] {
				m.addFilesOf(block, isUsed)
			}
		}
	}
	return isUsed
}

func (m *module) addFilesOf(block *hclsyntax.Block, isUsed map[string]bool) {
	x := m.expand(block)
	if len(x.instances) == 0 {
		for _, path := range m.filesNamedIn(block) {
			if !isUsed[path] {
				isUsed[path] = false
			}
		}
	}
	for _, in := range x.instances {
		for _, argument := range in.arguments() {
			for _, path := range in.settled(argument).Files {
				isUsed[path] = true
			}
		}
	}
}

// filesNamedIn returns the files that a block would read, as far as their paths do not depend on its instances.
func (m *module) filesNamedIn(block *hclsyntax.Block) []string {
	var paths []string
	_ = hclsyntax.VisitAll(block.Body, func(node hclsyntax.Node) hcl.Diagnostics { // the visitor reports nothing
		call, isCall := node.(*hclsyntax.FunctionCallExpr)
		if isCall && len(call.Args) > 0 && (call.Name == "file" || call.Name == "templatefile") {
			paths = append(paths, rootFiles{m.root}.Path(m.root.textOf(call.Args[0], m.scope)))
		}
		return nil
	})
	return paths
}
