package workloads

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/analyzers/check"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/bundle/kinds"
)

// refusal is the API server's latest answer to a controller that still cannot create its pods.
type refusal struct {
	workload bundle.Ref
	message  string
	source   bundle.Source
}

type refusals struct {
	all        []*refusal
	byWorkload map[bundle.Ref]*refusal
}

func refusalsOf(c *bundle.Case) refusals {
	type key struct{}
	return bundle.Memo(c, key{}, func() refusals {
		found := refusals{byWorkload: map[bundle.Ref]*refusal{}}
		add := func(r *refusal) {
			if found.byWorkload[r.workload] == nil {
				found.all, found.byWorkload[r.workload] = append(found.all, r), r
			}
		}
		for _, kind := range []kinds.Kind{kinds.Deployment, kinds.DeploymentConfig, kinds.ReplicaSet, kinds.ReplicationController} {
			for _, o := range c.Objects(kind) {
				if kind == kinds.ReplicaSet && c.Owner(o) != nil || !bytes.Contains(o.Raw(), []byte("ReplicaFailure")) {
					continue // a Deployment repeats the condition of its ReplicaSets
				}
				if failure, _ := o.Condition("ReplicaFailure"); failure.Status == "True" && failure.Reason != "FailedDelete" {
					add(&refusal{c.WorkloadOf(o), failure.Message, failure.Source.At("message")})
				}
			}
		}
		for _, e := range slices.Backward(c.EventsWithReason("FailedCreate")) {
			if workload, ok := stillRefused(c, e); ok {
				add(&refusal{workload, e.Message, e.Source()})
			}
		}
		return found
	})
}

// stillRefused names the workload of a FailedCreate event, unless the controller has since got its pods.
func stillRefused(c *bundle.Case, e *bundle.Event) (bundle.Ref, bool) {
	// A controller retries at least every 17 minutes, so an older refusal is no longer its problem.
	const retryTime = 20 * time.Minute
	if bundle.TemplatePath(e.Regarding.Kind) == nil || check.Older(e.Object, e.Last, 3*retryTime) {
		return bundle.Ref{}, false
	}
	for _, later := range c.EventsFor(e.Regarding) {
		if later.Reason == "SuccessfulCreate" && later.Last.After(e.Last) {
			return bundle.Ref{}, false
		}
	}
	o := c.Object(e.Regarding)
	if o == nil {
		workload := e.Regarding
		if dash := strings.LastIndex(workload.Name, "-"); workload.Kind == kinds.ReplicaSet && dash > 0 {
			if deployment := c.Object(kinds.Deployment.Ref(workload.Namespace, workload.Name[:dash])); deployment != nil {
				counts, _ := replicasOf(deployment)
				return deployment.Ref, counts.updated < counts.wanted
			}
		}
		return workload, !c.Absent(workload) && !check.Older(e.Object, e.Last, retryTime)
	}
	counts, _ := replicasOf(o)
	switch o.Kind {
	case kinds.Job:
		return c.WorkloadOf(o), o.Get("status.active").Int() == 0 && !o.Get("status.completionTime").Exists() && !jobSuperseded(c, o)
	case kinds.DeploymentConfig:
		return o.Ref, counts.updated < counts.wanted
	}
	return c.WorkloadOf(o), counts.created < counts.wanted
}
