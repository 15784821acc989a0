package redact

import "strings"

var (
	urlEnds   = setOf(" \t\r\n\"`<>")
	userChars = setOf(alnumChars + "-._~%+$!*\\@")
)

// findURLPasswords marks the password in "scheme://user:password@host", and a
// token that stands in the user's place.
func (sc *scan) findURLPasswords() {
	const marker = "://"
	s := sc.text
	for i := indexFrom(s, marker, 0); i < len(s); {
		start := i + len(marker)
		i = indexFrom(s, marker, start)
		if from, to := passwordInURL(s[start:urlEnds.next(s[:i], start)]); !isPlaceholder(s[start+from : start+to]) {
			sc.mask(start+from, start+to)
		}
	}
}

// passwordInURL takes a URL without its scheme. People leave "@" and "/" in
// passwords unescaped, so the last "@" counts unless it is clearly in a path.
func passwordInURL(url string) (start, end int) {
	at := strings.LastIndexByte(url, '@')
	for at >= 0 && strings.HasPrefix(url[at:], "@sha256:") {
		at = strings.LastIndexByte(url[:at], '@')
	}
	if at < 0 {
		return 0, 0
	}
	colon := userChars.skip(url, 0)
	if colon >= at || url[colon] != ':' {
		if user, _, _ := strings.Cut(url[:colon], "@"); len(user) < colon && looksGenerated(user) {
			return 0, len(user)
		}
		return 0, 0
	}
	if user, host, ok := strings.Cut(url[:colon], "@"); ok && looksGenerated(user) && host != "" {
		return 0, len(user)
	}
	// "host:8443/users/a@b" has a port and a path, not a password.
	portEnd := digits.skip(url, colon+1)
	if portEnd > colon+1 && portEnd <= colon+6 && strings.ContainsAny(url[portEnd:portEnd+1], "/?,") &&
		(strings.ContainsAny(url[:colon], ".-@") || url[:colon] == "localhost" || strings.Count(url[:at], "/") > 1) {
		return 0, 0
	}
	return colon + 1, at
}
