// Package olm finds faults of the operators that the Operator Lifecycle Manager
// installs: their catalogs, subscriptions, install plans, groups and CSVs.
package olm

import "github.com/inquest/inquest/analyzers/check"

// All lists the area's analyzers.
var All = []*check.Analyzer{catalogDown, groupsConflict, planStuck, subscriptionStuck, csvFailed}
