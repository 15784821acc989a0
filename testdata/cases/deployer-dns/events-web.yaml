apiVersion: v1
items:
- apiVersion: v1
  count: 1
  firstTimestamp: 2018-12-05T09:54:10Z
  involvedObject:
    apiVersion: apps.openshift.io/v1
    kind: DeploymentConfig
    name: httpd
    namespace: web
    uid: ec1f5a0e-f86d-11e8-9c1b-fa163e4d7a21
  kind: Event
  lastTimestamp: 2018-12-05T09:54:10Z
  message: Created new replication controller "httpd-4" for version 4
  metadata:
    creationTimestamp: 2018-12-05T09:54:10Z
    name: httpd.156d6a1f0b7c22e4
    namespace: web
  reason: DeploymentCreated
  source:
    component: deploymentconfig-controller
  type: Normal
- apiVersion: v1
  count: 15
  firstTimestamp: 2018-12-05T09:54:10Z
  involvedObject:
    apiVersion: apps.openshift.io/v1
    kind: DeploymentConfig
    name: httpd
    namespace: web
    uid: ec1f5a0e-f86d-11e8-9c1b-fa163e4d7a21
  kind: Event
  lastTimestamp: 2018-12-05T09:56:54Z
  message: 'Error creating deployer pod: Pod "httpd-4-deploy" is invalid: spec.dnsConfig:
    Required value: must provide `dnsConfig` when `dnsPolicy` is None'
  metadata:
    creationTimestamp: 2018-12-05T09:54:10Z
    name: httpd.156d6a1f0e91d5a8
    namespace: web
  reason: FailedCreate
  source:
    component: deployer-controller
  type: Warning
kind: List
metadata:
  resourceVersion: ""
  selfLink: ""
