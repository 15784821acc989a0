package redact

import (
	"fmt"
	"slices"
	"strings"
	"sync"
)

// Anonymizer replaces the host names, domains, addresses and mailboxes in text.
// A name or address gets the same stand-in every time, and no two share one.
// Stand-ins are numbered in order of appearance, so they reveal nothing. It is
// safe for concurrent use.
type Anonymizer struct {
	mu sync.Mutex
	// known holds the stand-in for each given host and domain, by lower-case name.
	known        map[string]string
	longestKnown int
	siteDomains  map[string]bool

	hosts, domains, labels, users, macs numbering[string]
	addresses                           addressBook
}

// numbering numbers things from 1 in the order that they are first seen.
type numbering[T comparable] map[T]int

func (n *numbering[T]) of(thing T) int {
	if *n == nil {
		*n = numbering[T]{}
	}
	if (*n)[thing] == 0 {
		(*n)[thing] = len(*n) + 1
	}
	return (*n)[thing]
}

// Short host names that are also ordinary words of a report, and identify nobody.
var isGenericHost = wordSet("localhost master worker node infra bootstrap api apps etcd host server control-plane compute router registry cluster")

// NewAnonymizer returns an Anonymizer that knows a site's hosts and domains. It
// finds those inside longer names too, and others wherever they read as DNS names.
func NewAnonymizer(hosts, domains []string) *Anonymizer {
	a := &Anonymizer{known: map[string]string{}, siteDomains: map[string]bool{}}
	for _, domain := range normalized(domains) {
		a.learnDomain(domain)
	}
	for _, host := range normalized(hosts) {
		short, domain, _ := strings.Cut(host, ".")
		if isAddress(host) {
			continue
		}
		a.learnDomain(domain)
		if !isGenericHost(short) && !digits.all(short) {
			a.learn(short, fmt.Sprintf("host-%d", a.hosts.of(short)))
		}
	}
	return a
}

func normalized(names []string) []string {
	out := make([]string, 0, len(names))
	for _, name := range names {
		if name = strings.Trim(strings.ToLower(name), "*. "); name != "" {
			out = append(out, name)
		}
	}
	slices.Sort(out)
	return out
}

func (a *Anonymizer) learnDomain(domain string) {
	if domain == "" || domain == "localdomain" || domain == "local" || isClusterLocal(domain) {
		return
	}
	a.siteDomains[domain] = true
	// A domain of one label, such as "internal", is a plain word when it stands alone.
	if strings.Contains(domain, ".") {
		standIn := a.domainStandIn(domain)
		a.learn(domain, standIn)
		a.learn(strings.ReplaceAll(domain, ".", "-"), strings.ReplaceAll(standIn, ".", "-"))
	}
	if parent := registeredDomain(domain); !isPublic(parent) {
		a.siteDomains[parent] = true
	}
}

func (a *Anonymizer) learn(name, standIn string) {
	a.known[name] = standIn
	a.longestKnown = max(a.longestKnown, len(name))
}

func (a *Anonymizer) domainStandIn(domain string) string {
	return fmt.Sprintf("domain-%d.example", a.domains.of(domain))
}

var (
	// identityChars are the bytes that names and addresses are written with.
	identityChars = setOf(alnumChars + ".-:_@+")
	dnsChars      = setOf(alnumChars + ".-")
	mailboxChars  = setOf(alnumChars + ".-_+")
)

// Text returns s with its names and addresses replaced.
func (a *Anonymizer) Text(s string) string {
	a.mu.Lock()
	defer a.mu.Unlock()
	var out strings.Builder
	done := 0
	for i := 0; i < len(s); {
		end, standIn := a.replacementAt(s, i)
		if end == i {
			i = nextBoundary(s, i)
			continue
		}
		out.WriteString(s[done:i])
		out.WriteString(standIn)
		i, done = end, end
	}
	return out.String() + s[done:]
}

// nextBoundary returns the next place after i where a name or address can start.
func nextBoundary(s string, i int) int {
	switch {
	case s[i] == '%' && hexes.at(s, i+1) && hexes.at(s, i+2):
		return i + len("%2F")
	case s[i] == '\\' && i+1 < len(s) && strings.IndexByte("nrt", s[i+1]) >= 0:
		return i + len(`\n`)
	case strings.HasPrefix(s[i:], `\u00`) && hexes.at(s, i+4) && hexes.at(s, i+5):
		return i + len(`\u003e`)
	}
	// A careless message joins a word and an address.
	if end := letters.skip(s, i); end > i+1 {
		if addr, _, ok := ipv4With('.', s, end); ok && addr.IsPrivate() {
			return end
		}
	}
	return max(i+1, alnums.skip(s, i))
}

// replacementAt returns the end of the name or address that starts at i, and
// what to write for it. The end is i if there is none.
func (a *Anonymizer) replacementAt(s string, i int) (end int, standIn string) {
	if !alnums[s[i]] && s[i] != ':' {
		return i, ""
	}
	const longest = 320 // a mailbox at the longest DNS name
	s = s[:identityChars.skip(s[:min(len(s), i+longest)], i)]
	for _, find := range [...]func(*Anonymizer, string, int) (int, string){
		(*Anonymizer).mailboxAt, (*Anonymizer).macAt, (*Anonymizer).ipAt, (*Anonymizer).dnsNameAt, (*Anonymizer).partAt,
	} {
		if end, standIn = find(a, s, i); end > i {
			return end, standIn
		}
	}
	return i, ""
}

// partAt finds what can be part of a longer name: a known host or domain, or an
// address written with dashes.
func (a *Anonymizer) partAt(s string, i int) (int, string) {
	if end, standIn := a.knownAt(s, i); end > i {
		return end, standIn
	}
	return a.dashedIPAt(s, i)
}

// knownAt finds the longest given host or domain that starts at i.
func (a *Anonymizer) knownAt(s string, i int) (int, string) {
	for end := min(len(s), i+a.longestKnown); end > i; end-- {
		if alnums.at(s, end) {
			continue
		}
		if standIn, ok := a.known[strings.ToLower(s[i:end])]; ok {
			return end, standIn
		}
	}
	return i, ""
}

func (a *Anonymizer) mailboxAt(s string, i int) (int, string) {
	at := mailboxChars.skip(s, i)
	if at == i || !strings.HasPrefix(s[at:], "@") {
		return i, ""
	}
	domain := a.nameAt(s, at+1)
	if domain == "" {
		return i, ""
	}
	user := fmt.Sprintf("user-%d@", a.users.of(strings.ToLower(s[i:at])))
	return at + 1 + len(domain), user + a.nameStandIn(domain)
}
