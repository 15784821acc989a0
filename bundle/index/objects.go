package index

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/inquest/inquest/bundle/kinds"
	"github.com/inquest/inquest/bundle/layout"
	"github.com/inquest/inquest/bundle/manifest"
	"github.com/inquest/inquest/internal/text"
)

// inventory gathers the objects of an input.
type inventory struct {
	byKind  map[kinds.Kind]*kindInventory
	configs []Object
	files   []int // those that gave objects or configuration
}

type kindInventory struct {
	objects []Object
	lists   []List
}

func (v *inventory) of(kind kinds.Kind) *kindInventory {
	if v.byKind[kind] == nil {
		v.byKind[kind] = &kindInventory{}
	}
	return v.byKind[kind]
}

var configKinds = []kinds.Kind{kinds.MasterConfig, kinds.NodeConfig, kinds.KubeletConfiguration, kinds.OverrideConfig}

func (r *resolver) listObjects() *inventory {
	v := &inventory{byKind: map[kinds.Kind]*kindInventory{}}
	flawed := map[List][]kinds.Kind{}
	for i, f := range r.files {
		m := r.of[i]
		if len(m.objects.Items)+len(m.objects.Lists)+len(m.objects.Problems) == 0 && m.err == nil {
			continue
		}
		holding := r.roots[f.Bundle].Collector.Holds(layout.Split(f.Path))
		if holding.Trust == layout.None {
			continue
		}
		sound := r.takeItems(v, i, holding) && m.err == nil
		if sound {
			r.noteList(v, i, holding)
		} else if holding.OneOfAll {
			flawed[List{Bundle: f.Bundle}] = append(flawed[List{Bundle: f.Bundle}], holding.Kind)
		}
		m.objects = manifest.File{}
	}
	r.header.Configs = save(r.out, v.configs)
	namespaces := map[string]bool{}
	for _, kind := range slices.SortedFunc(maps.Keys(v.byKind), func(a, b kinds.Kind) int { return a.Ref("", "").Compare(b.Ref("", "")) }) {
		k := v.byKind[kind]
		r.noteIdentity(kind, k.objects)
		k.lists = slices.DeleteFunc(slices.Compact(k.lists), func(l List) bool { return slices.Contains(flawed[l], kind) })
		objects := r.bestCopies(k.objects)
		for _, o := range objects {
			if namespaces[o.Namespace] = true; kind == kinds.Namespace {
				namespaces[o.Name] = true
			}
		}
		for _, list := range k.lists {
			namespaces[list.Namespace] = true
		}
		r.header.Kinds = append(r.header.Kinds, KindTable{kind, len(objects), save(r.out, objects), save(r.out, k.lists)})
		delete(v.byKind, kind)
	}
	delete(namespaces, "")
	r.header.Namespaces = slices.Sorted(maps.Keys(namespaces))
	return v
}

// takeItems reports whether every item of the file could be used.
func (r *resolver) takeItems(v *inventory, file int, holding layout.Holding) bool {
	found, taken, nameless := r.of[file].objects, 0, 0
	for i := range found.Items {
		item := &found.Items[i]
		o := newObject(item, file, holding)
		switch {
		case slices.Contains(configKinds, o.Kind) && r.roots[r.files[file].Bundle].Collector == layout.Loose:
			v.configs = append(v.configs, o)
		case holding.Trust == layout.Served && item.UID == "" && item.ResourceVersion == "":
			continue
		case o.Kind.Name == "" || o.Name == "":
			if o.Name != "" || holding.Whole {
				nameless++
			}
			continue
		default:
			k := v.of(o.Kind)
			k.objects = append(k.objects, o)
		}
		taken++
	}
	if taken > 0 || len(found.Lists) > 0 && len(found.Items) == 0 {
		v.files = append(v.files, file)
	}
	if problems := found.Problems; len(problems) > 0 && (holding.Expected || taken > 0) {
		reason := fmt.Sprintf("line %d: %s", problems[0].Line, problems[0].Reason)
		if len(problems) > 1 {
			reason += ", and " + text.Count(len(problems)-1, "more problem")
		}
		r.unread(file, reason)
	} else if nameless > 0 && holding.Expected && (holding.Kind.Name != "" || !holding.Whole) {
		r.unread(file, text.Count(nameless, "item")+" without a kind or a name")
	}
	return len(found.Problems)+nameless == 0
}

func newObject(item *manifest.Item, file int, holding layout.Holding) Object {
	o := Object{
		Ref:        kinds.Ref{Kind: holding.Kind, Namespace: item.Namespace, Name: item.Name},
		Span:       Span{file, item.Offset, item.Size, item.Line, item.Format},
		APIVersion: item.APIVersion,
		UID:        item.UID,
	}
	if item.Kind != "" {
		o.Kind = kinds.Of(item.APIVersion, item.Kind)
	}
	o.Version, _ = strconv.ParseUint(item.ResourceVersion, 10, 64) // none ranks last
	for _, owner := range item.Owners {
		o.Owners = append(o.Owners, Owner{kinds.Of(owner.APIVersion, owner.Kind).Ref(o.Namespace, owner.Name), owner.UID})
	}
	if o.Kind != kinds.Event {
		return o
	}
	about := item.Regarding
	o.Regarding = Owner{kinds.Of(about.APIVersion, about.Kind).Ref(cmp.Or(about.Namespace, o.Namespace), about.Name), about.UID}
	o.Warning, o.Reason = item.Type == "Warning", item.Reason
	if o.Name == "" && holding.Kind == kinds.Event && !holding.Whole {
		o.Namespace, o.Name = holding.Namespace, fmt.Sprint("event-", item.Offset) // Insights keeps no names
	}
	return o
}

// noteList records that a file shows every object of its kind, even if that is none.
func (r *resolver) noteList(v *inventory, file int, holding layout.Holding) {
	found, bundle := r.of[file].objects, r.files[file].Bundle
	kind := holding.Kind
	switch {
	case holding.OneOfAll && r.header.Bundles[bundle].Complete:
	case !holding.Whole || len(found.Lists) == 0:
		return
	case found.Lists[0].Kind != "":
		kind = kinds.Of(found.Lists[0].APIVersion, found.Lists[0].Kind)
	case kind.Name == "" && len(found.Items) > 0:
		kind = kinds.Of(found.Items[0].APIVersion, found.Items[0].Kind)
	}
	if kind.Name != "" {
		k := v.of(kind)
		k.lists = append(k.lists, List{bundle, holding.Namespace})
	}
}

// bestCopies keeps one copy of each object for each bundle. The case chooses among bundles.
func (r *resolver) bestCopies(objects []Object) []Object {
	order := make([]*Object, len(objects))
	for i := range objects {
		order[i] = &objects[i]
	}
	bundleOf := func(o *Object) int { return r.files[o.File].Bundle }
	copyOf := func(o *Object) Copy {
		f := &r.files[o.File]
		return Copy{o.Version, r.header.Bundles[f.Bundle].Kind, f.Path}
	}
	slices.SortFunc(order, func(a, b *Object) int {
		if c := a.Compare(b.Ref); c != 0 {
			return c
		}
		return cmp.Or(bundleOf(a)-bundleOf(b), copyOf(a).Compare(copyOf(b)), cmp.Compare(a.Offset, b.Offset))
	})
	order = slices.CompactFunc(order, func(a, b *Object) bool { return a.Ref == b.Ref && bundleOf(a) == bundleOf(b) })
	best := make([]Object, len(order))
	for i, o := range order {
		best[i] = *o
	}
	return best
}

// Copy is what decides between copies of one object.
type Copy struct {
	Version   uint64
	Collector string
	Path      string
}

// Compare puts the better copy first. Member order plays no part.
func (c Copy) Compare(other Copy) int {
	trimmed := func(c Copy) int {
		if c.Collector == layout.Insights.Kind {
			return 1
		}
		return 0
	}
	return cmp.Or(cmp.Compare(other.Version, c.Version), trimmed(c)-trimmed(other), strings.Compare(c.Path, other.Path))
}

// noteIdentity reads which cluster each bundle is from, before copies are merged.
func (r *resolver) noteIdentity(kind kinds.Kind, objects []Object) {
	if kind != kinds.Namespace && kind != kinds.ClusterVersion {
		return
	}
	for _, o := range objects {
		bundle := &r.header.Bundles[r.files[o.File].Bundle]
		if o.Name == "kube-system" {
			bundle.SystemUID = o.UID
		} else if kind == kinds.ClusterVersion {
			raw, _ := r.store.AppendRange(nil, r.files[o.File].Blob, o.Offset, int64(o.Size)) // without it there is no ID
			data, _ := manifest.ToLeanJSON(raw, o.Format)
			bundle.ClusterID = cmp.Or(gjson.GetBytes(data, "spec.clusterID").Str, bundle.ClusterID)
		}
	}
}
