// Package dns holds the analyzers of that area.
package dns

import "github.com/inquest/inquest/analyzers/check"

// All lists the area's analyzers.
var All = []*check.Analyzer{}
