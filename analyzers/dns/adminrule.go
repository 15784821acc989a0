package dns

import (
	"net/netip"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/bundle/kinds"
)

type adminPolicy struct {
	Spec struct {
		Priority int         `json:"priority"`
		Subject  adminPeer   `json:"subject"`
		Egress   []adminRule `json:"egress"`
	} `json:"spec"`
}

type adminRule struct {
	Action string      `json:"action"`
	To     []adminPeer `json:"to"`
	Ports  []struct {
		Named  string     `json:"namedPort"`
		Number adminPorts `json:"portNumber"`
		Range  adminPorts `json:"portRange"`
	} `json:"ports"`
}

type adminPorts struct {
	Protocol corev1.Protocol `json:"protocol"`
	Port     int32           `json:"port"`
	Start    int32           `json:"start"`
	End      int32           `json:"end"`
}

type adminPeer struct {
	Namespaces *metav1.LabelSelector `json:"namespaces"`
	Pods       *struct {
		NamespaceSelector metav1.LabelSelector `json:"namespaceSelector"`
		PodSelector       metav1.LabelSelector `json:"podSelector"`
	} `json:"pods"`
	Networks []string `json:"networks"`
}

// match is ordered, so that min is "and" and max is "or".
type match int

const (
	noMatch match = iota
	mayMatch
	sureMatch
)

func matchIf(holds bool) match {
	if holds {
		return sureMatch
	}
	return noMatch
}

func namespaceMatch(c *bundle.Case, selector *metav1.LabelSelector, name string) match {
	known := labels.Set{corev1.LabelMetadataName: name}
	if namespace := bundle.Decode[corev1.Namespace](c.Object(kinds.Namespace.Ref("", name))); namespace != nil {
		return matchIf(selects(selector, labels.Merge(known, namespace.Labels)))
	}
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return mayMatch
	}
	requirements, _ := parsed.Requirements()
	result := sureMatch
	for _, r := range requirements {
		if r.Key() == corev1.LabelMetadataName {
			result = min(result, matchIf(r.Matches(known)))
		} else {
			result = min(result, mayMatch)
		}
	}
	return result
}

func (p adminPeer) covers(c *bundle.Case, namespace string, podLabels labels.Set) match {
	switch {
	case p.Namespaces != nil:
		return namespaceMatch(c, p.Namespaces, namespace)
	case p.Pods != nil:
		return min(namespaceMatch(c, &p.Pods.NamespaceSelector, namespace), matchIf(selects(&p.Pods.PodSelector, podLabels)))
	}
	return noMatch
}

// coversDNS tells whether the rule applies to a lookup's packets.
func (r adminRule) coversDNS(c *bundle.Case) (result match) {
	d, forDNS := clusterDNSOf(c), len(r.Ports) == 0
	for _, p := range r.Ports {
		forDNS = forDNS || p.Named == "dns" || p.Number.Protocol == corev1.ProtocolUDP && p.Number.Port == d.port ||
			p.Range.Protocol == corev1.ProtocolUDP && p.Range.Start <= d.port && d.port <= p.Range.End
	}
	for _, peer := range r.To {
		result = max(result, peer.covers(c, d.namespace, d.labelsOfPods()))
		for _, network := range peer.Networks {
			result = max(result, d.inNetwork(network))
		}
	}
	return min(result, matchIf(forDNS))
}

// inNetwork tells whether the DNS pods' addresses lie in a range; these rules apply inside the cluster too.
func (d *clusterDNS) inNetwork(cidr string) match {
	prefix, err := netip.ParsePrefix(cidr)
	switch {
	case err == nil && len(d.pods) > 0 && addressOf(d.pods[0].Status.PodIP).IsValid():
		return matchIf(prefix.Contains(addressOf(d.pods[0].Status.PodIP)))
	case err == nil && prefix.Bits() == 0:
		return matchIf(prefix.Addr().Is6() == addressOf(d.address).Is6())
	}
	return mayMatch
}
