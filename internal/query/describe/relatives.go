package describe

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/bundle/kinds"
	"github.com/inquest/inquest/internal/query/resources"
)

// deepest bounds a walk along owners, which a bundle could make a circle of.
const deepest = 5

// owners has a line for each owner, with the controllers above it.
func owners(c *bundle.Case, o *bundle.Object) (lines []string) {
	for _, owner := range o.Owners {
		line := owner.Kind.Name + "/" + owner.Name
		above := c.Object(owner.Ref)
		if above == nil && c.Absent(owner.Ref) {
			line += " (not in the cluster)"
		}
		for range deepest {
			if above == nil || len(above.Owners) == 0 {
				break
			}
			line += ", of " + above.Owners[0].Kind.Name + "/" + above.Owners[0].Name
			above = c.Owner(above)
		}
		lines = append(lines, line)
	}
	return lines
}

// childrenOf gives what the object owns, by kind, and then a workload's pods that lie further down.
func childrenOf(c *bundle.Case, o *bundle.Object) (groups []resources.Group) {
	for _, kind := range c.Kinds() {
		if kind == kinds.Event || o.Kind == kinds.Node && kind == kinds.Pod { // a node lists all its pods anyway
			continue
		}
		candidates := c.Objects(kind)
		if o.Namespace != "" {
			candidates = c.InNamespace(kind, o.Namespace)
		}
		var owned []*bundle.Object
		for _, child := range candidates {
			if owns(o, child) || kind == kinds.Pod && bundle.TemplatePath(o.Kind) != nil && c.WorkloadOf(child) == o.Ref {
				owned = append(owned, child)
			}
		}
		if len(owned) > 0 {
			groups = append(groups, resources.Group{Kind: kind, Objects: owned})
		}
	}
	slices.SortStableFunc(groups, func(a, b resources.Group) int { return cmp.Compare(depth(a.Kind), depth(b.Kind)) })
	return groups
}

func depth(kind kinds.Kind) int {
	if kind == kinds.Pod {
		return 1
	}
	return 0
}

func owns(o, child *bundle.Object) bool {
	return slices.ContainsFunc(child.Owners, func(owner bundle.Owner) bool {
		return owner.Kind == o.Kind && owner.Name == o.Name && (owner.UID == o.UID || owner.UID == "" || o.UID == "")
	})
}

func (d *description) children(groups []resources.Group) {
	if len(groups) == 0 {
		return
	}
	d.section("Children", func() {
		for _, group := range groups {
			d.objects(group.Table(d.c), resources.TableOptions{WithKind: true, WithNamespace: d.o.Namespace == ""})
		}
	})
}

// related shows the first column of the object of another kind that has the same name.
func (d *description) related(label string, kind kinds.Kind) {
	other := d.c.Object(kind.Ref(d.o.Namespace, d.o.Name))
	if other == nil {
		d.field(label, noneOrUnknown(d.c, kind, d.o.Namespace))
		return
	}
	d.field(label, cmp.Or(resources.NewTable(d.c, kind, []*bundle.Object{other}).Rows[0].Cells[1], none))
}

func (d *description) claimUsers() {
	var names []string
	for _, pod := range d.c.PodsIn(d.o.Namespace) {
		if slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool {
			return v.PersistentVolumeClaim != nil && v.PersistentVolumeClaim.ClaimName == d.o.Name || v.Ephemeral != nil && pod.Name+"-"+v.Name == d.o.Name
		}) {
			names = append(names, pod.Name)
		}
	}
	if len(names) == 0 {
		names = []string{noneOrUnknown(d.c, kinds.Pod, d.o.Namespace)}
	}
	d.field("Used by", names...)
}

func (d *description) namespacePolicy() {
	for _, policy := range []struct {
		title string
		kind  kinds.Kind
	}{{"Resource quotas", kinds.ResourceQuota}, {"Limit ranges", kinds.LimitRange}} {
		objects := d.c.InNamespace(policy.kind, d.o.Name)
		if len(objects) == 0 {
			d.field(policy.title, noneOrUnknown(d.c, policy.kind, d.o.Name))
			continue
		}
		d.section(policy.title, func() { d.objects(resources.NewTable(d.c, policy.kind, objects), resources.TableOptions{}) })
	}
}
