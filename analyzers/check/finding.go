package check

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/bundle"
)

// Severity is how bad a finding is.
type Severity string

// The severities.
const (
	// Critical: something is down, or data is at risk, at collection time.
	Critical Severity = "critical"
	// Warning: degraded, blocked, or not doing what its configuration asks.
	Warning Severity = "warning"
	// Info: worth knowing, harmless, or over.
	Info Severity = "info"
)

// Severities lists them from the least to the worst.
var Severities = []Severity{Info, Warning, Critical}

// Rank is higher for a worse severity, and 0 for none.
func (s Severity) Rank() int { return slices.Index(Severities, s) + 1 }

// ParseSeverity reads a severity as a user types it.
func ParseSeverity(name string) (Severity, error) {
	if s := Severity(strings.ToLower(strings.TrimSpace(name))); s.Rank() > 0 {
		return s, nil
	}
	return "", fmt.Errorf("unknown severity %q: use critical, warning or info", name)
}

// Confidence is how sure a finding's cause is.
type Confidence string

// The confidences.
const (
	// Confirmed: the case shows both cause and effect.
	Confirmed Confidence = "confirmed"
	// Likely: it shows one, and the other is inferred.
	Likely Confidence = "likely"
)

// Finding is one fault. The runner masks all of its text.
//
// Summary is one line. Cause and Fix are plain sentences that a customer can
// read; a line of them that starts with two spaces is shown as written, for a
// command, a configuration line or a row of a table. Put a bundle's own words
// through Quote, and build commands with text.Command.
type Finding struct {
	// Subject tells this finding from the analyzer's others, in this and any later collection: never a
	// path, a count or a generated pod name. Findings of one subject and one cause are merged.
	Subject    string
	Severity   Severity
	Confidence Confidence
	Summary    string
	Cause      string
	Fix        string
	// Objects has the main one first.
	Objects []bundle.Ref
	// Evidence has the strongest first. Zero sources are dropped, and only the first few are kept.
	Evidence   []bundle.Source
	References []string
	// Since is when the fault began, and Until when it ended; zero if unknown or not over.
	Since, Until time.Time

	// Merged, if set, rewords the finding after count > 1 findings became one. It gets the
	// worst of them, with the objects and evidence of all.
	Merged func(f *Finding, count int)

	// Shows are the facts that this finding establishes.
	Shows []Fact
	// Because are facts that would explain it, the best first. It hangs under the first finding that shows one.
	Because []Fact
	// Explains are facts that it accounts for. Findings that show one hang under it; this outranks Because.
	Explains []Fact
}
