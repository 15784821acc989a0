package certs

import (
	"bytes"
	"crypto/x509"
	"slices"
	"strings"
	"time"

	"github.com/inquest/inquest/analyzers/check"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/bundle/kinds"
)

var caBundleExpired = &check.Analyzer{
	ID:    "ca-bundle-expiry",
	Area:  check.Certs,
	Title: "A CA bundle has expired or soon will",
	Doc: `Every certificate of a ConfigMap's CA bundle has expired or is about to; or one in the proxy's trusted CA bundle has, with no successor; or that bundle is absent.
Old CAs beside valid ones, and the public roots, are no fault.`,
	Needs: []check.Need{check.Gathered(kinds.ConfigMap)},
	Run:   findExpiredBundles,
}

const (
	// The public roots take over 200 KiB, and some of them have always expired.
	publicRootsSize = 64 << 10
	// An administrator who lists more CAs than this has pasted a collection.
	ownCAs = 10
)

// inEveryNamespace are copies of one bundle, so the first of each name stands for all.
var inEveryNamespace = []string{"kube-root-ca.crt", "openshift-service-ca.crt", "istio-ca-root-cert"}

func namedAsBundle(name string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(name, func(r rune) bool { return r == '-' || r == '.' }), func(word string) bool {
		return word == "ca" || word == "crt" || word == "tls" || word == "cabundle" || strings.HasPrefix(word, "cert") || strings.HasPrefix(word, "cacert") || strings.HasPrefix(word, "trust")
	})
}

func findExpiredBundles(p *check.Pass) {
	reportAbsent(p, kinds.ConfigMap)
	cache, seen, configured := parsed{}, map[string]bool{}, configuredUses(p.Case)
	sound := map[string]bool{} // by the raw text of the certificates, so that copies need no decoding
	for _, o := range p.Objects(kinds.ConfigMap) {
		ofProxy := slices.ContainsFunc(configured, func(u use) bool { return u.of == o.Ref })
		if !ofProxy && (seen[o.Name] || !namedAsBundle(o.Name) || revisionCopy(o)) {
			continue
		}
		seen[o.Name] = slices.Contains(inEveryNamespace, o.Name)
		if o.Size() > publicRootsSize {
			continue
		}
		raw := o.Raw()
		first, last := bytes.Index(raw, []byte("BEGIN CERTIFICATE")), bytes.LastIndex(raw, []byte("END CERTIFICATE"))
		if first < 0 || last < first || !ofProxy && sound[string(raw[first:last])] {
			continue
		}
		before := len(p.Findings)
		for key, value := range o.Get("data").ForEach {
			all, now := cache.of(value.Str), o.File.Bundle.Now()
			if len(all) == 0 {
				continue
			}
			v := judgeBundle(all, now)
			if ofProxy && len(all) <= ownCAs {
				v = firstWithoutSuccessor(all, now)
			}
			if v.state != valid {
				p.Report(expiredBundle(p, o, key.Str, v))
			}
		}
		sound[string(raw[first:last])] = len(p.Findings) == before
	}
}

func firstWithoutSuccessor(all []*x509.Certificate, now time.Time) verdict {
	for _, ca := range all {
		renewed := slices.ContainsFunc(all, func(other *x509.Certificate) bool {
			return bytes.Equal(other.RawSubject, ca.RawSubject) && judge(other, now, false).state == valid
		})
		if !renewed {
			return judge(ca, now, false)
		}
	}
	return verdict{}
}

func expiredBundle(p *check.Pass, o *bundle.Object, key string, v verdict) check.Finding {
	f := v.finding(o.Ref.String())
	f.Subject, f.Merged = v.Subject.String()+" "+string(v.state), v.several("copies of a CA")
	f.Cause += " Nothing in " + key + " succeeds it, and what it has signed is not trusted outside that time."
	f.Fix = "Add the CA's current certificate to the ConfigMap. If an operator writes it, check that the operator runs."
	f.Objects, f.Evidence = []bundle.Ref{o.Ref}, []bundle.Source{o.At("data", key)}
	if u, used := useOf(p.Case, o.Ref); used {
		f.Cause, f.Evidence = f.Cause+" The ConfigMap is "+u.role+".", append(f.Evidence, u.source)
		if v.broken() {
			f.Explains = brokenBy(p, u)
		}
	} else if v.now.Sub(v.NotAfter) > forgotten {
		f.Severity = check.Info
	}
	return f
}
