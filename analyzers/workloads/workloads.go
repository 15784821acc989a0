// Package workloads holds the analyzers of that area.
package workloads

import "github.com/inquest/inquest/analyzers/check"

// All lists the area's analyzers.
var All = []*check.Analyzer{}
