// Package workloads explains why pods do not run, and what that does to the workloads above them.
//
// Each pod is classified once, as one Trouble, so that it gives one finding. The pod-level
// analyzers word those findings; the workload-level ones hang theirs below them.
package workloads

import "github.com/inquest/inquest/analyzers/check"

// All lists the area's analyzers.
var All = []*check.Analyzer{
	crashLoop, oomKilled, restarting, imagePull, cannotStart, referenceMissing, sandbox,
	notReady, onLostNode, terminating, evicted, podFailed,
	unschedulable, refused, unavailable, jobFailed, restartBurst, namespaceTerminating, sccCapture, repeatedWarnings,
}
