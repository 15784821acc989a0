package analyzers

import (
	"os"
	"slices"
	"testing"

	. "github.com/inquest/inquest/bundle/bundletest"
)

// TestTheDemoIsTheThreeCases keeps the demo equal to testdata/cases. INQUEST_UPDATE=1 packs it again.
func TestTheDemoIsTheThreeCases(t *testing.T) {
	const demo = "../testdata/demo.tar.gz"
	cases := Load(t, "../testdata/cases")
	if os.Getenv("INQUEST_UPDATE") != "" {
		Must(t, os.WriteFile(demo, Gzip(t, cases.Tar(t)), 0o644))
	}
	result := analyze(t, nil, demo)
	if got, want := gist(result, true), gist(analyze(t, nil, cases.Folder(t)), true); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	var roots []string
	for _, tree := range result.Trees() {
		roots = append(roots, tree.Analyzer)
	}
	if slices.Sort(roots); !slices.Equal(roots, []string{"dns-deployer-config-lost", "gate-misplaced", "limits-overridden"}) {
		t.Errorf("the root causes are %v", roots)
	}
}
