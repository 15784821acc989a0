package check

import (
	"strings"
	"time"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/internal/text"
)

// ConditionIs gives an object's condition if it has that status.
func ConditionIs(o *bundle.Object, conditionType, status string) (bundle.Condition, bool) {
	c, _ := o.Condition(conditionType)
	return c, c.Status == status
}

// Telling cites the field of a condition that says most.
func Telling(c bundle.Condition) bundle.Source {
	switch {
	case c.Message != "":
		first, _, _ := strings.Cut(c.Message, " ")
		return c.Source.At("message").Containing(first)
	case c.Reason != "" && c.Reason != "AsExpected":
		return c.Source.At("reason")
	}
	return c.Source.At("status")
}

// Reports is the sentence ` It reports “message”.`, or "" for no message.
func Reports(message string) string {
	if message == "" {
		return ""
	}
	return " It reports " + Quote(message) + "."
}

// Lasting is " for 3h20m", or "" where the age of since is unknown.
func Lasting(o *bundle.Object, since time.Time) string {
	if age, ok := o.Age(since); ok && age >= time.Second {
		return " for " + text.Duration(age)
	}
	return ""
}

// Newer reports whether t is known to be less than limit before the object's collection.
func Newer(o *bundle.Object, t time.Time, limit time.Duration) bool {
	age, ok := o.Age(t)
	return ok && age < limit
}

// Older reports whether t is known to be at least limit before the object's collection.
func Older(o *bundle.Object, t time.Time, limit time.Duration) bool {
	age, ok := o.Age(t)
	return ok && age >= limit
}

// ClientLine shows a command of the platform's client, after a sentence of a Fix.
func ClientLine(c *bundle.Case, args ...string) string {
	return Verbatim(text.Command(append([]string{Client(c)}, args...)...))
}

// OfEach makes the fact for each object.
func (s State) OfEach(refs []bundle.Ref) []Fact {
	facts := make([]Fact, len(refs))
	for i, ref := range refs {
		facts[i] = s.Of(ref)
	}
	return facts
}
