package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/finding"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/topology"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/list"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

var accessModeUnsupported = Rule{
	ID: "access-mode-unsupported", Level: cluster.Warning, check: checkAccessModes,
	Title: "A claim asks for an EBS volume that several nodes share",
	Symptom: "rpc error: code = InvalidArgument desc = Volume capabilities not supported\n" +
		"Volume capabilities MULTI_NODE_MULTI_WRITER not supported. Only AccessModes[ReadWriteOnce] supported.",
	Why: "EBS has no shared file system. The driver takes ReadWriteMany only for an io2 volume with volumeMode " +
		"Block, or from driver 1.67 for such an io1 volume. It never takes ReadOnlyMany.",
	Fix: advise(needsClaim.to("Ask for ReadWriteOnce with a claim for each pod, or share the files on EFS")),
}

func checkAccessModes(t *topology.Topology, out *output) {
	for _, claim := range t.Claims {
		// Several nodes can have a volume only as a raw io2 or io1 block device, and never for reading alone.
		mode, refused := corev1.ReadWriteMany, topology.Yes
		switch {
		case claim.IsEBS == verdict.No || claim.IsForOneNode().Verdict == verdict.Yes:
			continue
		case claim.IsEBS == verdict.Maybe:
			refused = topology.UnsureOf(claim.Object(), "the input does not show what provides it. Add its StorageClass.")
		case claim.Volume != "" && claim.Bound == nil:
			refused = topology.UnsureOf(claim.Object(), "the volume that it names is not in the input. Add the PersistentVolume.")
		case claim.LacksAccessModes() != nil:
			refused = topology.Maybe(claim.LacksAccessModes())
		case claim.Asks(corev1.ReadOnlyMany):
			mode = corev1.ReadOnlyMany
		case claim.Block:
			refused = takesMultiAttach(t, claim).Not()
		}
		f := finding.Finding{
			Message: fmt.Sprintf("asks for %s, which EBS does not give", mode),
			Detail:  "The driver would reject it, and its pods would never start.",
		}
		kind := "mode"
		if mode == corev1.ReadWriteMany && claim.Block {
			f.Message = "asks for ReadWriteMany on a type other than io2"
			f.Fix = advise(needsClaim.to("Use a class with the type io2, or ask for ReadWriteOnce"))
			kind = "block mode"
		}
		out.At(cluster.OfAccessModes).Judge(claim.Object(), refused, f, because(kind, mode))
	}
}

func takesMultiAttach(t *topology.Topology, c topology.Claim) topology.Answer {
	attributes, isKnown := t.AttributesOf(c)
	types := list.Map(c.Classes, func(class cluster.Class) string { return t.RequestFor(class, attributes).TypeName() })
	if len(types) == 0 {
		types = []string{cmp.Or(strings.ToLower(attributes["type"]), cluster.UnknownText)}
	}
	takes := topology.Doubting(slices.Max(list.Map(types, func(name string) verdict.Verdict {
		return release.DriverMultiAttaches(name, t.Driver.Deployed.Version)
	})), t.Driver.MissingRelease())
	if !isKnown || takes.Verdict == verdict.No && slices.ContainsFunc(types, cluster.IsUnknown) {
		return topology.UnsureOf(c.Object(), "the type of its volume is not in the input. See that it is io2.")
	}
	return takes
}
