package diff

import (
	"strings"
	"testing"

	"github.com/inquest/inquest/analyzers/check"
	"github.com/inquest/inquest/analyzers/checktest"
	"github.com/inquest/inquest/analyzers/run"
)

func TestFindingsChangeOnlyWhereBothSidesCouldTell(t *testing.T) {
	here, elsewhere := checktest.Open(t, "testdata/pod.txtar"), checktest.Open(t, "testdata/elsewhere.txtar")
	result := func(outcome run.Outcome, findings ...run.Finding) *run.Result {
		r := &run.Result{Findings: findings, Analyzers: []run.Status{{ID: "a", Outcome: outcome}}}
		if outcome == run.WasSkipped {
			r.Skipped = []run.Skipped{{Analyzer: "a", Missing: "logs"}}
		}
		return r
	}
	finding := run.Finding{ID: "1", Analyzer: "a", Severity: check.Warning, Summary: "down for 5m", Objects: []run.Object{{Kind: "Pod", Namespace: "shop", Name: "web"}}}
	older, worse := finding, finding
	older.Summary, worse.Severity = "down for 3h20m", check.Critical
	found := Side{here, result(run.Found, finding)}
	for name, test := range map[string]struct {
		other              Side
		forwards, reversed How
	}{
		"clean":           {Side{here, result(run.Clean)}, Gone, New},
		"skipped":         {Side{here, result(run.WasSkipped)}, OnlyOld, OnlyNew},
		"failed":          {Side{here, result(run.Failed)}, OnlyOld, OnlyNew},
		"other namespace": {Side{elsewhere, result(run.Clean)}, OnlyOld, OnlyNew},
		"worse":           {Side{here, result(run.Found, worse)}, Changed, Changed},
		"only older":      {Side{here, result(run.Found, older)}, "", ""},
	} {
		how := func(r *Report) How {
			if len(r.Changes) > 0 {
				t.Errorf("%s: objects changed: %v", name, r.Changes)
			}
			if r.Unchanged == 1 {
				return ""
			}
			return r.Findings[0].How
		}
		if forwards, reversed := how(Compare(found, test.other)), how(Compare(test.other, found)); forwards != test.forwards || reversed != test.reversed {
			t.Errorf("%s: %q, and %q when reversed", name, forwards, reversed)
		}
	}
}

func TestLongValuesShowTheirDifference(t *testing.T) {
	filler := strings.Repeat("é", 500)
	f := differences("x", filler+"-old-"+filler, filler+"-new-"+filler, strings.Clone)[0]
	if !strings.Contains(f.Old, "é-old-é") || !strings.Contains(f.New, "é-new-é") || len(f.Old) > longestValue || strings.Contains(f.Old, `\x`) {
		t.Errorf("got %+v", f)
	}
}
