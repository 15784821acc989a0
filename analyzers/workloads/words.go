package workloads

import (
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/redact"
	"github.com/inquest/inquest/internal/text"
)

// Reading is what one family of error messages means.
type Reading struct {
	Marks []string // in lower case; any one is enough
	What  string   // a few words, for a summary
	Why   string   // sentences, for a cause
	Fix   string
}

// Read gives the first reading that fits a message, or else the last.
func Read(message string, readings []Reading) Reading {
	for _, r := range readings {
		if mentions(message, r.Marks...) {
			return r
		}
	}
	return readings[len(readings)-1]
}

// mentions reports whether a message holds any of the lower-case marks, in any case.
func mentions(message string, marks ...string) bool {
	message = strings.ToLower(message)
	return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(message, mark) })
}

// QuotedAfter gives x from `… prefix "x" …`, or "".
func QuotedAfter(message, prefix string) string {
	_, rest, _ := strings.Cut(message, prefix+` "`)
	name, _, _ := strings.Cut(rest, `"`)
	return name
}

// Ending is the end of a long chain of wrapped errors, where the first of them stands.
func Ending(message string) string {
	const longest = 280
	message = text.OneLine(redact.Text(message)) // masked whole, since the cut may part a secret from its name
	cut := ""
	for len(message) > longest {
		_, rest, ok := strings.Cut(message, ": ")
		if !ok {
			break
		}
		message, cut = rest, "… "
	}
	return cut + message
}

// ago is " 3h before the collection", or "" where the age is unknown.
func ago(o *bundle.Object, t time.Time) string {
	if age, ok := o.Age(t); ok && age >= time.Second {
		return " " + text.Duration(age) + " before the collection"
	}
	return ""
}

func capital(s string) string {
	if s == "" {
		return ""
	}
	return strings.ToUpper(s[:1]) + s[1:]
}

// argument names an object as the client takes it: "deployment/web".
func argument(ref bundle.Ref) string { return strings.ToLower(ref.Kind.Name) + "/" + ref.Name }
