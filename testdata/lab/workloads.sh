#!/usr/bin/env bash
# Stages workloads that cannot get their pods, one fault each, and writes workloads.tar.gz beside
# this script. Run it against a throw-away control plane with no kubelets, with oc on the PATH.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

node() { # name, labels, spec
  oc create -f - <<YAML
apiVersion: v1
kind: Node
metadata: {name: $1, labels: {kubernetes.io/hostname: $1, $2}}
spec: {$3}
status:
  addresses: [{type: InternalIP, address: 127.0.0.1}]
  capacity: {cpu: "4", memory: 8Gi, pods: "110"}
  allocatable: {cpu: "4", memory: 8Gi, pods: "110"}
  conditions: [{type: Ready, status: "True", reason: KubeletReady}]
YAML
  oc adm taint node "$1" node.kubernetes.io/not-ready-
}

deployment() { # namespace, name, replicas, pod fields, container fields
  oc create -f - <<YAML
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: $1, name: $2}
spec:
  replicas: $3
  selector: {matchLabels: {app: $2}}
  template:
    metadata: {labels: {app: $2}}
    spec: {containers: [{name: app, image: registry.example.com/app:1, ${5:-}}], ${4:-}}
YAML
}

node master-0 'node-role.kubernetes.io/master: ""' 'taints: [{key: node-role.kubernetes.io/master, effect: NoSchedule}]'
node worker-0 'pool: general' ''
node worker-1 'pool: general' ''
node gpu-0 'pool: gpu' 'taints: [{key: dedicated, value: gpu, effect: NoSchedule}]'
oc create namespace shop
oc create namespace guarded

oc create -f - <<'YAML'
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: standard}
provisioner: disk.csi.example.com
volumeBindingMode: WaitForFirstConsumer
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {namespace: shop, name: data}
spec: {storageClassName: fast, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {namespace: shop, name: spare}
spec: {storageClassName: standard, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: policy}
webhooks:
- name: pods.policy.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Fail
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: guarded}}
  clientConfig: {service: {namespace: guarded, name: policy}}
  rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
YAML
sleep 3

deployment shop trainer 1 'nodeSelector: {pool: gpu}'
deployment shop cache 1 'nodeSelector: {disk: ssd}'
deployment shop giant 1 '' 'resources: {requests: {memory: 64Gi}}'
deployment shop cruncher 3 '' 'resources: {requests: {cpu: "3"}}'
deployment shop edge 3 '' 'ports: [{containerPort: 8443, hostPort: 8443}]'
deployment shop quorum 3 'affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: quorum}}}]}}'
deployment shop database 1 'volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]'
deployment shop reporter 1 'serviceAccountName: reports'
deployment guarded api 1
oc create -f - <<'YAML'
apiVersion: batch/v1
kind: Job
metadata: {namespace: shop, name: migrate}
spec:
  backoffLimit: 0
  template:
    spec: {restartPolicy: Never, containers: [{name: migrate, image: registry.example.com/app:1}]}
YAML
sleep 10

# Stand in for the kubelets: the Job's pod fails, and every other placed pod becomes ready.
now=$(date -u +%FT%TZ)
for pod in $(oc get pods -n shop --field-selector 'spec.nodeName!=' -o name); do
  status='{"phase":"Running","conditions":[{"type":"Ready","status":"True"}]}'
  if [[ $pod == pod/migrate-* ]]; then
    status='{"phase":"Failed","containerStatuses":[{"name":"migrate","image":"registry.example.com/app:1","imageID":"","ready":false,"restartCount":0,
      "state":{"terminated":{"exitCode":2,"reason":"Error","message":"relation orders does not exist","startedAt":"'$now'","finishedAt":"'$now'"}}}]}'
  fi
  kubectl patch -n shop "$pod" --subresource status -p "{\"status\":$status}"
done
sleep 8

# With no kubelets the logs cannot be fetched, and oc says so with its exit status.
oc adm inspect --dest-dir "$work/inspect" ns/shop ns/guarded || true
oc adm inspect --dest-dir "$work/inspect" nodes,storageclasses,validatingwebhookconfigurations
rm -f "$work/inspect/event-filter.html"
tar -C "$work" --owner=0 --group=0 -czf "$here/workloads.tar.gz" inspect
