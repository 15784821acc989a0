apiVersion: v1
kind: Node
metadata:
  annotations:
    node.openshift.io/md5sum: a0e1e6c339698be45a836a7a9dd707b5
    volumes.kubernetes.io/controller-managed-attach-detach: "true"
  creationTimestamp: 2018-11-20T08:21:37Z
  labels:
    beta.kubernetes.io/arch: amd64
    beta.kubernetes.io/os: linux
    kubernetes.io/hostname: node-1.example.com
    node-role.kubernetes.io/compute: "true"
  name: node-1.example.com
  resourceVersion: "2219455"
  selfLink: /api/v1/nodes/node-1.example.com
  uid: 4d0b7e92-ec9d-11e8-9d41-525400a1c300
spec: {}
status:
  addresses:
  - address: 192.0.2.21
    type: InternalIP
  - address: node-1.example.com
    type: Hostname
  allocatable:
    cpu: "8"
    memory: 32677544Ki
    pods: "250"
  capacity:
    cpu: "8"
    memory: 32779944Ki
    pods: "250"
  conditions:
  - lastHeartbeatTime: 2018-12-05T09:59:52Z
    lastTransitionTime: 2018-12-05T09:12:31Z
    message: kubelet is posting ready status
    reason: KubeletReady
    status: "True"
    type: Ready
  nodeInfo:
    architecture: amd64
    containerRuntimeVersion: docker://1.13.1
    kernelVersion: 3.10.0-957.el7.x86_64
    kubeProxyVersion: v1.11.0+d4cacc0
    kubeletVersion: v1.11.0+d4cacc0
    operatingSystem: linux
    osImage: Red Hat Enterprise Linux Server 7.6 (Maipo)
