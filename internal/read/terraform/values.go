package terraform

import (
	"errors"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/helmvalues"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

var errSensitiveValues = errors.New("its values cannot be read; they are sensitive, so the fault is not shown")

// readValues reads the text of Helm values in an argument or an item of it, also a sensitive one.
// Unknown parts of the text become unknown values.
func readValues(r *resource.Resource, argument string, item int) (files []cluster.ValuesFile, known bool, err error) {
	items := r.At(argument).SensitiveItems()
	if item >= len(items) || items[item].SensitiveText() == "" {
		return nil, true, nil
	}
	place, document := r.PlaceOf(argument), items[item]
	files, err = helmvalues.Read(place, resource.Unmarked(document.SensitiveText()))
	switch {
	case err != nil && document.IsUnknown():
		return nil, false, nil
	case err != nil && document.IsSensitive():
		return nil, false, place.Fault(errSensitiveValues)
	case err != nil:
		return nil, false, place.Fault(err)
	}
	documents := make([]*value.Node, len(files))
	for i, file := range files {
		if !resource.MarkTree(file.Root) {
			return nil, false, nil
		}
		if documents[i] = file.Root; file.OfSubchart {
			documents[i] = &value.Node{Kind: value.Map, Fields: []value.Field{{Key: cluster.DriverName, Value: file.Root}}}
		}
	}
	if r.Code != nil {
		r.Code.PlaceDocuments(documents, document, argument, item)
	}
	for i := range files {
		if files[i].OfSubchart {
			files[i].Root = documents[i].Fields[0].Value
		}
	}
	return files, true, nil
}
