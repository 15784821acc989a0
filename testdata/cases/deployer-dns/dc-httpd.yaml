apiVersion: apps.openshift.io/v1
kind: DeploymentConfig
metadata:
  creationTimestamp: 2018-12-05T09:12:40Z
  generation: 4
  labels:
    app: httpd
  name: httpd
  namespace: web
  resourceVersion: "3481207"
  uid: ec1f5a0e-f86d-11e8-9c1b-fa163e4d7a21
spec:
  replicas: 1
  selector:
    app: httpd
    deploymentconfig: httpd
  strategy:
    activeDeadlineSeconds: 21600
    resources: {}
    rollingParams:
      timeoutSeconds: 600
    type: Rolling
  template:
    metadata:
      creationTimestamp: null
      labels:
        app: httpd
        deploymentconfig: httpd
    spec:
      containers:
      - image: docker-registry.default.svc:5000/openshift/httpd:2.4
        imagePullPolicy: IfNotPresent
        name: httpd
        ports:
        - containerPort: 8080
          protocol: TCP
        resources: {}
      dnsConfig:
        nameservers:
        - 172.31.248.117
        searches:
        - svc.cluster.local
        - cluster.local
      dnsPolicy: None
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 30
  test: false
  triggers:
  - type: ConfigChange
status:
  availableReplicas: 0
  conditions:
  - lastTransitionTime: 2018-12-05T09:12:40Z
    lastUpdateTime: 2018-12-05T09:12:40Z
    message: Deployment config does not have minimum availability.
    status: "False"
    type: Available
  - lastTransitionTime: 2018-12-05T09:54:10Z
    lastUpdateTime: 2018-12-05T09:54:10Z
    message: created new replication controller "httpd-4"
    reason: NewReplicationControllerCreated
    status: "True"
    type: Progressing
  latestVersion: 4
  observedGeneration: 4
  replicas: 0
  unavailableReplicas: 0
  updatedReplicas: 0
