package layout

import (
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/bundle/kinds"
	"github.com/inquest/inquest/bundle/logscan"
)

// Inspect is `oc adm inspect`.
var Inspect = &Collector{
	Kind:      "inspect",
	Root:      treeStart,
	Log:       inspectLog,
	Holds:     inspectHolds,
	Describe:  func(f Files) Run { return Run{Clock: logscan.Clock{CollectedAt: lastTimestamp(f.Read("timestamp"))}} },
	Artifacts: map[Artifact][]string{APIDiscovery: {"aggregated-discovery-api*.yaml"}},
}

// treeStart finds the folder of resources that p lies in.
func treeStart(p Path) (int, bool) {
	if !NamedAsManifest(p) && !slices.Contains(p, "logs") {
		return 0, false
	}
	for i := range max(len(p)-2, 0) {
		if p[i] == "namespaces" || p[i] == "cluster-scoped-resources" {
			return i, true
		}
	}
	return 0, false
}

func inspectLog(p Path) (logscan.Origin, bool) {
	if t, ok := p.ends("namespaces", "*", "pods", "*", "*", "*", "logs", "*.log"); ok {
		return containerLog(t[1], t[3], t[4], strings.HasPrefix(t[7], "previous"))
	}
	if t, ok := p.ends("namespaces", "*", "pods", "*", "*", "*", "logs", "rotated", "*"); ok {
		return logscan.Origin{Kind: logscan.Container, Namespace: t[1], Pod: t[3], Container: t[4], Rotated: true}, true
	}
	return notALog()
}

func inspectHolds(p Path) Holding {
	start, ok := treeStart(p)
	if !ok || !NamedAsManifest(p) {
		return outsideTree(p)
	}
	h := Holding{Trust: All, Expected: true}
	switch p = p[start:]; {
	case p.is("namespaces", "*", "*", "*"):
		h.Whole, h.Namespace = true, p[1]
		h.Kind, _ = kinds.ByResource(groupOf(p[2]), p.stem())
	case p.is("cluster-scoped-resources", "*", "*"):
		h.Whole = true
		h.Kind, _ = kinds.ByResource(groupOf(p[1]), p.stem())
	case p.is("cluster-scoped-resources", "*", "*", "*"):
		h.Kind, _ = kinds.ByResource(groupOf(p[1]), p[2])
	}
	return h
}

func groupOf(folder string) string {
	if folder == "core" {
		return ""
	}
	return folder
}

// outsideTree covers what a product's own scripts save.
func outsideTree(p Path) Holding {
	if isChartOutput(p) || slices.ContainsFunc(p, func(s string) bool {
		return s == "insights-data" || s == "machine_config_ondisk" || strings.HasPrefix(s, "insights-") && strings.Contains(s, ".tar")
	}) {
		return Holding{}
	}
	return Holding{Trust: Served, Expected: NamedAsManifest(p)}
}

// isChartOutput recognises `helm get`, which shows what a release asked for and not what runs.
func isChartOutput(p Path) bool {
	return slices.Contains(p, "helm") && slices.Contains([]string{"manifest", "hooks", "values", "all-values", "history"}, p.stem())
}

// lastTimestamp reads the lines that oc appends as each of its runs starts and ends.
func lastTimestamp(lines string) (last time.Time) {
	for line := range strings.Lines(lines) {
		fields := strings.Fields(line)
		if len(fields) < 3 {
			continue
		}
		if t, err := time.Parse("2006-01-02 15:04:05 -0700", strings.Join(fields[:3], " ")); err == nil && t.After(last) {
			last = t.UTC()
		}
	}
	return last
}
