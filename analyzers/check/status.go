package check

import (
	"slices"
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
	case c.Reason != "":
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

// Meaning is what a message means if it holds one of the phrases.
type Meaning struct {
	Phrases    []string
	Cause, Fix string
}

// MeaningOf gives the first meaning that fits the message.
func MeaningOf(message string, tables ...[]Meaning) (Meaning, bool) {
	for _, m := range slices.Concat(tables...) {
		if slices.ContainsFunc(m.Phrases, func(phrase string) bool { return strings.Contains(message, phrase) }) {
			return m, true
		}
	}
	return Meaning{}, false
}

// LookupErrors, and the tables after it, read the errors of Go's network and registry clients.
var LookupErrors = []Meaning{{
	[]string{"no such host", "server misbehaving", "failure in name resolution", "dial tcp: lookup "},
	"A host name does not resolve.", "Check the DNS record of the name in the message, and the DNS server that was asked for it.",
}}

// ConnectionErrors are those of a connection to an address that did resolve.
var ConnectionErrors = []Meaning{
	{[]string{"certificate has expired or is not yet valid"},
		"A certificate is outside its period of validity: it has expired, or a clock is wrong.", "Compare the dates in the message with the real time, then renew the certificate or set the clock."},
	{[]string{"certificate signed by unknown authority"},
		"The server's certificate is signed by an authority that the client does not trust.", "Add the authority that signed it to the trusted CA bundle, and make sure that the server sends its whole chain."},
	{[]string{"certificate is valid for"},
		"The server presents a certificate for another name.", "Check that the name leads to the right server, and that its certificate lists that name."},
	{[]string{"proxyconnect"},
		"The connection to the proxy fails.", "Check the proxy's address, and that internal addresses are listed in noProxy."},
	{[]string{"connection refused"},
		"The connection is refused: nothing listens at that address.", "Check that the server at the address in the message, and any load balancer in front of it, is running."},
	{[]string{"no route to host", "network is unreachable", "i/o timeout", "Client.Timeout exceeded"},
		"The address does not answer.", "Check the route, firewall and load balancer on the way to the address in the message."},
}

// RegistryErrors are a registry's refusals.
var RegistryErrors = []Meaning{
	{[]string{"unauthorized", "authentication required", "invalid username/password"},
		"The registry does not accept the pull secret.", "Put a valid entry for that registry in the pull secret."},
	{[]string{"manifest unknown", "name unknown"},
		"The registry does not have that image.", "Check the image's name and digest, and that a mirror registry holds the whole release."},
}
