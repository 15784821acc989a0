package workloads

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"github.com/inquest/inquest/analyzers/check"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/bundle/kinds"
	"github.com/inquest/inquest/internal/replay/admission"
	"github.com/inquest/inquest/internal/text"
)

var refused = &check.Analyzer{
	ID:    "pods-refused",
	Area:  check.Workloads,
	Title: "The API server refuses a workload's pods",
	Doc: "A controller cannot create its pods: no SCC or Pod Security level admits them, a webhook fails or denies them, or their " +
		"service account or class does not exist. Refusals by a quota or LimitRange belong to the limits area, and those of a dnsConfig to the dns area.",
	Needs: []check.Need{orElse(needsWorkloads, kinds.Event, kinds.Job)},
	Run: func(p *check.Pass) {
		for _, r := range refusalsOf(p.Case).all {
			if _, limits := admission.ParseRefusal(r.message); !limits && !strings.Contains(r.message, "dnsConfig") {
				p.Report(r.finding(p.Case))
			}
		}
	},
}

var refusalReadings = []Reading{
	{Marks: []string{"security context constraint"}, What: "no SCC admits them",
		Why: "The pod asks for something that none of the security context constraints open to its service account allows.",
		Fix: "Remove from the pod's securityContext what the message names, or grant its service account an SCC that allows it."},
	{Marks: []string{"violates podsecurity"}, What: "they break the namespace's Pod Security level",
		Why: "The namespace enforces a Pod Security level that the pod does not meet.",
		Fix: "Set the securityContext fields that the message names, or change the namespace's pod-security.kubernetes.io/enforce label."},
	{Marks: []string{"no priorityclass with name"}, What: "their PriorityClass does not exist", Fix: "Create the PriorityClass, or remove priorityClassName from the template."},
	{Marks: []string{"runtimeclass"}, What: "their RuntimeClass cannot be used", Fix: "Create the RuntimeClass, or remove runtimeClassName from the template."},
	{Marks: []string{"node label selector"}, What: "their node selector conflicts with the project's",
		Fix: "Change the pod's nodeSelector, or the namespace's openshift.io/node-selector annotation."},
	{Marks: []string{"being terminated"}, What: "the namespace is being deleted", Fix: "Let the deletion finish, then create the namespace and the workload again."},
	{Marks: []string{"validatingadmissionpolicy"}, What: "an admission policy denies them", Fix: "Change the template to meet the policy that the message names."},
	{Marks: []string{" is invalid: "}, What: "their template is not valid", Fix: "Correct the field of the template that the message names."},
	{What: "the API server returns an error", Fix: "Correct what that message reports."},
}

// read gives what the refusal means, what it is filed under, and what would explain it.
func (r *refusal) read(c *bundle.Case) (reading Reading, subject string, because []check.Fact) {
	failing := cmp.Or(QuotedAfter(r.message, "failed calling webhook"), QuotedAfter(r.message, "failed calling admission webhook"))
	denying, account := QuotedAfter(r.message, "admission webhook"), QuotedAfter(r.message, "serviceaccount")
	switch {
	case failing != "":
		return Reading{
			What: "webhook " + failing + " cannot be called",
			Why:  "The API server must ask that webhook about each new pod, and refuses the pod when the call fails.",
			Fix:  "Bring back the service behind the webhook or, if its product was removed, delete its webhook configuration.",
		}, "webhook " + failing, []check.Fact{check.WebhookFails.Of(check.Webhook(failing))}
	case denying != "":
		reading = Reading{What: "webhook " + denying + " denies them", Why: "The webhook works, and its policy rejects this pod.",
			Fix: "Change the template to meet that policy, or have the policy exempt this workload."}
	case account != "" && strings.Contains(r.message, "not found"):
		ref := kinds.ServiceAccount.Ref(r.workload.Namespace, account)
		return Reading{
			What: "their service account " + account + " does not exist",
			Why:  "A pod can only run as a service account of its own namespace.",
			Fix:  "Correct serviceAccountName in the template, or create the account and grant it what it needs:" + Command(c, ref.Namespace, "create", "serviceaccount", account),
		}, ref.String(), []check.Fact{check.Missing.Of(ref)}
	case apiTimeout(r.message):
		return Read("", refusalReadings), r.workload.String(), slowAPI
	default:
		reading = Read(r.message, refusalReadings)
	}
	return reading, r.workload.String(), nil
}

func (r *refusal) finding(c *bundle.Case) check.Finding {
	reading, subject, because := r.read(c)
	return check.Finding{
		Subject: subject, Severity: check.Warning, Confidence: check.Confirmed,
		Summary:  "The pods of " + r.workload.String() + " are refused: " + reading.What,
		Cause:    strings.TrimSpace(reading.Why + " The controller's request failed with " + check.Quote(gist(r.message)) + "."),
		Fix:      reading.Fix,
		Objects:  []bundle.Ref{r.workload},
		Evidence: []bundle.Source{r.source},
		Shows:    []check.Fact{check.Refused.Of(r.workload)},
		Because:  because,
		Merged: func(f *check.Finding, count int) {
			f.Summary = "The pods of " + text.Count(count, "workload") + " are refused: " + reading.What
		},
	}
}

var unusableSCC = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`provider "?[\w.-]+"?: Forbidden: not usable by user or serviceaccount(, )?`)
})

// gist drops the SCCs that the account may not use, which bury the one field at fault.
func gist(message string) string {
	if _, rest, ok := strings.Cut(message, " is forbidden: "); ok {
		message = rest
	}
	return strings.Replace(unusableSCC().ReplaceAllString(message, ""), ", ]", "]", 1)
}
