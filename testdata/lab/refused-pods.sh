#!/usr/bin/env bash
# Stages pods that LimitRanges and quotas refuse on a throw-away control plane,
# and collects them with `oc adm inspect` into refused-pods*.tar.gz.
# The LimitRanges and quotas are collected apart, since inspecting a namespace leaves them out.
set -euo pipefail
out=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# workload KIND NAMESPACE NAME REPLICAS RESOURCES
workload() {
  oc apply -f - <<YAML
apiVersion: apps/v1
kind: $1
metadata: {name: $3, namespace: $2}
spec:
  replicas: $4
  selector: {matchLabels: {app: $3}}
  template:
    metadata: {labels: {app: $3}}
    spec:
      containers:
      - {name: proxy, image: registry.example.com/proxy:1, resources: {limits: {cpu: 100m, memory: 64Mi}}}
      - {name: app, image: registry.example.com/app:1, resources: $5}
YAML
}

namespaces=(ranged metered)
for namespace in "${namespaces[@]}"; do oc create namespace "$namespace"; done
oc apply -f - <<YAML
apiVersion: v1
kind: LimitRange
metadata: {name: bounds, namespace: ranged}
spec:
  limits:
  - type: Container
    min: {memory: 32Mi}
    max: {cpu: "2", memory: 1Gi}
    default: {cpu: 500m, memory: 512Mi}
    defaultRequest: {cpu: 250m, memory: 256Mi}
    maxLimitRequestRatio: {cpu: "4"}
YAML
oc create quota compute -n metered --hard=limits.cpu=4,limits.memory=2Gi
sleep 5

workload Deployment ranged fits 1 '{}'
workload Deployment ranged too-big 1 '{limits: {memory: 2Gi}}'
workload Deployment ranged too-small 1 '{requests: {memory: 16Mi}}'
workload Deployment ranged bursty 1 '{requests: {cpu: 100m}, limits: {cpu: "1"}}'
workload StatefulSet ranged hungry 1 '{requests: {cpu: "1"}}'
workload Deployment metered crowd 3 '{limits: {cpu: 500m, memory: 768Mi}}'
workload Deployment metered vague 1 '{}'
sleep 10

oc adm inspect --dest-dir=inspect-workloads "${namespaces[@]/#/ns/}" || true # OpenShift's own kinds are not served
oc adm inspect --dest-dir=inspect-policies limitranges,resourcequotas --all-namespaces
for dir in inspect-*; do
  find "$dir" \( -name '*.html' -o -name 'aggregated-discovery-*' \) -delete
done
tar --owner=0 --group=0 -czf "$out/refused-pods.tar.gz" inspect-workloads
tar --owner=0 --group=0 -czf "$out/refused-pods-policies.tar.gz" inspect-policies
