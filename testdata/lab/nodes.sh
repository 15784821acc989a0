#!/usr/bin/env bash
# Stages a drain that a disruption budget blocks, a cordoned node, and a silent node
# whose certificate request is pending, and writes nodes.tar.gz beside this script.
# It needs a throw-away control plane with no kubelet, in KUBECONFIG.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

node() { # name, Ready status, message
  kubectl create -f - <<<"{apiVersion: v1, kind: Node, metadata: {name: $1}}"
  kubectl patch node "$1" --subresource=status --type=merge -p "
status:
  addresses: [{type: InternalIP, address: 127.0.0.1}]
  conditions: [{type: Ready, status: '$2', message: '$3', lastTransitionTime: '$(date -u +%FT%TZ)'}]"
}
node draining True 'kubelet is posting ready status'
node cordoned True 'kubelet is posting ready status'
node silent Unknown 'Kubelet stopped posting node status.'
kubectl cordon cordoned

kubectl create namespace shop
kubectl create deployment db -n shop --image=registry.example.com/db:1 --dry-run=client -o yaml |
  kubectl patch --local -f - -o yaml -p '{"spec":{"template":{"spec":{"nodeName":"draining"}}}}' | kubectl create -f -
kubectl create poddisruptionbudget db -n shop --selector=app=db --min-available=1
until pod=$(kubectl get pods -n shop -o name) && [[ $pod ]]; do sleep 1; done
kubectl patch -n shop "$pod" --subresource=status --type=merge -p 'status: {phase: Running, conditions: [{type: Ready, status: "True"}]}'
kubectl wait -n shop pdb/db --for=jsonpath='{.status.currentHealthy}'=1
if oc adm drain draining --timeout=3s; then
  echo 'the budget did not block the drain' >&2
  exit 1
fi

openssl req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out request.pem -subj /O=system:nodes/CN=system:node:silent
# The controller manager approves client requests, but never serving ones.
kubectl create -f - <<EOF
apiVersion: certificates.k8s.io/v1
kind: CertificateSigningRequest
metadata: {name: csr-silent}
spec:
  request: $(base64 -w0 request.pem)
  signerName: kubernetes.io/kubelet-serving
  usages: [digital signature, server auth]
EOF

oc adm inspect --dest-dir=inspect nodes,certificatesigningrequests
oc adm inspect --dest-dir=inspect -n shop poddisruptionbudgets,deployments,replicasets,pods
rm -f inspect/event-filter.html inspect/aggregated-discovery-*
# The collection is dated an hour on, so that the faults are past their normal time.
date -u -d '+1 hour' '+%F %T +0000 UTC' >>inspect/timestamp
tar -czf "$here/nodes.tar.gz" --owner=0 --group=0 inspect
