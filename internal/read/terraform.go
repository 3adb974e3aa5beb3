package read

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/plan"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/source"
)

// Variable is a flag that sets Terraform's variables.
type Variable struct {
	// Text is NAME=VALUE or, with IsFile, a path.
	Text   string
	IsFile bool
	// IsTyped is set when VALUE is no text, even for a variable that declares no type.
	IsTyped bool
}

// readTerraform takes plans, states and source.
func (s *scan) readTerraform() error {
	variables, err := s.readVariables()
	if err != nil {
		return err
	}
	plans, err := s.readPlans()
	if err != nil {
		return err
	}
	tree := source.NewTree(watched{s.folders, s.opened})
	input := terraform.Input{Tree: tree, Variables: variables, Install: s.install, Progress: s.progress}
	var named []*file
	input.Roots, named = s.findRoots(tree)
	for _, root := range input.Roots {
		s.declared = append(s.declared, tree.Variables(root)...)
	}
	for _, f := range named {
		if err := tree.Fault(filepath.Dir(f.path)); err != nil {
			return err
		}
	}
	for _, found := range plans {
		input.Plans = append(input.Plans, found.plan)
	}
	readings, err := terraform.Read(input)
	if err != nil {
		return err
	}
	return s.addReadings(readings, plans)
}

func (s *scan) addReadings(readings []terraform.Reading, plans []foundPlan) error {
	used := map[string]bool{}
	for i, reading := range readings {
		switch {
		case reading.Err != nil:
			if err := s.fail(plans[i].file, reading.Err); err != nil {
				return err
			}
		case reading.Folder == "":
			s.addPlan(reading)
		default:
			s.addRoot(reading)
		}
		s.skipAll(reading.NotRead)
		for _, path := range reading.FilesRead {
			used[s.identity(path)] = true
		}
	}
	// What the code reads is a template or a part of a resource, and no manifest of its own.
	for f := range s.untaken() {
		if used[f.identity] && !f.named {
			s.take(f)
		}
	}
	return nil
}

// addRoot takes in what a root module declares, alone or beside its plan.
func (s *scan) addRoot(reading terraform.Reading) {
	s.counts.Roots++
	if reading.Plan != nil {
		s.counts.Plans++
	}
	u := &unit{path: reading.Folder, folder: reading.Folder, parts: reading.Parts, isTerraform: true}
	s.units = append(s.units, u)
}

// addPlan takes in what a plan or state declares.
func (s *scan) addPlan(reading terraform.Reading) {
	s.counts.Plans++
	u := &unit{parts: reading.Parts, isTerraform: true}
	if file := reading.Plan.File; !s.isNamed(file) {
		u.path, u.folder = file, filepath.Dir(file)
	}
	s.units = append(s.units, u)
}

type foundPlan struct {
	file *file
	plan *plan.Plan
}

func (s *scan) readPlans() ([]foundPlan, error) {
	var plans []foundPlan
	for f := range s.untaken() {
		if !f.named && !f.hasExtension(".json") || f.isTerraformCode() {
			continue
		}
		text, err := s.read(f)
		if err == nil && !plan.Recognize(text) {
			continue
		}
		var decoded *plan.Plan
		if err == nil {
			decoded, err = plan.Decode(f.place().File, text)
		}
		if err == nil {
			s.take(f)
			plans = append(plans, foundPlan{f, decoded})
		} else if err := s.fail(f, err); err != nil {
			return nil, err
		}
	}
	return plans, nil
}

func (f *file) isTerraformCode() bool { return source.IsCode(filepath.Base(f.path)) }

// findRoots takes Terraform's code, and returns the root modules and those of the files that the user named.
func (s *scan) findRoots(tree *source.Tree) (roots []string, named []*file) {
	// A file that modules link to is a file of each, and makes no module of its own folder.
	isLinked := map[string]bool{}
	for _, f := range s.files {
		isLinked[f.identity] = isLinked[f.identity] || f.link
	}
	var folders []string
	for _, f := range s.files {
		if !f.isTerraformCode() {
			continue
		}
		s.take(f)
		if f.link || f.named || !isLinked[f.identity] {
			folders = append(folders, filepath.Dir(f.path))
		}
		if f.named {
			named = append(named, f)
		}
	}
	slices.Sort(folders)
	wrapped := s.skipTerragrunt()
	return slices.DeleteFunc(tree.Roots(slices.Compact(folders)), wrapped.isWrapped), named
}

func (s *scan) readVariables() ([]source.Assignment, error) {
	var all []source.Assignment
	for _, variable := range s.Variables {
		if !variable.IsFile {
			assignment, err := source.ParseAssignment(variable.Text)
			if err != nil {
				return nil, fmt.Errorf("--var: %w", err)
			}
			assignment.IsTyped = variable.IsTyped
			all = append(all, assignment)
			continue
		}
		text, err := s.readNamed(variable.Text, source.MaxFileSize)
		if err != nil {
			return nil, placeOf(variable.Text).Fault(err)
		}
		inFile, err := source.ParseAssignments(variable.Text, text)
		if err != nil {
			return nil, err
		}
		all = append(all, inFile...)
	}
	return all, nil
}

// withModules adds the folder of each file of Terraform's code, as such a file means nothing without its module.
func withModules(paths []string) []string {
	for _, path := range paths {
		if source.IsCode(filepath.Base(path)) {
			paths = append(paths, filepath.Dir(path))
		}
	}
	return paths
}
