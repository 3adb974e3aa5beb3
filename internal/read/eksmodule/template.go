package eksmodule

import (
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/catalog"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

// fromTemplate is what a launch template always decides.
const fromTemplate = cluster.Disks | cluster.Metadata | cluster.MaxPods

// templateMaker is who makes a group's launch template.
type templateMaker int

const (
	byModule templateMaker = iota
	byEKS
	byUser
)

func (r *groupReader) readTemplate() {
	g := &r.group
	maker := r.templateMaker()
	r.readImage(maker)
	if len(g.InstanceTypes) == 0 && !g.Unknown.Has(cluster.Types) {
		r.takeDefaultType(maker)
	}
	switch maker {
	case byModule:
		r.readUserData()
		r.readDisks()
		r.readInterfaces()
		r.readMetadata()
	case byEKS:
		g.TakeHopLimitOfEKS(r.Kubernetes)
		r.noteDroppedMetadata()
	case byUser:
		g.Unknown |= fromTemplate
		if g.Image.Type == "" || g.Image.Family == attach.Custom {
			g.Unknown |= cluster.Image | cluster.Labels | cluster.Taints
		}
	}
}

func (r *groupReader) templateMaker() templateMaker {
	const all = fromTemplate | cluster.Image
	used, known := true, true
	if r.isManaged() {
		used, known = r.flag(r.settingSince(V19, "use_custom_launch_template"), true, all)
	}
	if !used {
		return byEKS
	}
	created, createdKnown := r.flag(r.setting("create_launch_template"), true, all)
	switch {
	case !known || !createdKnown:
		return byUser
	case created:
		return byModule
	case r.Version >= V19:
		// Which template it is changes nothing that can be read here, so an unknown id leaves nothing pending.
		r.group.Template = r.text(r.setting("launch_template_id"), 0)
		return byUser
	}
	name := r.setting("launch_template_name")
	r.group.Template = r.text(name, 0)
	if !name.isPresent() && r.root.isSet() {
		r.group.Template = r.group.Key
	}
	if r.group.Template == "" && r.isManaged() {
		return byEKS
	}
	return byUser
}

func (r *groupReader) takeDefaultType(maker templateMaker) {
	switch {
	case maker == byUser:
		r.group.Unknown |= cluster.Types
	case r.isManaged():
		r.group.TakeTypeOfEKS()
	case r.root.isSet() || r.Version >= V21:
		r.group.InstanceTypes = []string{defaultSelfManagedType}
	default:
		r.group.Unknown |= cluster.Types
	}
}

func (r *groupReader) readDisks() {
	r.place(cluster.OfDisks, r.setting("block_device_mappings"), r.setting("network_interfaces"))
	var devices []string
	for _, mapping := range r.objects(r.setting("block_device_mappings"), value.Map, mappingKeys, cluster.Disks) {
		device := r.text(mapping.at("device_name"), cluster.Disks)
		switch ebs := mapping.at("ebs"); {
		case !ebs.isSet(), cluster.IsUnknown(device):
		case ebs.is(value.Map):
			devices = append(devices, device)
		case ebs.is(value.List) && r.Version == V18:
			if len(ebs.children()) > 0 {
				devices = append(devices, device)
			}
		default:
			r.refuse(ebs, value.Map, cluster.Disks)
		}
	}
	r.group.ExtraVolumes = r.group.Image.ExtraVolumes(devices)
}

// readInterfaces counts those that nodes start with.
// They take slots as disks do, so an unknown one leaves the disks unknown.
func (r *groupReader) readInterfaces() {
	g := &r.group
	if hasEFA, _ := r.flag(r.settingSince(V20, "enable_efa_support"), false, cluster.Disks); hasEFA {
		if len(g.InstanceTypes) > 0 {
			first, _ := catalog.Embedded().Lookup(g.InstanceTypes[0])
			g.ExtraENIs = max(first.NetworkCards-1, 0)
		}
		return
	}
	for _, attached := range r.objects(r.setting("network_interfaces"), value.List, interfaceKeys, cluster.Disks) {
		card := 0
		if r.Version >= V19 {
			card = r.count(attached.at("network_card_index"), 0, cluster.Disks)
		}
		g.AddInterface(card)
	}
}

// noteDroppedMetadata is for a group without a template of the module's, which is where the options would go.
func (r *groupReader) noteDroppedMetadata() {
	hops := r.setting("metadata_options").at("http_put_response_hop_limit")
	if !hops.isSet() || hops.node.Text == "1" {
		return
	}
	key := "use_custom_launch_template"
	if r.Version == V18 {
		key = "create_launch_template"
	}
	r.group.MetadataDroppedBy = key
	r.place(cluster.OfMetadata, r.setting(key))
}

func (r *groupReader) readMetadata() {
	g := &r.group
	options := r.setting("metadata_options")
	if options.isSet() && !options.is(value.Map) {
		r.refuse(options, value.Map, cluster.Metadata)
		return
	}
	r.noteMisspellings(options, metadataKeys)
	// Up to v20, any metadata_options replace all of the module's.
	// EC2's default then holds, which an account can change.
	hops := 0
	if r.Version.isTyped() || !options.isPresent() {
		hops = r.Version.hopLimit()
	}
	g.HopLimit = r.count(options.at("http_put_response_hop_limit"), hops, cluster.Metadata)
	g.SetMetadataOptions(r.text(options.at("http_endpoint"), cluster.Metadata),
		r.text(options.at("http_tokens"), cluster.Metadata))
	r.place(cluster.OfMetadata, options.at("http_put_response_hop_limit"), options)
	if g.MetadataOff {
		r.place(cluster.OfMetadata, options.at("http_endpoint"))
	}
	if g.HopLimit == 0 && !g.MetadataOff {
		g.Unknown |= cluster.Metadata
	}
}
