apiVersion: apps.openshift.io/v1
kind: DeploymentConfig
metadata:
  creationTimestamp: 2018-12-04T08:41:07Z
  generation: 1
  name: datagrid-app
  namespace: grid
  resourceVersion: "3104477"
  uid: 5b1e0c44-f7a1-11e8-9c2e-525400c3d1a2
spec:
  replicas: 1
  selector:
    deploymentconfig: datagrid-app
  strategy:
    resources: {}
    type: Recreate
  template:
    metadata:
      labels:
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
  triggers:
  - type: ConfigChange
status:
  availableReplicas: 1
  conditions:
  - lastTransitionTime: 2018-12-04T08:41:52Z
    lastUpdateTime: 2018-12-04T08:41:52Z
    message: Deployment config has minimum availability.
    status: "True"
    type: Available
  - lastTransitionTime: 2018-12-04T08:41:54Z
    lastUpdateTime: 2018-12-04T08:41:54Z
    message: replication controller "datagrid-app-1" successfully rolled out
    reason: NewReplicationControllerAvailable
    status: "True"
    type: Progressing
  latestVersion: 1
  observedGeneration: 1
  readyReplicas: 1
  replicas: 1
  unavailableReplicas: 0
  updatedReplicas: 1
