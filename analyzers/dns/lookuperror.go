package dns

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// outcome is how a lookup failed.
type outcome uint8

const (
	unexplained  outcome = iota // the client does not say
	noSuchName                  // a server answered that the name does not exist
	serverFailed                // a server answered with an error
	noAnswer                    // no server answered
)

// lookupError is what a client's message says of a failed lookup.
type lookupError struct {
	name    string // "" where the client leaves it out
	server  string // the nameserver's address, where the client gives it
	outcome outcome
}

const goLookup = `lookup ([\w.-]+)(?: on (\S+))?: (.*?)(no such host|server misbehaving|i/o timeout|connection refused|no route to host|network is unreachable|operation not permitted|Temporary failure in name resolution|Name or service not known|Try again)`

var (
	goPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(goLookup) })
	// Each alternative captures the name, as curl, Java, Node.js, libpq, nginx, urllib3 and getaddrinfo's other callers write it.
	namePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:ould not resolve host(?:name)?:?|UnknownHostException:|ENOTFOUND|EAI_AGAIN|could not translate host name|host not found in upstream|bad address|getaddrinfo for) \\?["']?([\w.-]+)` +
			`|host='([\w.-]+)'|([a-z0-9][\w.-]*)(?::\d+)?[:.] (?:Name or service not known|Temporary failure in name resolution)`)
	})
	otherClients = []string{
		"ould not resolve host", "UnknownHostException", "ENOTFOUND", "EAI_AGAIN", "could not translate host name",
		"host not found in upstream", "Name or service not known", "Temporary failure in name resolution", "bad address '",
	}
)

func parseLookupError(message string) (e lookupError, ok bool) {
	if match := goPattern().FindStringSubmatch(message); match != nil {
		e = lookupError{name: match[1], outcome: outcomeOf(match[4])}
		if address := addressOf(match[2]); address.IsValid() {
			e.server = address.String()
		}
	} else if slices.ContainsFunc(otherClients, func(literal string) bool { return strings.Contains(message, literal) }) {
		if match := namePattern().FindStringSubmatch(message); match != nil {
			e.name = cmp.Or(match[1:]...)
		}
		e.outcome = outcomeOf(message)
	} else {
		return e, false
	}
	e.name = strings.ToLower(strings.TrimSuffix(e.name, "."))
	return e, true
}

func outcomeOf(message string) outcome {
	for _, words := range []struct {
		text string
		outcome
	}{
		{"no such host", noSuchName}, {"Name or service not known", noSuchName}, {"ENOTFOUND", noSuchName}, {"server misbehaving", serverFailed},
		{"i/o timeout", noAnswer}, {"connection refused", noAnswer}, {"no route to host", noAnswer}, {"network is unreachable", noAnswer}, {"operation not permitted", noAnswer},
	} {
		if strings.Contains(message, words.text) {
			return words.outcome
		}
	}
	return unexplained
}

// temporary reports whether a message is getaddrinfo's for a server that failed or was silent.
func temporary(message string) bool {
	return strings.Contains(message, "Temporary failure") || strings.Contains(message, "EAI_AGAIN") || strings.Contains(message, "Try again")
}
