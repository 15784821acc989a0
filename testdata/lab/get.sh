#!/usr/bin/env bash
# Stages get-objects.yaml, then saves what the real oc says of it, and the bundle
# that oc adm inspect collects, in get.txtar.gz and get.tar.gz.
# It needs a throw-away control plane with no kubelet and no node lifecycle controller.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
cd "$(mktemp -d)"
trap 'rm -rf "$PWD"' EXIT

status() { oc patch -n shop "$1" --subresource=status --type=merge -p "{\"status\":$2}" >/dev/null; }
ago() { date -u -d "-$1" +%FT%TZ; }

oc create namespace shop
oc create namespace other
oc create -f "$here/get-definitions.yaml"
oc wait --for=condition=Established crd/widgets.lab.example crd/gadgets.lab.example
until oc get serviceaccount default -n other; do sleep 1; done
sed "s/REQUEST/$(openssl req -new -newkey rsa:2048 -nodes -keyout /dev/null -subj /CN=lab 2>/dev/null | base64 -w0)/; s/EARLIER/$(ago '3 hours')/; s/LATER/$(ago '20 minutes')/; s/MICRO/$(ago '50 minutes' | sed s/Z/.000000Z/)/" \
  "$here/get-objects.yaml" | oc create -f -

node() {
  status "node/$1" '{"conditions":[{"type":"Ready","status":"'"$2"'"}],"addresses":[{"type":"InternalIP","address":"127.0.0.1"}],
    "nodeInfo":{"kubeletVersion":"v1.34.0","osImage":"Lab OS 1","kernelVersion":"6.1.0","containerRuntimeVersion":"cri-o://1.34.0"}}'
}
node m1 True
node w1 True
node w2 Unknown

running='"state":{"running":{}},"ready":true,"started":true'
crashed='"restartCount":3,"lastState":{"terminated":{"exitCode":1,"finishedAt":"'$(ago '25 minutes')'"}}'
waiting() { echo '"state":{"waiting":{"reason":"'"$1"'"}}'; }
ended() { echo '"state":{"terminated":{'"$1"'}}'; }
completed=$(ended '"exitCode":0,"reason":"Completed"')
ready='"conditions":[{"type":"Initialized","status":"True"},{"type":"Ready","status":"True"},{"type":"lab.example/one","status":"True"}]'

# pod NAME PHASE SPEC STATUS CONTAINER...: a container is a name, which starts with i for an init container, and its status.
pod() {
  local name=$1 phase=$2 spec=$3 rest=$4 specs=() inits=() statuses=() init_statuses=() container id
  for container in "${@:5}"; do
    id=${container%% *}
    case $id in
      isidecar) inits+=('{"name":"'$id'","image":"example.test/side:1","restartPolicy":"Always"}') ;;
      i*) inits+=('{"name":"'$id'","image":"example.test/init:1"}') ;;
      *) specs+=('{"name":"'$id'","image":"example.test/app:1"}') ;;
    esac
    if [[ $id == i* ]]; then init_statuses+=('{"name":"'$id'",'"${container#* }}"); else statuses+=('{"name":"'$id'",'"${container#* }}"); fi
  done
  local IFS=,
  oc create -n shop -f - <<<'{"apiVersion":"v1","kind":"Pod","metadata":{"name":"'$name'","labels":{"phase":"'$phase'"}},
    "spec":{'"$spec"'"nodeName":"w1","automountServiceAccountToken":false,"initContainers":['"${inits[*]}"'],"containers":['"${specs[*]}"']}}'
  status "pod/$name" '{'"${rest:+$rest,}"'"phase":"'$phase'","initContainerStatuses":['"${init_statuses[*]}"'],"containerStatuses":['"${statuses[*]}"']}'
}
never='"restartPolicy":"Never",'
pod running Running '' "$ready"',"podIP":"10.128.0.5"' "a $running"
pod restarted Running '' "$ready" "a $running,$crashed" "b $running,\"restartCount\":2"
pod crashing Running '' '' "a $running" "b $(waiting CrashLoopBackOff),$crashed"
pod two-faults Pending '' '' "a $(waiting ImagePullBackOff)" "b $(waiting ContainerCreating)"
pod oom Running '' '' "a $(ended '"exitCode":137,"reason":"OOMKilled"')"
pod signalled Failed "$never" '' "a $(ended '"exitCode":137,"signal":9')"
pod exited Failed "$never" '' "a $(ended '"exitCode":4')"
pod done Succeeded "$never" '' "a $completed"
pod done-and-failed Failed "$never" '' "a $completed" "b $(ended '"exitCode":1,"reason":"Error"')"
pod half-done Running "$never" '' "a $completed" "b $running"
pod half-done-ready Running "$never" "$ready" "a $completed" "b $running"
pod evicted Failed '' '"reason":"Evicted"' 'a "ready":false'
pod init-second Pending '' '' "i1 $completed" 'i2 "state":{"running":{}}' "a $(waiting PodInitializing)"
pod init-crashing Pending '' '' "i1 $(waiting CrashLoopBackOff),$crashed" "a $(waiting PodInitializing)"
pod init-error Pending '' '' "i1 $(ended '"exitCode":2,"reason":"Error"')" "a $(waiting PodInitializing)"
pod init-exited Pending '' '' "i1 $(ended '"exitCode":2')" "a $(waiting PodInitializing)"
pod init-over Running '' "$ready" "i1 $completed,$crashed" "a $running"
pod sidecar Running '' "$ready" "isidecar $running,$crashed" "a $running"
pod gates Running '"readinessGates":[{"conditionType":"lab.example/one"},{"conditionType":"lab.example/two"}],' "$ready" "a $running"
pod terminating Running '' "$ready" "a $running"
pod lost Running '' '"reason":"NodeLost"' "a $running"
oc delete pod -n shop terminating lost --wait=false

status service/balanced '{"loadBalancer":{"ingress":[{"ip":"192.0.2.9"},{"hostname":"lb.example.test"}]}}'
status ingress/shop '{"loadBalancer":{"ingress":[{"ip":"192.0.2.9"}]}}'
status widget/full '{"conditions":[{"type":"Ready","status":"False","message":"first line\nsecond line"}]}'
oc adm certificate approve approved
sleep 20 # for the controllers to settle

cluster=(nodes pv storageclasses priorityclasses runtimeclasses csr crd csidrivers ingressclasses validatingwebhookconfigurations gadgets)
namespaced=(pods deployments replicasets statefulsets daemonsets replicationcontrollers controllerrevisions jobs cronjobs hpa pdb
  services endpoints endpointslices ingresses networkpolicies configmaps serviceaccounts pvc limitranges resourcequotas
  roles rolebindings leases widgets)

# An answer is a file that is named for its arguments, which have no spaces.
answer() { echo "-- $* --"; oc "$@" | sed -e '$a\'; }
forms() {
  answer get "$@"
  answer get "$@" -o wide
  answer get "$@" -o json
  answer get "$@" -o 'jsonpath={range.items[*]}{.kind}/{.metadata.name}:{.metadata.labels}{.spec.selector}{"\n"}{end}'
}
{
  echo "The answers of oc $(oc version --client | awk 'NR==1{print $3}') and Kubernetes $(oc version | awk '/^Kubernetes/{print $3}'), as saved by get.sh."
  for kind in "${cluster[@]}"; do forms "$kind"; done
  for kind in "${namespaced[@]}"; do forms "$kind" -n shop; done
  answer get secrets -n shop
  answer get events -n other
  answer get events -n other -o wide
  answer events -n other
  answer events -n other --for pod/gone --types Warning
  answer get ns shop other --show-labels
  answer get all -n other
  answer get deploy,svc -n shop --no-headers
  answer get deploy/web svc/web -n shop -o name
  answer get pods -A -l 'phase,phase!=Running' -L phase
  answer get pods -n shop --field-selector status.phase!=Running,spec.nodeName=w1
  answer get pv --sort-by .spec.capacity.storage
  answer get pods -n shop -l phase -o 'custom-columns=NAME:.metadata.name,IP:status.podIP,READY:.status.containerStatuses[*].ready'
  answer get nodes -o 'go-template={{range.items}}{{.metadata.name}}:{{.metadata|len}}:{{.spec.unschedulable}},{{end}}'
  answer get pod sidecar -n shop -o json
  answer get pod sidecar -n shop -o json --show-managed-fields
  answer get pod crashing -n shop -o yaml
  answer get pod crashing -n shop -o 'jsonpath={.status.containerStatuses[?(@.ready==false)].restartCount}'
  answer get cm -n shop -o yaml
  answer get pods -n shop -l absent -o json
  answer get pods -n shop -l absent -o yaml
} >answers.txtar

list() { local IFS=,; echo "$*"; }
# Logs need a kubelet, so inspect reports errors.
oc adm inspect --dest-dir inspect -n shop "$(list "${namespaced[@]}")" ||:
oc adm inspect --dest-dir inspect "$(list "${cluster[@]}")" ||:
oc adm inspect --dest-dir inspect ns/shop ns/other ||:
gzip -9n <answers.txtar >"$here/get.txtar.gz"
tar -c --sort=name --owner=0 --group=0 --numeric-owner --exclude='*.html' --exclude='*.log' --exclude='aggregated-discovery*' inspect | gzip -9n >"$here/get.tar.gz"
