package read

import (
	"path/filepath"
	"slices"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/gap"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/run/comments"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/run/config"
)

// readComments gathers the ignore comments. It takes only configurations, which are no input.
func (s *scan) readComments() error {
	for f := range s.untaken() {
		if slices.Contains(config.Names, filepath.Base(f.path)) && !f.named {
			s.take(f)
			s.skip(gap.OwnConfig, f.path+" does not apply: a check has one configuration.")
			continue
		}
		if !f.named && !comments.MayBeIn(f.path) || f.hasExtension(".json") {
			continue
		}
		text, err := s.read(f)
		if err != nil && f.named && !f.isTerraformCode() {
			return s.fail(f, err) // a pipe cannot be read again, by the reader that would say so
		}
		if err := s.addComments(f.path, text); err != nil {
			return err
		}
	}
	return nil
}

func (s *scan) addComments(path string, text []byte) error {
	entries, err := comments.Read(placeOf(path).File, text)
	s.comments = append(s.comments, entries...)
	return err
}
