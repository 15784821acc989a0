// Package alerts holds the analyzers of that area.
package alerts

import "github.com/inquest/inquest/analyzers/check"

// All lists the area's analyzers.
var All = []*check.Analyzer{}
