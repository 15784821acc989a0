package workloads

import (
	"strings"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/redact"
	"github.com/inquest/inquest/internal/text"
)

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
