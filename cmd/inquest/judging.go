package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/inquest/inquest/analyzers/check"
	"github.com/inquest/inquest/analyzers/run"
	"github.com/inquest/inquest/bundle"
)

// judging holds the flags of every command that shows findings.
type judging struct {
	filter run.Filter
	failOn check.Severity
	rules  *rulesFlag
}

func newJudging(cmd *cobra.Command) *judging {
	j := &judging{rules: addRules(cmd)}
	flags := cmd.Flags()
	flags.StringSliceVar(&j.filter.Only, "only", nil, "show only these areas or analyzers")
	flags.StringSliceVar(&j.filter.Skip, "skip", nil, "leave out these areas or analyzers")
	flags.Var(severityFlag{&j.filter.MinSeverity}, "min-severity", "leave out findings below info, warning or critical")
	return j
}

// withFailOn adds --fail-on, for a command whose exit code can tell of findings.
func (j *judging) withFailOn(cmd *cobra.Command) *judging {
	cmd.Flags().Var(severityFlag{&j.failOn}, "fail-on", "exit 1 on a finding at or above info, warning or critical")
	return j
}

// analyzers gives all that are to run, and checks the filter against them.
func (j *judging) analyzers() ([]*check.Analyzer, error) {
	all, err := j.rules.analyzers()
	if err != nil {
		return nil, err
	}
	return all, j.filter.Check(all)
}

// result analyzes an open case.
func (j *judging) result(cmd *cobra.Command, c *bundle.Case) (*run.Result, error) {
	all, err := j.analyzers()
	if err != nil {
		return nil, err
	}
	result, err := run.Analyze(cmd.Context(), c, all)
	if err != nil {
		return nil, err
	}
	return j.filter.Apply(result), nil
}

// diagnose opens and analyzes a case. The caller closes it.
func (j *judging) diagnose(cmd *cobra.Command, o *opening, paths []string) (*bundle.Case, *run.Result, error) {
	if _, err := j.analyzers(); err != nil {
		return nil, nil, err // before a long read
	}
	for retried := false; ; retried = true {
		c, err := o.open(cmd, paths)
		if err != nil {
			return nil, nil, err
		}
		result, err := j.result(cmd, c)
		if err == nil {
			return c, result, nil
		}
		c.Close()
		// The damaged entry is gone, so the next opening rebuilds it.
		if retried || !errors.Is(err, bundle.ErrDamagedIndex) {
			return nil, nil, err
		}
	}
}

// judged is the result of one case, or of many.
type judged interface {
	Partial() bool
	Reaches(check.Severity) bool
}

// verdict is the exit code for a result that has been shown.
func (j *judging) verdict(result judged) error {
	switch {
	case result.Partial():
		return exitPartial
	case j.failOn != "" && result.Reaches(j.failOn):
		return exitMatched
	}
	return nil
}

type severityFlag struct{ value *check.Severity }

func (f severityFlag) Type() string   { return "severity" }
func (f severityFlag) String() string { return string(*f.value) }

func (f severityFlag) Set(typed string) (err error) {
	*f.value, err = check.ParseSeverity(typed)
	return err
}

// needBundles is the Args of a command whose arguments are bundles.
func needBundles(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return errors.New("name an archive, a folder or a YAML or JSON file; see " + cmd.CommandPath() + " --help")
	}
	return nil
}
