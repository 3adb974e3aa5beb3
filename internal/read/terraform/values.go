package terraform

import (
	"errors"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/kube"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/terraform/resource"
)

var errSensitiveValues = errors.New("its values cannot be read; they are sensitive, so the fault is not shown")

// readValues reads one text of Helm values, also a sensitive one. Unknown parts of the text become unknown values.
func readValues(place cluster.Place, document resource.Value) (files []cluster.ValuesFile, known bool, err error) {
	text := document.SensitiveText()
	if text == "" {
		return nil, true, nil
	}
	files, err = kube.ReadValues(place, resource.Unmarked(text))
	switch {
	case err != nil && document.IsUnknown():
		return nil, false, nil
	case err != nil && document.IsSensitive():
		return nil, false, place.Fault(errSensitiveValues)
	case err != nil:
		return nil, false, place.Fault(err)
	}
	for _, file := range files {
		if !resource.MarkTree(file.Root) {
			return nil, false, nil
		}
	}
	return files, true, nil
}
