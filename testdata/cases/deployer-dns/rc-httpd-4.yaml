apiVersion: v1
kind: ReplicationController
metadata:
  annotations:
    kubectl.kubernetes.io/desired-replicas: "1"
    openshift.io/deployment-config.latest-version: "4"
    openshift.io/deployment-config.name: httpd
    openshift.io/deployment.phase: New
    openshift.io/deployment.replicas: "0"
    openshift.io/deployment.status-reason: manual change
  creationTimestamp: 2018-12-05T09:54:10Z
  generation: 1
  labels:
    app: httpd
    openshift.io/deployment-config.name: httpd
  name: httpd-4
  namespace: web
  ownerReferences:
  - apiVersion: apps.openshift.io/v1
    blockOwnerDeletion: true
    controller: true
    kind: DeploymentConfig
    name: httpd
    uid: ec1f5a0e-f86d-11e8-9c1b-fa163e4d7a21
  resourceVersion: "3481205"
  uid: b83c41d2-f873-11e8-9c1b-fa163e4d7a21
spec:
  replicas: 0
  selector:
    app: httpd
    deploymentconfig: httpd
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
status:
  observedGeneration: 1
  replicas: 0
