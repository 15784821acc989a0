package alerts

import (
	"cmp"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/bundle/layout"
)

// alert is one instance of a rule.
type alert struct {
	labels, annotations gjson.Result
	pending, silenced   bool
	since               time.Time
	source              bundle.Source
}

func (a alert) label(name string) string { return a.labels.Get(name).Str }
func (a alert) name() string             { return a.label("alertname") }

func dumps(c *bundle.Case) []*bundle.File {
	return slices.Concat(c.Artifacts(layout.PrometheusRules), c.Artifacts(layout.ActiveAlerts))
}

// activeAlerts reads the newest dump that holds an answer. A must-gather also carries older Insights archives.
func activeAlerts(c *bundle.Case) (alerts []alert, ok bool) {
	files := dumps(c)
	slices.SortStableFunc(files, func(a, b *bundle.File) int { return b.Bundle.CollectedAt.Compare(a.Bundle.CollectedAt) })
	for _, file := range files {
		if alerts, ok = alertsIn(file.Document()); ok {
			break
		}
	}
	return alerts, ok
}

func alertsIn(document *bundle.Object) (alerts []alert, ok bool) {
	add := func(list gjson.Result, source bundle.Source) {
		for i, entry := range list.Array() {
			a := alert{
				labels: entry.Get("labels"), annotations: entry.Get("annotations"), source: source.At(i),
				pending: entry.Get("state").Str == "pending", silenced: entry.Get("status.state").Str == "suppressed",
				since: cmp.Or(entry.Get("activeAt").Time(), entry.Get("startsAt").Time()),
			}
			if a.name() != "" {
				alerts = append(alerts, a)
			}
		}
	}
	whole := gjson.Parse(document.JSON())
	if whole.IsArray() {
		add(whole, document.At())
		return alerts, true
	}
	data := whole.Get("data")
	add(data.Get("alerts"), document.At("data", "alerts"))
	for i, group := range data.Get("groups").Array() {
		for j, rule := range group.Get("rules").Array() {
			add(rule.Get("alerts"), document.At("data", "groups", i, "rules", j, "alerts"))
		}
	}
	return alerts, data.Exists()
}
