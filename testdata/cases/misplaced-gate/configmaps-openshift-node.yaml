apiVersion: v1
items:
- apiVersion: v1
  data:
    node-config.yaml: |
      apiVersion: v1
      authConfig:
        authenticationCacheSize: 1000
        authenticationCacheTTL: 5m
        authorizationCacheSize: 1000
        authorizationCacheTTL: 5m
      dnsBindAddress: 127.0.0.1:53
      dnsDomain: cluster.local
      dnsIP: 0.0.0.0
      dnsNameservers: null
      dnsRecursiveResolvConf: /etc/origin/node/resolv.conf
      imageConfig:
        format: registry.redhat.io/openshift3/ose-${component}:${version}
        latest: false
      iptablesSyncPeriod: 30s
      kind: NodeConfig
      kubeletArguments:
        bootstrap-kubeconfig:
        - /etc/origin/node/bootstrap.kubeconfig
        cert-dir:
        - /etc/origin/node/certificates
        enable-controller-attach-detach:
        - 'true'
        feature-gates:
        - RotateKubeletClientCertificate=true,RotateKubeletServerCertificate=true
        node-labels:
        - node-role.kubernetes.io/compute=true
        pod-manifest-path:
        - /etc/origin/node/pods
        rotate-certificates:
        - 'true'
      masterKubeConfig: node.kubeconfig
      networkConfig:
        mtu: 1450
        networkPluginName: redhat/openshift-ovs-subnet
      proxyArguments:
        cluster-cidr:
        - 10.128.0.0/14
        feature-gates:
        - CustomPodDNS=false
      servingInfo:
        bindAddress: 0.0.0.0:10250
        clientCA: client-ca.crt
      volumeDirectory: /var/lib/origin/openshift.local.volumes
  kind: ConfigMap
  metadata:
    creationTimestamp: 2018-11-20T08:14:00Z
    name: node-config-compute
    namespace: openshift-node
    resourceVersion: "2214870"
    selfLink: /api/v1/namespaces/openshift-node/configmaps/node-config-compute
    uid: 3f6c1a50-ec9c-11e8-9d41-525400a1c300
- apiVersion: v1
  data:
    node-config.yaml: |
      apiVersion: v1
      authConfig:
        authenticationCacheSize: 1000
        authenticationCacheTTL: 5m
        authorizationCacheSize: 1000
        authorizationCacheTTL: 5m
      dnsBindAddress: 127.0.0.1:53
      dnsDomain: cluster.local
      dnsIP: 0.0.0.0
      dnsNameservers: null
      dnsRecursiveResolvConf: /etc/origin/node/resolv.conf
      imageConfig:
        format: registry.redhat.io/openshift3/ose-${component}:${version}
        latest: false
      iptablesSyncPeriod: 30s
      kind: NodeConfig
      kubeletArguments:
        bootstrap-kubeconfig:
        - /etc/origin/node/bootstrap.kubeconfig
        cert-dir:
        - /etc/origin/node/certificates
        enable-controller-attach-detach:
        - 'true'
        feature-gates:
        - RotateKubeletClientCertificate=true,RotateKubeletServerCertificate=true
        node-labels:
        - node-role.kubernetes.io/master=true
        pod-manifest-path:
        - /etc/origin/node/pods
        rotate-certificates:
        - 'true'
      masterKubeConfig: node.kubeconfig
      networkConfig:
        mtu: 1450
        networkPluginName: redhat/openshift-ovs-subnet
      proxyArguments:
        cluster-cidr:
        - 10.128.0.0/14
      servingInfo:
        bindAddress: 0.0.0.0:10250
        clientCA: client-ca.crt
      volumeDirectory: /var/lib/origin/openshift.local.volumes
  kind: ConfigMap
  metadata:
    creationTimestamp: 2018-11-20T08:14:01Z
    name: node-config-master
    namespace: openshift-node
    resourceVersion: "912"
    selfLink: /api/v1/namespaces/openshift-node/configmaps/node-config-master
    uid: 3f6c1a51-ec9c-11e8-9d41-525400a1c301
kind: List
metadata:
  resourceVersion: ""
  selfLink: ""
