package bundle

import (
	"path"

	"github.com/inquest/inquest/bundle/kinds"
)

// Config is a configuration file, from a host or sent on its own.
type Config struct {
	*Object
	Host *Host // nil for a loose file
}

// configPaths are where hosts keep each kind of configuration; the first that exists counts.
var configPaths = map[kinds.Kind][]string{
	kinds.MasterConfig:         {"/etc/origin/master/master-config.yaml"},
	kinds.NodeConfig:           {"/etc/origin/node/node-config.yaml", "/etc/origin/node/bootstrap-node-config.yaml"},
	kinds.KubeletConfiguration: {"/var/lib/kubelet/config.yaml", "/etc/kubernetes/kubelet.conf"},
}

// Configs lists the files of kind MasterConfig, NodeConfig, KubeletConfiguration
// or OverrideConfig: those of the hosts, then loose ones.
func (c *Case) Configs(kind kinds.Kind) []Config {
	type configsKey kinds.Kind
	return Memo(c, configsKey(kind), func() (configs []Config) {
		for _, host := range c.Hosts() {
			if o := host.ConfigOf(kind); o != nil {
				configs = append(configs, Config{o, host})
			}
		}
		for _, in := range c.inputs {
			for _, o := range in.objects(in.Configs) {
				if o.Kind == kind && o.JSON() != "" {
					configs = append(configs, Config{Object: o})
				}
			}
		}
		return configs
	})
}

// ConfigOf gives the host's MasterConfig, NodeConfig or KubeletConfiguration, or nil.
func (h *Host) ConfigOf(kind kinds.Kind) *Object {
	for _, name := range configPaths[kind] {
		// kubeadm keeps a kubeconfig where OpenShift keeps the kubelet's configuration.
		if o := h.Config(name); o != nil && (o.Get("kind").Str == kind.Name || !o.Get("kind").Exists()) {
			return o
		}
	}
	return nil
}

// Where names the host that the file is on, or else the file, for a finding's objects.
func (c Config) Where() Ref {
	if c.Host != nil {
		return c.Host.Ref()
	}
	return Ref{Kind: kinds.Kind{Name: "File"}, Name: path.Base(c.File.Path)}
}
