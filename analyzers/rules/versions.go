package rules

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/inquest/inquest/bundle"
)

// answer is ordered, so that min is "and" and max is "or".
type answer int

const (
	no answer = iota
	unknown
	yes
)

// version has as many parts as are known: 4, 4.14 or 4.14.8.
type version []int

func parseVersion(typed string) (v version, err error) {
	parts := strings.Split(strings.TrimPrefix(typed, "v"), ".")
	for _, part := range parts {
		number, err := strconv.ParseUint(part, 10, 16)
		if err != nil || len(parts) > 3 {
			return nil, errors.New("want a version such as 4.14 or 4.14.8")
		}
		v = append(v, int(number))
	}
	return v, nil
}

// clusterVersion counts a nightly or a release candidate as its release.
func clusterVersion(stated string) version {
	if end := strings.IndexAny(stated, "-+"); end >= 0 {
		stated = stated[:end]
	}
	v, _ := parseVersion(stated) // it is then unknown
	return v
}

func (v version) atLeast(bound version) answer {
	shared := min(len(v), len(bound))
	switch order := slices.Compare(v[:shared], bound[:shared]); {
	case order < 0:
		return no
	case order == 0 && slices.ContainsFunc(bound[shared:], func(part int) bool { return part > 0 }):
		return unknown
	}
	return yes
}

// span includes from and leaves out before. Either may be nil.
type span struct{ from, before version }

func within(spans []span, v version) (covered answer) {
	if len(spans) == 0 {
		return yes
	}
	for _, s := range spans {
		inside := v.atLeast(s.from)
		if s.before != nil {
			inside = min(inside, yes-v.atLeast(s.before))
		}
		covered = max(covered, inside)
	}
	return covered
}

// versions are those that a rule is for.
type versions struct{ openShift, kubernetes []span }

func readVersions(rule *fields) versions {
	return versions{readSpans(rule, "openshift"), readSpans(rule, "kubernetes")}
}

func readSpans(rule *fields, key string) (spans []span) {
	for _, node := range rule.list(key) {
		f := rule.fields(node, "a range of versions", "from", "before")
		s := span{parsed(f, "from", parseVersion), parsed(f, "before", parseVersion)}
		if f.values != nil && len(f.misspelt) == 0 && !f.has("from") && !f.has("before") {
			f.refuse(f.start, "a range of versions needs \"from\" or \"before\"")
		} else if s.from != nil && s.before != nil && s.from.atLeast(s.before) == yes {
			f.refuseAt("before", "the range holds no version: \"before\" is the first version that is not affected")
		}
		spans = append(spans, s)
	}
	return spans
}

func (r versions) cover(v bundle.Version) answer {
	openShift := clusterVersion(v.OpenShift)
	if openShift == nil && v.Major > 0 {
		openShift = version{v.Major}
	}
	if len(r.openShift) > 0 && v.Major == 0 && v.Kubernetes != "" {
		return no
	}
	return min(within(r.openShift, openShift), within(r.kubernetes, clusterVersion(v.Kubernetes)))
}
