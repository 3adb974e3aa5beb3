package terraform

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/helm"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/kube"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

const annotationsType = "kubernetes_annotations"

// readObjects reads all that goes to the Kubernetes API, cluster by cluster.
func (in *reader) readObjects() {
	all := in.Managed(slices.Concat(typedResources(), []string{kubernetesObject, kubectlManifest, helmRelease})...)
	if in.destinations == nil {
		in.findDestinations(slices.Concat(all, in.Managed(annotationsType)))
	}
	byCluster := map[string][]*resource.Resource{}
	for _, r := range all {
		byCluster[in.destinations[r.Address]] = append(byCluster[in.destinations[r.Address]], r)
	}
	for _, name := range slices.Sorted(maps.Keys(byCluster)) {
		var set kube.Set
		var releases []helm.Release
		for _, r := range byCluster[name] {
			switch {
			case r.IsDoubtful:
				in.doubtObjects(r)
			case r.Type == helmRelease:
				releases = append(releases, in.readRelease(r))
			default:
				in.fail(addObjects(&set, r))
				in.explain(r, "manifest", "yaml_body", "metadata", "spec",
					"parameters", "storage_provisioner", "allowed_topologies")
			}
		}
		in.install(&set, releases)
		parts, err := set.Parts()
		in.fail(err)
		for _, part := range parts {
			in.part(cmp.Or(part.Name, name)).Add(part)
		}
	}
	in.readBuiltInClass()
	in.noteCommands()
}

func addObjects(set *kube.Set, r *resource.Resource) error {
	objects, err := objectsOf(r)
	for _, object := range objects {
		spellNames(object, strings.HasSuffix(object.TextAt("kind"), "Class"))
		if err == nil {
			err = set.AddObject(r.Place, object)
		}
	}
	return r.Place.Fault(err)
}

// doubtObjects names a resource that may or may not exist, if a rule could have anything to say of what it makes.
func (in *reader) doubtObjects(r *resource.Resource) {
	var set kube.Set
	hides := gap.Nothing
	if r.Type == helmRelease {
		release := in.release(r)
		in.addReleaseValues(&release, r)
		helm.Read(&set, release)
		if release.Product() != "" {
			hides = gap.Anything
		} else if release.Dir != "" {
			hides = gap.Workloads
		}
	} else if objects, _ := objectsOf(r); slices.ContainsFunc(objects, mayBearOnOthers) {
		hides = gap.Anything
	} else if addObjects(&set, r) != nil {
		hides = gap.Workloads
	}
	parts, _ := set.Parts() // only kOps' objects can fail here
	for _, part := range parts {
		hides |= part.Hidden()
		part.Workloads = slices.DeleteFunc(part.Workloads, func(w cluster.Workload) bool { return !w.MountsVolumes() })
		if len(part.Drivers)+len(part.Classes)+len(part.AttributesClasses)+len(part.Groups) > 0 {
			hides = gap.Anything
		} else if !part.IsEmpty() || len(cluster.Listed(part.Gaps)) > 0 {
			hides |= gap.Workloads
		}
	}
	if hides != gap.Nothing {
		in.doubtHiding(r, hides)
	}
}

func objectsOf(r *resource.Resource) ([]*value.Node, error) {
	switch r.Type {
	case kubernetesObject:
		return []*value.Node{r.At("manifest").Printable()}, nil
	case kubectlManifest:
		// The provider marks every yaml_body sensitive, and offers this copy without the secrets.
		text := r.At("yaml_body_parsed")
		if text.KnownText() == "" {
			text = r.At("yaml_body")
		}
		documents, err := text.Documents()
		if r.Code != nil {
			r.Code.PlaceDocuments(documents, text, "yaml_body", 0)
		}
		return documents, err
	}
	return []*value.Node{typedObject(r)}, nil
}

var namingKeys = []string{"name", "namespace", "claimName", "volumeName", "storageClassName"}

// spellNames makes plain words of the stand-ins in names, by which objects need only be told apart.
// Any name may be that of a class which a claim spells out, so of those it takes only the ones that AWS makes up.
func spellNames(node *value.Node, isClass bool) {
	for _, item := range node.Items {
		spellNames(item, isClass)
	}
	for _, field := range node.Fields {
		spellNames(field.Value, isClass)
		text := field.Value.Text
		namesClass := isClass || field.Key == "storageClassName"
		mayBeAny := text == cluster.UnknownText || resource.ForAnything.In(text) && namesClass
		if slices.Contains(namingKeys, field.Key) && cluster.IsUnknown(text) && !mayBeAny {
			field.Value.Text = resource.Printable(text)
		}
	}
}

// mayBearOnOthers tells whether a rule could report the absence of the object.
func mayBearOnOthers(object *value.Node) bool {
	kind := object.At("kind")
	return kind.IsUnknown() || kind != nil && slices.Contains([]string{"StorageClass", "NodePool"}, kind.Text)
}

// readBuiltInClass finds the class that EKS creates, where the code makes it the default.
func (in *reader) readBuiltInClass() {
	for _, r := range in.Managed(annotationsType) {
		annotations, _ := r.At("annotations").TextMap()
		if r.At("kind").Text() != "StorageClass" || !cluster.IsDefaultClass(annotations) {
			continue
		}
		part, name := in.partOf(r), r.At("metadata", "name").Text()
		switch at := slices.IndexFunc(part.Classes, func(class cluster.Class) bool { return class.Name == name }); {
		case r.IsDoubtful:
			in.doubt(r)
		case at >= 0:
			part.Classes[at].Default = true
			part.Classes[at].Origins.Set(cluster.OfDefault, r.At("annotations").Origin())
		case name == cluster.BuiltInClass:
			part.Classes = append(part.Classes, cluster.Class{
				Name: name, Place: r.Place, Provisioner: cluster.InTreeProvisioner, Default: true, WaitsForPod: true,
			})
		default:
			part.AddNotRead(gap.Include, gap.Anything,
				"%s makes a class the default that is not in the input.", r.Place)
		}
	}
}

var changesCluster = regexp.MustCompile(
	`kubectl\b.*\b(apply|create|(patch|annotate) +(sc|storageclass))\b|helm\b.*\b(install|upgrade)\b|create.addon`)

// noteCommands names the provisioners that may add anything to the cluster.
func (in *reader) noteCommands() {
	for _, r := range in.Managed("null_resource", "terraform_data") {
		for _, provisioner := range r.At("provisioner").Items() {
			if changesCluster.MatchString(provisioner.At("command").PartialText()) {
				in.part("").AddNotRead(gap.LiveToo, gap.Anything, "%s runs a command that changes the cluster.", r.Place)
			}
		}
	}
}
