apiVersion: v1
kind: Pod
metadata:
  annotations:
    openshift.io/scc: restricted
  creationTimestamp: 2018-12-05T09:31:04Z
  name: dns-example
  namespace: sandbox
  resourceVersion: "2216702"
  selfLink: /api/v1/namespaces/sandbox/pods/dns-example
  uid: 7be2c0d4-f870-11e8-9d41-525400a1c300
spec:
  containers:
  - image: registry.example.com/sandbox/httpd:2.4
    name: httpd
    resources: {}
  dnsConfig:
    nameservers:
    - 1.2.3.4
    options:
    - name: ndots
      value: "2"
    - name: edns0
    searches:
    - ns1.svc.cluster.local
    - my.dns.search.suffix
  dnsPolicy: None
  nodeName: node-1.example.com
  restartPolicy: Always
status:
  conditions:
  - lastProbeTime: null
    lastTransitionTime: 2018-12-05T09:31:09Z
    status: "True"
    type: Ready
  containerStatuses:
  - image: registry.example.com/sandbox/httpd:2.4
    name: httpd
    ready: true
    restartCount: 0
    state:
      running:
        startedAt: 2018-12-05T09:31:08Z
  hostIP: 192.0.2.21
  phase: Running
  podIP: 10.129.0.47
  qosClass: BestEffort
  startTime: 2018-12-05T09:31:04Z
