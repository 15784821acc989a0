apiVersion: project.openshift.io/v1
kind: Project
metadata:
  annotations:
    openshift.io/display-name: Data grid
    openshift.io/sa.scc.mcs: s0:c14,c9
    openshift.io/sa.scc.uid-range: 1000200000/10000
  creationTimestamp: 2018-12-04T08:39:49Z
  name: grid
  resourceVersion: "3104102"
  uid: 2c90d5e6-f7a1-11e8-9c2e-525400c3d1a2
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
