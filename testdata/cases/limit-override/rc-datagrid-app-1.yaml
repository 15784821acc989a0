apiVersion: v1
kind: ReplicationController
metadata:
  annotations:
    openshift.io/deployment-config.latest-version: "1"
    openshift.io/deployment-config.name: datagrid-app
    openshift.io/deployment.phase: Complete
  creationTimestamp: 2018-12-04T08:41:07Z
  generation: 2
  labels:
    openshift.io/deployment-config.name: datagrid-app
  name: datagrid-app-1
  namespace: grid
  ownerReferences:
  - apiVersion: apps.openshift.io/v1
    blockOwnerDeletion: true
    controller: true
    kind: DeploymentConfig
    name: datagrid-app
    uid: 5b1e0c44-f7a1-11e8-9c2e-525400c3d1a2
  resourceVersion: "3104475"
  uid: 5b2a97d0-f7a1-11e8-9c2e-525400c3d1a2
spec:
  replicas: 1
  selector:
    deployment: datagrid-app-1
    deploymentconfig: datagrid-app
  template:
    metadata:
      annotations:
        openshift.io/deployment-config.latest-version: "1"
        openshift.io/deployment-config.name: datagrid-app
        openshift.io/deployment.name: datagrid-app-1
      labels:
        deployment: datagrid-app-1
        deploymentconfig: datagrid-app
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
            memory: 1Gi
      dnsPolicy: ClusterFirst
      restartPolicy: Always
      terminationGracePeriodSeconds: 60
status:
  availableReplicas: 1
  fullyLabeledReplicas: 1
  observedGeneration: 2
  readyReplicas: 1
  replicas: 1
