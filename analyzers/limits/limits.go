// Package limits finds out why pods have requests and limits that their
// templates do not, and why LimitRanges and quotas refuse them. The replay
// behind it is in package trace.
package limits

import "github.com/inquest/inquest/analyzers/check"

// All lists the area's analyzers.
var All = []*check.Analyzer{
	overridden, overrideCollides, overrideMisplaced, overrideMastersDiffer,
	limitRangeRefuses, quotaRefuses, setAtAdmission, unexplained, unwrittenLimitKills, operatorLimitKills,
}
