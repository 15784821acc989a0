package admission

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

func applyDefaults(p Pod, stage Stage) Step {
	e := edit(p)
	for i, c := range p.Containers {
		for _, f := range fieldsOf(c) {
			if q := c.Value(f.Kind, f.Resource).DeepCopy(); !q.RoundUp(resource.Milli) {
				e.set(i, Change{Field: f, To: &q, Why: "values are rounded up to 0.001"})
			}
		}
		for _, name := range sortedNames(c.Limits) {
			if c.Value(Request, name) == nil {
				limit := e.Containers[i].Value(Limit, name)
				e.set(i, Change{Field: field(Request, name), To: limit, Why: fmt.Sprintf("with no request, the %s limit %s is also the request", name, limit)})
			}
		}
	}
	return e.step(stage)
}

// DefaultLimitRange returns a LimitRange as the API server stores it. In an item
// of type Container, a missing default is the max, and a missing defaultRequest
// is the default, else the min. The other functions here do this themselves.
func DefaultLimitRange(limitRange *corev1.LimitRange) *corev1.LimitRange {
	stored := limitRange.DeepCopy()
	for i := range stored.Spec.Limits {
		if item := &stored.Spec.Limits[i]; item.Type == corev1.LimitTypeContainer {
			item.Default, item.DefaultRequest = itemDefaults(item)
		}
	}
	return stored
}

func itemDefaults(item *corev1.LimitRangeItem) (limits, requests corev1.ResourceList) {
	limits = overlay(item.Max, item.Default)
	return limits, overlay(item.Min, limits, item.DefaultRequest)
}

// overlay merges lists into a new one; later lists win.
func overlay(lists ...corev1.ResourceList) corev1.ResourceList {
	merged := corev1.ResourceList{}
	for _, list := range lists {
		for name, q := range list {
			merged[name] = q.DeepCopy()
		}
	}
	return merged
}
