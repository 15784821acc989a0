package cluster

import (
	"slices"

	"github.com/inquest/inquest/analyzers/check"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/bundle/kinds"
)

var versionFailing = &check.Analyzer{
	ID:    "cluster-version-failing",
	Area:  check.Cluster,
	Title: "Cluster cannot be kept at its version",
	Doc: "The ClusterVersion is Failing or not Available while no install or upgrade runs. " +
		"It mostly repeats the state of an operator, and then hangs under that operator.",
	Applies: check.OpenShift4,
	Needs:   []check.Need{check.Gathered(kinds.ClusterVersion)},
	Run: func(p *check.Pass) {
		if _, running := check.InProgress(p.Case); running {
			return
		}
		for _, version := range p.Objects(kinds.ClusterVersion) {
			if failing, fails := check.ConditionIs(version, "Failing", "True"); fails {
				p.Report(failingFinding(p.Case, version, failing, "failing"))
			} else if available, gone := check.ConditionIs(version, "Available", "False"); gone {
				p.Report(failingFinding(p.Case, version, available, "not available"))
			}
		}
	},
}

func failingFinding(c *bundle.Case, version *bundle.Object, condition bundle.Condition, state string) check.Finding {
	named := operatorsNamed(c, condition.Message)
	f := check.Finding{
		Subject: "version", Severity: check.Warning, Confidence: check.Confirmed,
		Summary:  "The ClusterVersion is " + state,
		Cause:    "The cluster version operator has been unable to apply its release" + check.Lasting(version, condition.Since) + ", so an upgrade would not finish either." + check.Reports(condition.Message),
		Fix:      versionOperatorFix(c, condition.Message),
		Objects:  append([]bundle.Ref{version.Ref}, named...),
		Evidence: []bundle.Source{check.Telling(condition)},
		Shows:    []check.Fact{check.Down.Of(version.Ref)},
		Because:  slices.Concat(check.Down.OfEach(named), failedWebhooks(condition.Message)),
	}
	if len(named) > 0 {
		f.Summary += " because of " + check.Names(named)
		f.Fix = "It clears when the operators are healthy. Start with:" + describeOperator(c, named[0].Name)
	}
	if _, gone := check.ConditionIs(version, "Available", "False"); gone {
		f.Severity = check.Critical
	}
	return f
}

func versionOperatorFix(c *bundle.Case, message string) string {
	if meaning, known := check.MeaningOf(message, platformErrors, check.LookupErrors, check.RegistryErrors, check.ConnectionErrors); known {
		return meaning.Cause + " " + meaning.Fix
	}
	return "See what the cluster version operator waits for:" +
		check.ClientLine(c, "logs", "-n", "openshift-cluster-version", "deployment/cluster-version-operator", "--tail=100")
}
