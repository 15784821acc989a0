package layout

import (
	"slices"

	"github.com/inquest/inquest/bundle/logscan"
)

// Loose is whatever lies outside every root: YAML and JSON that people saved.
var Loose = &Collector{
	Kind: "files",
	Root: func(Path) (int, bool) { return 0, false },
	Log: func(p Path) (logscan.Origin, bool) {
		return logscan.Origin{Kind: logscan.Collector}, p.Base() == "must-gather.logs"
	},
	Holds: func(p Path) Holding {
		if isChartOutput(p) || slices.Contains(p, "sos_reports") {
			return Holding{}
		}
		return Holding{Trust: All, Expected: NamedAsManifest(p)}
	},
}
