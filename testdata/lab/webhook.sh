#!/usr/bin/env bash
# Stages a webhook whose Service selects no pod, and a Deployment whose pods it
# therefore refuses. Saves what oc adm inspect collects in webhook.tar.gz.
# It needs a throw-away control plane with no kubelet.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
cd "$(mktemp -d)"
trap 'rm -rf "$PWD"' EXIT

for namespace in guard shop; do
  oc create namespace $namespace
  until oc get serviceaccount default -n $namespace; do sleep 1; done
done
oc create -n guard -f - <<'YAML'
apiVersion: v1
kind: Pod
metadata: {name: guard-0, labels: {app: guard-v2}}
spec:
  nodeName: w1
  containers: [{name: guard, image: example.test/guard:2}]
---
apiVersion: v1
kind: Service
metadata: {name: guard}
spec:
  selector: {app: guard}
  ports: [{port: 443, targetPort: 8443}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: guard}
webhooks:
- name: pods.guard.example.test
  admissionReviewVersions: [v1]
  sideEffects: None
  timeoutSeconds: 1
  clientConfig: {service: {namespace: guard, name: guard}}
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: shop}}
  rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
YAML
oc patch -n guard pod/guard-0 --subresource=status --type=merge -p '{"status":{"phase":"Running","conditions":[{"type":"Ready","status":"True"}]}}'
while oc run probe -n shop --image=example.test/probe:1 --dry-run=server; do sleep 1; done
oc create deployment cart -n shop --image=example.test/cart:1
until oc get events -n shop | grep FailedCreate; do sleep 1; done

# The lab has no kubelet to give logs, which inspect counts as an error.
oc adm inspect --dest-dir=inspect ns/guard ns/shop validatingwebhookconfigurations/guard || true
rm -f inspect/event-filter.html inspect/aggregated-discovery-*
tar --owner=0 --group=0 -czf "$here/webhook.tar.gz" inspect
