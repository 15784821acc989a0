package check

import (
	"slices"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/bundle/kinds"
	"github.com/inquest/inquest/bundle/layout"
)

// Gathered needs a kind that a must-gather takes, so that one command fills all such gaps.
// A must-gather writes no file for a kind that has no objects, and so meets the need by itself.
func Gathered(kind kinds.Kind) Need {
	return Need{
		What: PluralName(kind),
		Met: func(c *bundle.Case) bool {
			return c.Has(kind) || c.Has(kinds.ClusterOperator) && slices.ContainsFunc(c.Bundles, func(b *bundle.Bundle) bool { return b.Kind == layout.MustGather.Kind })
		},
		Collect: func(c *bundle.Case) string { return GatherOrCollect(c, kind) },
	}
}
