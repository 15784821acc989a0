package limits

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/inquest/inquest/analyzers/check"
	"github.com/inquest/inquest/analyzers/limits/trace"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/bundle/kinds"
	"github.com/inquest/inquest/internal/replay/admission"
)

// A controller retries a refused pod at least every 17 minutes, so a longer silence means that it has stopped.
const longestRetry = 30 * time.Minute

var longRunning = []kinds.Kind{kinds.Deployment, kinds.DeploymentConfig, kinds.StatefulSet, kinds.DaemonSet}

var needsRefusals = []check.Need{{
	What: "Events or workloads",
	Met: func(c *bundle.Case) bool {
		return slices.ContainsFunc(append([]kinds.Kind{kinds.Event, kinds.ReplicaSet, kinds.ReplicationController}, longRunning...), c.Has)
	},
	Collect: check.Objects(kinds.Event).Collect,
}}

// refusal is the latest word on a workload whose pods the API server refuses over their resources.
type refusal struct {
	admission.Refusal
	workload bundle.Ref
	// template is nil where it was not collected.
	template *trace.Template
	// deployer says that the refused pod is the one that rolls a DeploymentConfig out.
	deployer bool
	// source is zero for a refusal that only the replay shows.
	source bundle.Source
	last   time.Time
	over   bool
}

// refusals lists what conditions and events report, one for each workload, and then what the replay foresees.
func refusals(c *bundle.Case) []*refusal {
	type refusalsKey struct{}
	return bundle.Memo(c, refusalsKey{}, func() (all []*refusal) {
		place := map[bundle.Ref]int{}
		for _, r := range slices.Concat(refusalsInConditions(c), refusalsInEvents(c)) {
			if i, seen := place[r.workload]; !seen {
				place[r.workload], all = len(all), append(all, r)
			} else if all[i].over && !r.over {
				all[i] = r
			}
		}
		for _, r := range foreseenRefusals(c) {
			if i, seen := place[r.workload]; !seen {
				all = append(all, r)
			} else if all[i].over {
				all[i] = r
			}
		}
		return all
	})
}

func readRefusal(c *bundle.Case, creator bundle.Ref, message string, source bundle.Source) (*refusal, bool) {
	parsed, ok := admission.ParseRefusal(message)
	if !ok {
		return nil, false
	}
	// A long message is folded over several lines, of which the violation's is the telling one.
	words := strings.Fields(parsed.Violations[0].Message)
	r := &refusal{Refusal: parsed, workload: creator, source: source.Containing(strings.Join(words[:min(len(words), 2)], " "))}
	o := c.Object(creator)
	if o != nil {
		r.workload, r.template = c.WorkloadOf(o), trace.TemplateOf(o)
	} else if cut := strings.LastIndex(creator.Name, "-"); cut > 0 {
		above := map[kinds.Kind]kinds.Kind{kinds.ReplicaSet: kinds.Deployment, kinds.ReplicationController: kinds.DeploymentConfig, kinds.Job: kinds.CronJob}
		if o = c.Object(above[creator.Kind].Ref(creator.Namespace, creator.Name[:cut])); o != nil {
			r.workload, r.template = o.Ref, trace.TemplateOf(o)
		}
	}
	if r.deployer = r.workload.Kind == kinds.DeploymentConfig && strings.HasSuffix(parsed.Name, "-deploy"); r.deployer {
		r.template = nil
	}
	return r, true
}

func refusalsInConditions(c *bundle.Case) (found []*refusal) {
	// Owners of pods come first, since the template that counts is theirs.
	for _, kind := range []kinds.Kind{kinds.ReplicaSet, kinds.ReplicationController, kinds.Deployment, kinds.DeploymentConfig} {
		found = append(found, bundle.Map(c.Objects(kind), func(o *bundle.Object) (*refusal, bool) {
			if !bytes.Contains(o.Raw(), []byte("ReplicaFailure")) {
				return nil, false
			}
			failure, _ := o.Condition("ReplicaFailure")
			if wanted := o.Get("spec.replicas"); failure.Status != "True" || wanted.Exists() && wanted.Int() == 0 {
				return nil, false
			}
			return readRefusal(c, o.Ref, failure.Message, failure.Source.At("message"))
		})...)
	}
	return found
}

func refusalsInEvents(c *bundle.Case) (found []*refusal) {
	seen := map[bundle.Ref]bool{}
	for _, event := range slices.Backward(c.Warnings()) {
		if seen[event.Regarding] {
			continue
		}
		if r, ok := readRefusal(c, event.Regarding, event.Message, event.Source()); ok {
			seen[event.Regarding] = true
			r.last, r.over = event.Last, refusalOver(c, event, r)
			found = append(found, r)
		}
	}
	return found
}

func refusalOver(c *bundle.Case, event *bundle.Event, r *refusal) bool {
	if r.deployer && c.Pod(r.workload.Namespace, r.Name) != nil {
		return true
	}
	if o := cmp.Or(c.Object(event.Regarding), c.Object(r.workload)); o != nil && !r.deployer && o.Get("status").Exists() {
		wanted, made := o.Get("spec.replicas"), o.Get("status.replicas")
		switch o.Kind {
		case kinds.Deployment, kinds.DeploymentConfig:
			made = o.Get("status.updatedReplicas")
		case kinds.DaemonSet:
			wanted, made = o.Get("status.desiredNumberScheduled"), o.Get("status.currentNumberScheduled")
		case kinds.Job:
			if o.Get("status.completionTime").Exists() {
				return true
			}
		}
		if wanted.Exists() && bundle.TemplatePath(o.Kind) != nil {
			return made.Int() >= wanted.Int()
		}
	}
	createdSince := func(e *bundle.Event) bool { return e.Reason == "SuccessfulCreate" && e.Last.After(event.Last) }
	return check.Older(event.Object, event.Last, longestRetry) || slices.ContainsFunc(c.EventsFor(event.Regarding), createdSince) ||
		bundle.TemplatePath(event.Regarding.Kind) != nil && c.Absent(event.Regarding)
}

// foreseenRefusals replays the workloads that a LimitRange or a configured override could stop.
func foreseenRefusals(c *bundle.Case) (found []*refusal) {
	for _, kind := range longRunning {
		found = append(found, bundle.Map(c.Objects(kind), func(o *bundle.Object) (*refusal, bool) {
			ranges := trace.LimitRanges(c, o.Namespace)
			scope := trace.ScopeOf(c, o.Namespace)
			overridden := len(trace.Configured(c)) > 0 && scope.Applies && (scope.Known || trace.Release(c) == 3)
			if len(ranges) == 0 && !overridden {
				return nil, false
			}
			template := trace.TemplateOf(o)
			if wanted := o.Get("spec.replicas"); template == nil || wanted.Exists() && wanted.Int() == 0 {
				return nil, false
			}
			next := trace.Next(c, template)
			if next.Refusal == nil || admittedUnder(c, o.Ref, ranges) {
				return nil, false
			}
			return &refusal{Refusal: *next.Refusal, workload: o.Ref, template: template}, true
		})...)
	}
	return found
}

// admittedUnder reports whether the workload has a pod that may have met these same LimitRanges, which disproves a forecast.
func admittedUnder(c *bundle.Case, workload bundle.Ref, ranges []bundle.Typed[corev1.LimitRange]) bool {
	var newest time.Time
	for _, r := range ranges {
		newest = bundle.Later(newest, r.Value.CreationTimestamp.Time)
	}
	return slices.ContainsFunc(c.PodsOf(workload), func(pod *bundle.Pod) bool { return !pod.CreationTimestamp.Time.Before(newest) })
}
