// Package gates holds the analyzers of that area.
package gates

import "github.com/inquest/inquest/analyzers/check"

// All lists the area's analyzers.
var All = []*check.Analyzer{}
