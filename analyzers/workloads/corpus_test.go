package workloads

import (
	"slices"
	"testing"

	"github.com/inquest/inquest/analyzers/check"
	"github.com/inquest/inquest/analyzers/checktest"
	"github.com/inquest/inquest/analyzers/run"
)

func TestRealBundles(t *testing.T) {
	for name, want := range map[string][]string{
		"must-gather-4.18-gcp.tar.gz":       nil,
		"troubleshoot-crashloop-oom.tar.gz": {"pod-crash-loop", "pod-oom-killed", "workload-unavailable"},
		"must-gather-plugin-rhdh.zip":       {"pod-cannot-start", "secret-or-configmap-missing", "workload-unavailable"},
		"insights-sample.tar.gz":            {"pod-cannot-start", "pod-crash-loop", "pod-unschedulable"},
	} {
		t.Run(name, func(t *testing.T) {
			c := checktest.OpenPaths(t, []string{checktest.Corpus(t, name)})
			result, err := run.Analyze(t.Context(), c, All)
			if err != nil {
				t.Fatal(err)
			}
			checktest.Sound(t, c, result)
			var got []string
			for _, f := range result.Findings {
				if f.Severity != check.Info {
					got = append(got, f.Analyzer)
				}
			}
			slices.Sort(got)
			if got = slices.Compact(got); !slices.Equal(got, want) {
				t.Errorf("warnings and worse come from %v, want %v", got, want)
			}
		})
	}
}
