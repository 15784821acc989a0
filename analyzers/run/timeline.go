package run

import (
	"slices"

	"github.com/inquest/inquest/analyzers/check"
	"github.com/inquest/inquest/bundle"
)

// TimelineSignatures are the Signatures whose lines mean something in this case: not those of a rule for other versions.
func TimelineSignatures(c *bundle.Case, analyzers []*check.Analyzer) []*bundle.Signature {
	return Signatures(slices.DeleteFunc(slices.Clone(analyzers), func(a *check.Analyzer) bool {
		return a.Revision != "" && a.Applies != nil && !a.Applies(c)
	}))
}
