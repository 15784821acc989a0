package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/inquest/inquest/analyzers/check"
	"github.com/inquest/inquest/analyzers/run"
	"github.com/inquest/inquest/internal/text"
)

// MaxLength bounds a report's Markdown, in bytes and so in characters: a ticket's comment holds no more.
const MaxLength = 32_000

// material is all that a report is made of.
type material struct {
	options Options
	result  *run.Result
	background
}

// room says how many of each thing a report shows, and how many bytes of each text.
type room struct {
	causes, rows, moments, commands int
	symptoms, evidence, names       int
	prose, line                     int
}

var (
	usualRoom     = room{causes: 10, rows: 40, moments: 14, commands: 20, symptoms: 12, evidence: 8, names: 6, prose: 8000, line: 640}
	unlimitedRoom = room{unlimited, unlimited, unlimited, unlimited, unlimited, unlimited, unlimited, unlimited, unlimited}
)

const (
	unlimited = math.MaxInt
	// worstCauses stay whole for as long as anything else can give way.
	worstCauses = 3
)

// shrink gives up the least valuable thing that is left, and reports whether there was one.
func (r *room) shrink() bool {
	for _, step := range []struct {
		amount *int
		floor  int
		by     int
	}{
		{&r.rows, 20, 10}, {&r.causes, worstCauses, 1},
		{&r.moments, 6, 4}, {&r.rows, 5, 5}, {&r.commands, 8, 6}, {&r.causes, 1, 1},
		{&r.names, 2, 4}, {&r.line, 320, 160}, {&r.prose, 2000, 2000}, {&r.symptoms, 3, 9}, {&r.evidence, 2, 3},
		{&r.commands, 1, 1}, {&r.line, 80, 80}, {&r.prose, 500, 500},
	} {
		if *step.amount > step.floor {
			*step.amount = max(step.floor, *step.amount-step.by)
			return true
		}
	}
	return false
}

// draft lays material out in the room that it has.
type draft struct {
	material
	room
	faults, minor []*run.Tree
	telling       []episode
	collections   []run.Collection
}

func (m material) document() *Document {
	d := &draft{material: m, room: usualRoom, collections: mergeInspects(m.result.ToCollect())}
	for _, tree := range m.result.Trees() {
		if tree.Worst() == check.Info {
			d.minor = append(d.minor, tree)
		} else {
			d.faults = append(d.faults, tree)
		}
	}
	if m.options.Full {
		d.room = unlimitedRoom
		return d.layOut()
	}
	d.telling = tellingFirst(m.Episodes, first(d.faults, d.causes))
	for {
		if doc := d.layOut(); len(markdown(doc)) < MaxLength || !d.shrink() {
			return doc
		}
	}
}

func (d *draft) layOut() *Document {
	doc := &Document{
		Title: "Diagnostic report", Incomplete: d.incomplete(), Summary: d.summary(), Facts: d.facts(), Gaps: d.gaps(),
		CollectedAt: d.result.Case.CollectedAt, Footer: d.footer(),
	}
	if id := d.cut(d.options.CaseID); id != "" {
		doc.Title += " for case " + id
	}
	causes := first(d.faults, d.causes)
	for i, cause := range causes {
		forCause := *d
		if i >= worstCauses && !d.options.Full {
			forCause.prose, forCause.symptoms, forCause.evidence = d.prose/4, d.symptoms/2, d.evidence/2
		}
		doc.Causes = append(doc.Causes, forCause.finding(fmt.Sprint(i+1), cause))
	}
	doc.Timeline, doc.TimelineNote = d.timeline(causes)
	if slices.ContainsFunc(d.result.Analyzers, func(s run.Status) bool { return s.Area == check.Etcd }) {
		doc.Latency = d.Latency
	}
	lesser := slices.Concat(d.faults[len(causes):], d.minor)
	rows := first(lesser, d.rows)
	for _, tree := range rows {
		if doc.Lesser = append(doc.Lesser, d.row(tree)); d.options.Full {
			doc.Details = append(doc.Details, d.finding("", tree))
		}
	}
	if rest := lesser[len(rows):]; len(rest) > 0 {
		doc.LesserNote = fmt.Sprintf("Not shown: %s (%s).", text.Count(len(rest), "more finding"), bySeverity(rest))
	}
	return doc
}

func (d *draft) incomplete() (reasons []string) {
	for _, damage := range d.result.Case.Damage {
		reasons = append(reasons, sentence(d.cut(damage)))
	}
	for _, failure := range d.result.Failures() {
		reasons = append(reasons, sentence(d.cut("The check "+failure.ID+" failed: "+failure.Error)))
	}
	if left := len(reasons) - d.names; left > 0 {
		return append(reasons[:d.names], leftOut(left, "problem"))
	}
	return reasons
}

func (d *draft) facts() (rows []Fact) {
	add := func(label string, values ...string) {
		shown := d.cutEach(first(values, max(d.names, 4)))
		if left := len(values) - len(shown); left > 0 {
			shown = append(shown, fmt.Sprintf("and %d more", left))
		}
		rows = append(rows, Fact{label, cmp.Or(strings.Join(shown, "; "), "not in the collected data")})
	}
	c := d.result.Case
	if c.ClusterID != "" {
		add("Cluster ID", c.ClusterID)
	}
	for _, fact := range d.Facts {
		add(fact.Label, fact.Values...)
	}
	if !c.CollectedAt.IsZero() {
		add("Collected", text.Time(c.CollectedAt))
	}
	bundles := make([]string, len(c.Bundles))
	for i, b := range c.Bundles {
		about := b.Kind
		if !b.CollectedAt.IsZero() && !b.CollectedAt.Equal(c.CollectedAt) {
			about += ", " + text.Time(b.CollectedAt)
		}
		if !b.Complete {
			about += ", incomplete"
		}
		bundles[i] = b.Name + " (" + about + ")"
	}
	add("Bundles", bundles...)
	return rows
}

func (d *draft) footer() string {
	footer := "Made by inquest from the collected data alone. Credentials are masked."
	if d.options.Anonymize {
		footer += " Host names, domains, addresses and cluster IDs are replaced by stand-ins, in commands too."
	}
	return footer
}

// cut makes one line that fits.
func (r room) cut(s string) string { return text.Cut(text.OneLine(s), r.line) }

// brief is cut for a table's cell.
func (r room) brief(s string) string { return text.Cut(text.OneLine(s), r.line/3) }

func (r room) cutEach(items []string) []string {
	cut := make([]string, len(items))
	for i, item := range items {
		cut[i] = r.brief(item)
	}
	return cut
}

// list names the first few items, and counts the rest.
func (r room) list(items []string, most int) string {
	shown := r.cutEach(first(items, most))
	return text.List(append(shown, items[len(shown):]...), most)
}

func first[T any](items []T, most int) []T { return items[:min(most, len(items))] }

func leftOut(count int, noun string) string {
	if count <= 0 {
		return ""
	}
	return "Not shown: " + text.Count(count, "more "+noun) + "."
}

// sentence ends s with a full stop, unless it has an ending.
func sentence(s string) string {
	if strings.HasSuffix(s, ".") || strings.HasSuffix(s, "…") {
		return s
	}
	return s + "."
}

// bySeverity is "2 critical and 1 warning", counting each finding as the worst that it leads to.
func bySeverity(trees []*run.Tree) string {
	counts := map[check.Severity]int{}
	for _, tree := range trees {
		counts[tree.Worst()]++
	}
	var parts []string
	for _, severity := range slices.Backward(check.Severities) {
		if n := counts[severity]; n > 0 && severity == check.Warning {
			parts = append(parts, text.Count(n, "warning"))
		} else if n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", severity))
		}
	}
	return text.List(parts, 0)
}
