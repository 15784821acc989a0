package why

import (
	"fmt"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/replay/admission"
)

// Resources tells how a pod's requests and limits came from its template.
func Resources(c *bundle.Case, target Target) (*Explanation, error) {
	if len(target.Pods) == 0 {
		return nil, fmt.Errorf("%s has no pod in the case", target.Ref)
	}
	pod := target.Pods[0]
	template := bundle.TemplateOf(c.Owner(pod.Object))
	if template == nil {
		return nil, fmt.Errorf("the case has no template for %s", pod.Ref)
	}
	e := explain("Resources of " + pod.Ref.String())
	table := e.step("Values that differ").table("CONTAINER", "VALUE", "TEMPLATE", "POD")
	for _, change := range admission.Diff(admission.NewPod(&template.Spec, nil), admission.NewPod(&pod.Spec, nil)) {
		table.row(plain(change.Container), plain(change.Field.String()), plain(change.From.String()), plain(change.To.String()))
	}
	return e, nil
}
