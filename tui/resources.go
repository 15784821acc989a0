package tui

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/bundle/kinds"
	"github.com/inquest/inquest/internal/query/events"
	"github.com/inquest/inquest/internal/query/resources"
)

// resourceList shows the objects of a kind in a namespace or, with "", in all.
func (a *app) resourceList(kind kinds.Kind, namespace string) builder {
	return func(ctx context.Context) (screen, error) {
		if kind == kinds.Host {
			return a.hosts(ctx)
		}
		namespaced := resources.Namespaced(a.c, kind)
		if !namespaced {
			namespace = ""
		}
		data, err := a.tableOf(kind, namespace)
		if err != nil {
			return nil, err
		}
		name := kind.Plural()
		if namespaced {
			name += "(" + cmp.Or(namespace, "all") + ")"
		}
		t := a.objectTable(name, data, namespaced && namespace == "")
		t.empty = resources.NothingFound(a.c, kind.Ref(namespace, ""), true)
		if namespaced {
			t.always = a.namespaceActions(t, kind, namespace)
		}
		return t, nil
	}
}

func (a *app) tableOf(kind kinds.Kind, namespace string) (*resources.Table, error) {
	if kind == kinds.Event {
		found, err := events.List(a.c, events.Query{Namespace: namespace})
		return latestFirst(found), err
	}
	kind = resources.StoredAs(a.c, kind)
	objects, err := resources.List(a.c, kind, namespace, resources.Selector{})
	if err != nil {
		return nil, err
	}
	return resources.NewTable(a.c, kind, objects), nil
}

func latestFirst(found []*bundle.Event) *resources.Table {
	data := events.Table(found)
	slices.Reverse(data.Rows)
	// The mark beside a warning says as much, and the message needs the room.
	for i, column := range data.Columns {
		data.Columns[i].Wide = column.Wide || column.Name == "TYPE"
	}
	return data
}

func (a *app) namespaceActions(t *table, kind kinds.Kind, namespace string) []action {
	switchTo := func(namespace string) {
		a.namespace = namespace
		a.replace(a.resourceList(kind, namespace))
	}
	if namespace != "" {
		return []action{on("0", "all namespaces", func() { switchTo("") }).hinted()}
	}
	return []action{on("w", "this namespace", func() {
		if len(t.shown) > 0 {
			switchTo(t.data.Rows[t.shown[t.list.at]].Object.Namespace)
		}
	}).hinted()}
}

func (a *app) objectTable(name string, data *resources.Table, withNamespace bool) *table {
	if withNamespace {
		data.Columns = slices.Concat([]resources.Column{{Name: "NAMESPACE", Wide: data.Kind == kinds.Event}}, data.Columns)
		for i, row := range data.Rows {
			data.Rows[i].Cells = slices.Concat(resources.Cells(row.Object.Namespace), row.Cells)
		}
	}
	return newTable(a, name, data, func(i int) []action {
		ref := data.Rows[i].Object.Ref
		return append([]action{a.drillDown(ref).hinted()}, a.objectActions(ref)...)
	})
}

// drillDown is what Enter does on an object.
func (a *app) drillDown(ref bundle.Ref) action {
	switch {
	case ref.Kind == kinds.Namespace || ref.Kind == kinds.Project:
		return on("enter", "use", func() { a.list(a.lastKind, ref.Name) })
	case ref.Kind == kinds.Node || ref.Kind == kinds.Service || isWorkload(ref.Kind):
		return on("enter", "pods", func() { a.visit(a.podsOf(ref)) })
	case ref.Kind == kinds.Event:
		return on("enter", "read", func() { a.visit(a.event(ref)) })
	}
	return on("enter", "open", func() { a.visit(a.description(ref)) })
}

// list shows a kind, and makes it and the namespace the current ones if the case has them.
func (a *app) list(kind kinds.Kind, namespace string) {
	a.show(a.resourceList(kind, namespace), func(s screen) {
		if a.push(s); kind != kinds.Host && resources.Namespaced(a.c, kind) {
			a.lastKind, a.namespace = kind, namespace
		}
	})
}

func (a *app) kindList(context.Context) (screen, error) {
	all := resources.Inventory(a.c)
	t := newTable(a, "kinds", resources.InventoryTable(all), func(i int) []action {
		return []action{on("enter", "list", func() { a.list(all[i].Kind, a.namespace) }).hinted()}
	})
	t.empty = "The case holds no API objects. B shows its files, and H its hosts."
	return t, nil
}

func (a *app) hosts(context.Context) (screen, error) {
	data := resources.HostTable(a.c.Hosts())
	if len(data.Rows) == 0 {
		return nil, errors.New("the case has no sosreport; name one beside the other bundles")
	}
	return newTable(a, "hosts", data, func(i int) []action {
		host := data.Rows[i].Host
		summary := on("enter d", "summary", func() { a.visit(a.hostSummary(host)) }).hinted()
		return append([]action{summary}, a.hostActions(host)...)
	}), nil
}
