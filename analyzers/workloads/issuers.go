package workloads

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/inquest/inquest/analyzers/check"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/bundle/kinds"
)

// issuer is a controller that creates Secrets on request.
type issuer struct {
	name        string
	deployments []string // their usual names, in any namespace
	kind        kinds.Kind
	// fields are where a request may name its Secret.
	fields [][]any
}

var issuers = []*issuer{
	{"the service CA", []string{"service-ca", "service-serving-cert-signer"}, kinds.Service, [][]any{
		{"metadata", "annotations", "service.beta.openshift.io/serving-cert-secret-name"},
		{"metadata", "annotations", "service.alpha.openshift.io/serving-cert-secret-name"},
	}},
	{"cert-manager", []string{"cert-manager"}, kinds.Kind{Group: "cert-manager.io", Name: "Certificate"}, [][]any{{"spec", "secretName"}}},
	{"External Secrets", []string{"external-secrets"}, kinds.Kind{Group: "external-secrets.io", Name: "ExternalSecret"}, [][]any{{"spec", "target", "name"}, {"metadata", "name"}}},
	{"Sealed Secrets", []string{"sealed-secrets", "sealed-secrets-controller"}, kinds.Kind{Group: "bitnami.com", Name: "SealedSecret"}, [][]any{{"metadata", "name"}}},
	{"the cloud credential operator", []string{"cloud-credential-operator"}, kinds.Kind{Group: "cloudcredential.openshift.io", Name: "CredentialsRequest"}, [][]any{{"spec", "secretRef", "name"}}},
}

type secretRequest struct {
	issuer *issuer
	by     bundle.Ref
	source bundle.Source
}

// requestedSecrets gives, for each Secret that a controller is asked to issue, the request.
func requestedSecrets(c *bundle.Case) map[bundle.Ref]secretRequest {
	type key struct{}
	return bundle.Memo(c, key{}, func() map[bundle.Ref]secretRequest {
		requests := map[bundle.Ref]secretRequest{}
		for _, issuer := range issuers {
			for _, o := range c.Objects(issuer.kind) {
				for _, field := range issuer.fields {
					if name := o.Get(pathOf(field)).String(); name != "" {
						namespace := cmp.Or(o.Get("spec.secretRef.namespace").String(), o.Namespace)
						requests[kinds.Secret.Ref(namespace, name)] = secretRequest{issuer, o.Ref, o.At(field...)}
						break
					}
				}
			}
		}
		return requests
	})
}

func pathOf(field []any) string {
	keys := make([]string, len(field))
	for i, key := range field {
		keys[i] = gjson.Escape(fmt.Sprint(key))
	}
	return strings.Join(keys, ".")
}

// down says of the controller's Deployments that they are down, for a Because.
func (i *issuer) down(c *bundle.Case) []check.Fact {
	return bundle.Memo(c, i, func() (facts []check.Fact) {
		add := func(workload bundle.Ref) {
			if fact := check.Down.Of(workload); slices.Contains(i.deployments, workload.Name) && !slices.Contains(facts, fact) {
				facts = append(facts, fact)
			}
		}
		for _, o := range c.Objects(kinds.Deployment) {
			add(o.Ref)
		}
		for _, pod := range classified(c).all {
			add(pod.Workload)
		}
		return facts
	})
}
