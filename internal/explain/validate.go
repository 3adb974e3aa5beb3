package explain

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
)

// Validate refuses a question to which "no pod is stuck" would be no answer.
func (input Input) Validate() error {
	s := input.Snapshot
	for _, unseen := range s.Unseen {
		if unseen.Kind == snapshot.Pods && len(s.Pods) == 0 {
			return errors.New("No pod was read. " + unseen.Reason + " " + unseen.Step.String())
		}
	}
	near := map[string]bool{}
	for name := range s.Pods {
		switch {
		case picks(input.Only, name):
			return nil
		case input.Only.Name == "":
			near[name.Namespace] = true
		case input.Only.Namespace == "":
			near[name.Name] = true
		default:
			near[name.String()] = true
		}
	}
	names := slices.Collect(maps.Keys(near))
	switch only := input.Only; {
	case only == snapshot.Name{}:
		return nil
	case only.Name == "":
		return fmt.Errorf("No pod is in the namespace %q.%s", only.Namespace, phrase.DidYouMean(only.Namespace, names))
	case only.Namespace == "":
		return fmt.Errorf("No pod is named %q.%s", only.Name, phrase.DidYouMean(only.Name, names))
	default:
		return fmt.Errorf("No pod is named %q.%s", only, phrase.DidYouMean(only.String(), names))
	}
}
