admissionConfig:
  pluginConfig:
    BuildDefaults:
      configuration:
        apiVersion: v1
        kind: BuildDefaultsConfig
    ClusterResourceOverride:
      configuration:
        apiVersion: v1
        cpuRequestToLimitPercent: 25
        kind: ClusterResourceOverrideConfig
        limitCPUToMemoryPercent: 200
        memoryRequestToLimitPercent: 25
apiVersion: v1
dnsConfig:
  bindAddress: 0.0.0.0:8053
  bindNetwork: tcp4
imageConfig:
  format: registry.redhat.io/openshift3/ose-${component}:${version}
  latest: false
kind: MasterConfig
kubernetesMasterConfig:
  masterIP: 192.0.2.11
  servicesSubnet: 172.30.0.0/16
masterPublicURL: https://master-1.example.com:8443
networkConfig:
  clusterNetworks:
  - cidr: 10.128.0.0/14
    hostSubnetLength: 9
  networkPluginName: redhat/openshift-ovs-subnet
  serviceNetworkCIDR: 172.30.0.0/16
routingConfig:
  subdomain: apps.example.com
