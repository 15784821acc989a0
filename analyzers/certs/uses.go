package certs

import (
	"strings"

	"github.com/inquest/inquest/analyzers/check"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/bundle/kinds"
)

// use is a setting that names a Secret or ConfigMap.
type use struct {
	of, by bundle.Ref
	role   string // completes "It is …"
	source bundle.Source
}

// configuredUses lists the certificates and CAs that the cluster's own configuration names.
func configuredUses(c *bundle.Case) (uses []use) {
	add := func(o *bundle.Object, kind kinds.Kind, namespace, name, role string, field ...any) {
		if name != "" {
			uses = append(uses, use{bundle.Ref{Kind: kind, Namespace: namespace, Name: name}, o.Ref, role, o.At(field...)})
		}
	}
	for _, o := range c.Objects(kinds.IngressController) {
		add(o, kinds.Secret, "openshift-ingress", o.Get("spec.defaultCertificate.name").Str, "the default certificate of IngressController "+o.Name, "spec", "defaultCertificate", "name")
	}
	for _, o := range c.Objects(kinds.APIServer) {
		for i, named := range o.Get("spec.servingCerts.namedCertificates").Array() {
			add(o, kinds.Secret, "openshift-config", named.Get("servingCertificate.name").Str, "a named certificate of the API server", "spec", "servingCerts", "namedCertificates", i, "servingCertificate", "name")
		}
	}
	for _, o := range c.Objects(kinds.Proxy) {
		add(o, kinds.ConfigMap, "openshift-config", o.Get("spec.trustedCA.name").Str, "the cluster's additional trusted CA bundle", "spec", "trustedCA", "name")
	}
	return uses
}

// useOf finds what uses a Secret or ConfigMap: the cluster's configuration, an Ingress, or a pod that has not ended.
func useOf(c *bundle.Case, ref bundle.Ref) (use, bool) {
	for _, u := range configuredUses(c) {
		if u.of == ref {
			return u, true
		}
	}
	for _, ingress := range c.InNamespace(kinds.Ingress, ref.Namespace) {
		for i, entry := range ingress.Get("spec.tls").Array() {
			if ref.Kind == kinds.Secret && entry.Get("secretName").Str == ref.Name {
				return use{ref, ingress.Ref, "served for Ingress " + ingress.Name, ingress.At("spec", "tls", i, "secretName")}, true
			}
		}
	}
	for _, pod := range c.PodsIn(ref.Namespace) {
		for i, volume := range pod.Spec.Volumes {
			secret := ref.Kind == kinds.Secret && volume.Secret != nil && volume.Secret.SecretName == ref.Name
			configMap := ref.Kind == kinds.ConfigMap && volume.ConfigMap != nil && volume.ConfigMap.Name == ref.Name
			if (secret || configMap) && !pod.Finished() {
				return use{ref, pod.Ref, "mounted by pod " + pod.Name, pod.At("spec", "volumes", i, "name")}, true
			}
		}
	}
	return use{}, false
}

// revisionCopy reports whether the object is a static pod's numbered copy, which is kept after the original is renewed.
func revisionCopy(o *bundle.Object) bool {
	return len(o.Owners) > 0 && strings.HasPrefix(o.Owners[0].Name, "revision-status-")
}

// reportAbsent reports the configuration that names an object of this kind which does not exist.
func reportAbsent(p *check.Pass, kind kinds.Kind) {
	for _, u := range configuredUses(p.Case) {
		if u.of.Kind == kind && p.Absent(u.of) {
			p.Report(check.Finding{
				Subject: "absent " + u.of.Path(), Severity: check.Warning, Confidence: check.Confirmed,
				Summary: u.of.String() + ", " + u.role + ", does not exist",
				Cause:   u.by.String() + " names " + u.of.Name + ", which must be a " + kind.Name + " in " + u.of.Namespace + ". There is none, so the setting cannot take effect.",
				Fix:     "Create it in " + u.of.Namespace + ", or correct the name.",
				Objects: []bundle.Ref{u.by, u.of}, Evidence: []bundle.Source{u.source},
				Explains: []check.Fact{check.Missing.Of(u.of)},
			})
		}
	}
}
