package source

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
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
	in.called = m
	address := constant(in.block.Body, "source")
	if m.unread = m.findCode(address); m.unread != nil {
		m.config = newConfig("")
		m.root.noteUnread(in, address, *m.unread)
	}
	return m
}

func (r *Root) noteUnread(call *instance, address string, cause resource.Cause) {
	if !slices.ContainsFunc(r.unread, func(other Unread) bool { return other.Cause == cause }) {
		arguments := slices.Sorted(maps.Keys(call.block.Body.Attributes))
		r.unread = append(r.unread, Unread{Place: call.place(), Cause: cause, Source: address, Arguments: arguments})
	}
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
		return because(gap.Mend, "it is nested too deeply")
	case parent.config.isOutline:
		m.config = outlineNamed(address)
	case isLocal(address):
		m.config = r.tree.load(parent.config.localFolder(address))
	case m.takeOutline(address, onDisk.Version):
	case isOnDisk:
		m.config = r.tree.load(filepath.Join(r.Folder, onDisk.Dir))
		m.isInstalled = true
	default:
		return because(gap.Init, "its code is not here. terraform init fetches it")
	}

	fault, isFault := errors.AsType[*cluster.InputError](m.config.err)
	switch {
	case !isFault:
		return nil
	case fault.Place.Line > 0:
		r.err = cmp.Or(r.err, m.config.err)
		return because(gap.Mend, fault.Error())
	case m.isInstalled:
		return because(gap.Init, fault.Error())
	}
	return because(gap.Include, fault.Error())
}
