package check

import (
	"slices"

	"github.com/inquest/inquest/bundle"
)

// LastHits gives a log's last hits, the newest first.
func LastHits(hits bundle.Hits, most int) (last []bundle.Hit) {
	skip := hits.Count - most
	for hit := range hits.All() {
		if skip--; skip < 0 {
			last = append(last, hit)
		}
	}
	slices.Reverse(last)
	return last
}
