package describe

import (
	"fmt"
	"slices"

	"github.com/inquest/inquest/analyzers/run"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/bundle/kinds"
	"github.com/inquest/inquest/internal/query/resources"
)

// concerns tells the objects whose findings are also this one's: its children, and a namespace's content.
func (d *description) concerns(children []resources.Group) func(bundle.Ref) bool {
	refs := map[bundle.Ref]bool{d.o.Ref: true}
	for _, group := range children {
		for _, child := range group.Objects {
			refs[child.Ref] = true
		}
	}
	return func(ref bundle.Ref) bool {
		return refs[ref] || d.o.Kind == kinds.Namespace && ref.Namespace == d.o.Name
	}
}

func (p *page) findings(result *run.Result, concerns func(bundle.Ref) bool) {
	var found []run.Finding
	summaries := map[string]string{}
	for _, f := range result.Findings {
		summaries[f.ID] = f.Summary
		if slices.ContainsFunc(f.Objects, func(o run.Object) bool { return concerns(o.Ref()) }) {
			found = append(found, f)
		}
	}
	if len(found) == 0 {
		caveat := ""
		if len(result.Skipped) > 0 {
			caveat = " (some checks lacked data; see inquest analyze)"
		}
		p.field("Findings", none+caveat)
		return
	}
	p.section("Findings", func() {
		for _, f := range found {
			p.text(fmt.Sprintf("[%s, %s] %s (%s)", f.Severity, f.Confidence, f.Summary, f.Analyzer))
			p.indented(func() {
				p.field("Caused by", summaries[f.CausedBy])
				p.field("Cause", f.Cause)
				p.field("Fix", f.Fix)
			})
		}
	})
}
