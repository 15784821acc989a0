apiVersion: v1
kind: Pod
metadata:
  annotations:
    openshift.io/deployment-config.latest-version: "1"
    openshift.io/deployment-config.name: datagrid-app
    openshift.io/deployment.name: datagrid-app-1
    openshift.io/scc: restricted
  creationTimestamp: 2018-12-04T08:41:18Z
  generateName: datagrid-app-1-
  labels:
    deployment: datagrid-app-1
    deploymentconfig: datagrid-app
  name: datagrid-app-1-x7k2p
  namespace: grid
  ownerReferences:
  - apiVersion: v1
    blockOwnerDeletion: true
    controller: true
    kind: ReplicationController
    name: datagrid-app-1
    uid: 5b2a97d0-f7a1-11e8-9c2e-525400c3d1a2
  resourceVersion: "3104460"
  uid: 61f3b8aa-f7a1-11e8-9c2e-525400c3d1a2
spec:
  containers:
  - image: registry.example.com/grid/datagrid:7.2
    imagePullPolicy: IfNotPresent
    name: datagrid-app
    ports:
    - containerPort: 11222
      name: hotrod
      protocol: TCP
    resources:
      limits:
        cpu: "2"
        memory: 1Gi
      requests:
        cpu: 500m
        memory: 256Mi
  dnsPolicy: ClusterFirst
  nodeName: node-2.example.com
  restartPolicy: Always
  terminationGracePeriodSeconds: 60
status:
  conditions:
  - lastTransitionTime: 2018-12-04T08:41:52Z
    status: "True"
    type: Ready
  - lastTransitionTime: 2018-12-04T08:41:18Z
    status: "True"
    type: PodScheduled
  containerStatuses:
  - image: registry.example.com/grid/datagrid:7.2
    lastState: {}
    name: datagrid-app
    ready: true
    restartCount: 0
    state:
      running:
        startedAt: 2018-12-04T08:41:24Z
  hostIP: 192.0.2.22
  phase: Running
  podIP: 10.129.2.37
  qosClass: Burstable
  startTime: 2018-12-04T08:41:18Z
