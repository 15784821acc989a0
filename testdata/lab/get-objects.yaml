# What get.sh stages. It fills in the words in capitals.
apiVersion: v1
kind: Node
metadata: {name: m1, labels: {node-role.kubernetes.io/master: "", node-role.kubernetes.io/control-plane: ""}}
---
apiVersion: v1
kind: Node
metadata: {name: w1, labels: {node-role.kubernetes.io/worker: ""}}
---
apiVersion: v1
kind: Node
metadata: {name: w2}
spec: {unschedulable: true}
---
apiVersion: v1
kind: Node
metadata: {name: w3}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}, matchExpressions: [{key: tier, operator: NotIn, values: [b, a]}]}
  template: {metadata: {labels: {app: web}}, spec: {automountServiceAccountToken: false, containers: [{name: app, image: example.test/app:1}, {name: proxy, image: example.test/proxy:2}]}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: idle, namespace: other}
spec:
  replicas: 0
  selector: {matchLabels: {app: idle}}
  template: {metadata: {labels: {app: idle}}, spec: {automountServiceAccountToken: false, containers: [{name: app, image: example.test/app:1}, {name: proxy, image: example.test/proxy:2}]}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db, namespace: shop}
spec:
  selector: {matchLabels: {app: db}}
  template: {metadata: {labels: {app: db}}, spec: {automountServiceAccountToken: false, containers: [{name: app, image: example.test/app:1}, {name: proxy, image: example.test/proxy:2}]}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent, namespace: shop}
spec:
  selector: {matchLabels: {app: agent}}
  template: {metadata: {labels: {app: agent}}, spec: {nodeSelector: {disk: ssd}, automountServiceAccountToken: false, containers: [{name: app, image: example.test/app:1}, {name: proxy, image: example.test/proxy:2}]}}
---
apiVersion: v1
kind: ReplicationController
metadata: {name: old, namespace: shop}
spec:
  template: {metadata: {labels: {app: old}}, spec: {automountServiceAccountToken: false, containers: [{name: app, image: example.test/app:1}, {name: proxy, image: example.test/proxy:2}]}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: once, namespace: shop}
spec:
  template: {metadata: {labels: {app: once}}, spec: {restartPolicy: Never, automountServiceAccountToken: false, containers: [{name: app, image: example.test/app:1}, {name: proxy, image: example.test/proxy:2}]}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: paused, namespace: shop}
spec:
  suspend: true
  parallelism: 3
  template: {metadata: {labels: {app: paused}}, spec: {restartPolicy: Never, automountServiceAccountToken: false, containers: [{name: app, image: example.test/app:1}, {name: proxy, image: example.test/proxy:2}]}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: yearly, namespace: shop}
spec:
  schedule: 0 0 29 2 *
  timeZone: Etc/UTC
  jobTemplate: {spec: {template: {metadata: {labels: {app: yearly}}, spec: {restartPolicy: Never, automountServiceAccountToken: false, containers: [{name: app, image: example.test/app:1}, {name: proxy, image: example.test/proxy:2}]}}}}
---
apiVersion: v1
kind: Pod
metadata: {name: gated, namespace: shop}
spec: {schedulingGates: [{name: lab.example/wait}], containers: [{name: a, image: example.test/app:1}]}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: shop}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 2
  maxReplicas: 5
  metrics:
  - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}
  - {type: Resource, resource: {name: memory, target: {type: AverageValue, averageValue: 1Gi}}}
  - {type: Pods, pods: {metric: {name: requests}, target: {type: AverageValue, averageValue: "10"}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web, namespace: shop}
spec: {minAvailable: 50%, selector: {matchLabels: {app: web}}}
---
apiVersion: v1
kind: Service
metadata: {name: web, namespace: shop}
spec: {selector: {app: web}, ports: [{name: http, port: 80}, {name: dns, port: 53, protocol: UDP}]}
---
apiVersion: v1
kind: Service
metadata: {name: headless, namespace: shop}
spec: {clusterIP: None}
---
apiVersion: v1
kind: Service
metadata: {name: exposed, namespace: shop}
spec: {type: NodePort, externalIPs: [192.0.2.1], ports: [{port: 80}]}
---
apiVersion: v1
kind: Service
metadata: {name: balanced, namespace: shop}
spec: {type: LoadBalancer, ports: [{port: 443}]}
---
apiVersion: v1
kind: Service
metadata: {name: waiting, namespace: shop}
spec: {type: LoadBalancer, ports: [{port: 443}]}
---
apiVersion: v1
kind: Service
metadata: {name: alias, namespace: other}
spec: {type: ExternalName, externalName: db.example.test}
---
apiVersion: v1
kind: Endpoints
metadata: {name: exposed, namespace: shop}
subsets: [{addresses: [{ip: 10.128.0.1}, {ip: 10.128.0.2}], ports: [{name: a, port: 80}, {name: b, port: 81}]}]
---
apiVersion: v1
kind: Endpoints
metadata: {name: balanced, namespace: shop}
subsets: [{notReadyAddresses: [{ip: 10.128.0.3}], ports: [{port: 80}]}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: shop, namespace: shop}
spec: {ingressClassName: lab, tls: [{hosts: [a.example.test]}], rules: [{host: a.example.test}, {host: b.example.test}]}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: any, namespace: shop}
spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: lab}
spec: {controller: lab.example/ingress, parameters: {apiGroup: lab.example, kind: Gadget, name: plain}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: deny, namespace: shop}
spec: {podSelector: {}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: web, namespace: shop}
spec: {podSelector: {matchLabels: {app: web}}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, namespace: shop}
data:
  page: "<b>caf\u00e9</b> & more\nsecond line\n"
  long: a line that is long enough to be folded, a line that is long enough to be folded, a line that is long enough to be folded, twice
  number: "010"
binaryData: {blob: AAEC}
---
apiVersion: v1
kind: Secret
metadata: {name: greeting, namespace: shop}
stringData: {word: hello}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fast, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}
provisioner: lab.example/disk
allowVolumeExpansion: true
volumeBindingMode: WaitForFirstConsumer
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: disk.lab.example}
spec: {attachRequired: false}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: big}
spec: {capacity: {storage: 1Ti}, accessModes: [ReadWriteMany, ReadWriteOnce], storageClassName: manual, nfs: {server: nfs.example.test, path: /big}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: small}
spec: {capacity: {storage: 500Mi}, accessModes: [ReadOnlyMany], nfs: {server: nfs.example.test, path: /small}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: bound, namespace: shop}
spec: {accessModes: [ReadWriteOnce], storageClassName: manual, resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: pending, namespace: shop}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: LimitRange
metadata: {name: claims, namespace: shop}
spec: {limits: [{type: PersistentVolumeClaim, max: {storage: 2Ti}}]}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: finite, namespace: shop}
spec: {scopes: [Terminating], hard: {pods: "9", requests.cpu: "2", limits.memory: 1Gi}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reader, namespace: shop}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: readers, namespace: shop}
roleRef: {kind: Role, name: reader}
subjects: [{kind: User, name: one}, {kind: User, name: two}, {kind: Group, name: staff}, {kind: ServiceAccount, name: default, namespace: shop}]
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {name: leader, namespace: shop}
spec: {holderIdentity: web-1}
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: sandbox}
handler: kata
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: empty}
---
apiVersion: certificates.k8s.io/v1
kind: CertificateSigningRequest
metadata: {name: approved}
spec: {request: REQUEST, signerName: lab.example/signer, usages: [client auth], expirationSeconds: 86400}
---
apiVersion: certificates.k8s.io/v1
kind: CertificateSigningRequest
metadata: {name: pending}
spec: {request: REQUEST, signerName: lab.example/signer, usages: [client auth]}
---
apiVersion: lab.example/v1
kind: Widget
metadata: {name: full, namespace: shop, labels: {lab.example/zone: north}}
spec: {size: 12000000, round: false, colours: [red, green]}
---
apiVersion: lab.example/v1
kind: Widget
metadata: {name: bare, namespace: shop}
---
apiVersion: lab.example/v1
kind: Gadget
metadata: {name: plain}
---
apiVersion: v1
kind: Event
metadata: {name: gone.1, namespace: other}
involvedObject: {apiVersion: v1, kind: Pod, namespace: other, name: gone, fieldPath: "spec.containers{a}"}
type: Warning
reason: BackOff
message: Back-off restarting failed container
source: {component: kubelet, host: w1}
count: 7
firstTimestamp: EARLIER
lastTimestamp: LATER
---
apiVersion: events.k8s.io/v1
kind: Event
metadata: {name: gone.2, namespace: other}
regarding: {apiVersion: v1, kind: Pod, namespace: other, name: gone}
type: Normal
reason: Scheduled
action: Binding
note: Assigned to w1
reportingController: lab.example/scheduler
reportingInstance: one
eventTime: MICRO
