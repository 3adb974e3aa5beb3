package source

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/files"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/expression"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
)

// child returns the module that a call makes.
func (in *instance) child() *module {
	if in.called != nil {
		return in.called
	}
	parent := in.module
	m := &module{
		root: parent.root, call: in, depth: parent.depth + 1, major: parent.major, isInstalled: parent.isInstalled,
		key: strings.TrimPrefix(parent.key+"."+in.block.Labels[0], "."),
	}
	in.called, m.config = m, newConfig("") // its source may, by mistake, depend on its outputs
	address := parent.setting(in.block, "source")
	if m.unread = m.findCode(address); m.unread != nil {
		m.noteUnread(address)
		m.config = newConfig("")
	}
	return m
}

func (m *module) noteUnread(address string) {
	r := m.root
	if slices.ContainsFunc(r.unread, func(other Unread) bool { return other.Cause == *m.unread }) {
		return
	}
	call := Unread{Place: m.call.place(), Cause: *m.unread, Call: callOf(m.call.block, address)}
	for in := m.call; in != nil; in = in.module.call {
		call.InheritsKubernetes = call.InheritsKubernetes || in.module.config.usesKubernetes
	}
	if call.Cause.Step == gap.Init {
		call.Folder = r.Folder
	} else if errors.Is(m.config.err, files.ErrOutside) {
		call.Folder = m.config.folder
	}
	r.unread = append(r.unread, call)
}

// findCode sets the module's config, or says why there is none. The source is not quoted, as it may hold a token.
func (m *module) findCode(address string) *resource.Cause {
	parent, r := m.call.module, m.root
	place := m.call.place()
	place.Address = "module." + strings.ReplaceAll(m.key, ".", ".module.")
	because := func(step gap.Step, reason string) *resource.Cause {
		return &resource.Cause{Step: step, Reason: phrase.Sentence(fmt.Sprintf("%s was not read: %s", place, reason))}
	}
	onDisk, isOnDisk := r.installed[m.key]
	switch {
	case m.depth > MaxModuleDepth:
		r.err = cmp.Or(r.err, m.call.place().Fault(fmt.Errorf("modules are nested more than %d deep", MaxModuleDepth)))
		return because(gap.Fix, "it is nested too deeply")
	case parent.config.isOutline:
		m.config = outlineNamed(address)
	case isLocal(address):
		m.config = r.tree.load(parent.config.localFolder(address))
	case m.takeOutline(address, onDisk.Version):
	case isOnDisk:
		m.config = r.tree.load(filepath.Join(r.Folder, onDisk.Dir))
		m.isInstalled = true
	case m.takeOutlineOfFork(address):
	case !expression.IsExact(address):
		return because(gap.Init, "the code does not resolve its source")
	default:
		return because(gap.Init, "its code is not here")
	}

	fault, isFault := errors.AsType[*cluster.InputError](m.config.err)
	switch {
	case !isFault:
		r.noteFault(m.config.blank)
		return nil
	case fault.Place.Line > 0, errors.Is(fault, ErrLocked), errors.Is(fault, ErrEncrypted):
		r.err = cmp.Or(r.err, m.config.err)
		return because(gap.Fix, fault.Error())
	case m.isInstalled:
		return because(gap.Init, fault.Error())
	}
	return because(gap.Include, fault.Error())
}
