package gates

import (
	"cmp"

	"github.com/inquest/inquest/analyzers/kubelet"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/bundle/kinds"
	replay "github.com/inquest/inquest/internal/replay/gates"
)

func kubeletInstance(c *bundle.Case, k *kubelet.Kubelet) *instance {
	in := &instance{
		Binary: binaryOf(c, replay.Kubelet, k.Minor), machine: k.Ref, host: k.Host, guessed: k.Guessed, complete: k.Known(),
		central: placeIn(c, k.Central, replay.Kubelet), file: placeIn(c, k.File, replay.Kubelet), running: placeIn(c, k.CommandLine, replay.Kubelet),
	}
	for _, config := range k.GateLayers() {
		in.layers = append(in.layers, placeIn(c, config, replay.Kubelet))
	}
	return in
}

// kubelets lists each machine's kubelet, and then each configuration that no machine is known to use.
func kubelets(c *bundle.Case) []*kubelet.Kubelet {
	type kubeletsKey struct{}
	return bundle.Memo(c, kubeletsKey{}, func() (all []*kubelet.Kubelet) {
		used := map[*kubelet.Config]bool{nil: true}
		for _, k := range kubelet.All(c) {
			all, used[k.Central] = append(all, k), true
		}
		minor := kubelet.Minor(c)
		for _, configs := range [][]*kubelet.Config{kubelet.NodeGroups(c), kubelet.Loose(c), {kubelet.Kubeadm(c, minor)}} {
			for _, config := range configs {
				if !used[config] {
					all = append(all, &kubelet.Kubelet{Minor: minor, Central: config})
				}
			}
		}
		return all
	})
}

// nodeInstances lists the kubelets, and the proxies beside them.
func nodeInstances(c *bundle.Case) (all []*instance) {
	for _, k := range kubelets(c) {
		all = append(all, kubeletInstance(c, k))
		if config := cmp.Or(k.File, k.Central); config != nil && config.Form == kubelet.NodeConfig {
			all = append(all, &instance{
				Binary: binaryOf(c, replay.Proxy, k.Minor), machine: k.Ref, host: k.Host, guessed: k.Guessed, complete: k.File != nil || !k.Guessed,
				central: placeIn(c, k.Central, replay.Proxy), file: placeIn(c, k.File, replay.Proxy), layers: []*place{placeIn(c, config, replay.Proxy)},
			})
		}
	}
	configMap := c.Object(bundle.Ref{Kind: kinds.ConfigMap, Namespace: systemNamespace, Name: "kube-proxy"})
	if pl := placeIn(c, kubelet.InConfigMap(configMap, "config.conf", kubelet.Structured), replay.Proxy); pl != nil {
		all = append(all, &instance{Binary: binaryOf(c, replay.Proxy, kubelet.Minor(c)), central: pl, layers: []*place{pl}, complete: true})
	}
	return all
}
