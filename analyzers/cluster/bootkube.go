package cluster

import (
	"slices"
	"strings"

	"github.com/inquest/inquest/analyzers/check"
	"github.com/inquest/inquest/analyzers/nodes"
	"github.com/inquest/inquest/bundle"
	"github.com/inquest/inquest/bundle/layout"
)

var (
	etcdWaits  = []string{"etcdctl failed", "unhealthy cluster", "Waiting for etcd cluster"}
	apiWaits   = []string{"Still waiting for the Kubernetes API", ":6443: connect: connection refused"}
	nodeWaits  = []string{"Pod Status:", "waiting on condition EtcdRunningInCluster", "Waiting for CEO to finish", "error while checking pod status"}
	nameWaits  = []string{"Unable to resolve API", "no such host", "server misbehaving"}
	unitExits  = []string{"Main process exited", "Failed with result"}
	fatalWords = []string{"Error:", "error:", "level=fatal", `"level":"fatal"`, "panic:", "command failed", " F0", " F1"}
)

// stuckInBootkube explains the step that bootkube's journal last shows, and gives a few words for it, or "".
func stuckInBootkube(c *bundle.Case, f *check.Finding, bootkube []bundle.Line) string {
	line, found := lastWith(bootkube, slices.Concat(etcdWaits, apiWaits, nodeWaits, nameWaits, unitExits)...)
	is := func(phrases []string) bool { _, has := lastWith([]bundle.Line{line}, phrases...); return has }
	if found && is(unitExits) {
		// systemd only says that the script ended; its own last error says why.
		if cause, said := lastWith(bootkube, slices.Concat(fatalWords, nameWaits, nodeWaits)...); said {
			line = cause
		}
	}
	switch {
	case !found:
		return ""
	case is(nameWaits):
		explainLine(f, "The bootstrap machine cannot look up a name that the install needs.", line, "Create the DNS records for api and api-int under the cluster's domain.")
		return "on a name that does not resolve"
	case is(etcdWaits):
		explainOperand(c, f, "etcd", line)
		return "waiting for etcd"
	case is(apiWaits):
		explainOperand(c, f, "kube-apiserver", line)
		return "waiting for its temporary API server"
	case is(nodeWaits):
		explainControlPlane(c, f, line)
		return "waiting for the control plane machines"
	}
	explainLine(f, "bootkube fails, and systemd starts it again.", line, followBootkube)
	return "where bootkube keeps failing"
}

// explainOperand looks for why a container on the bootstrap machine is not up: in its own log, or else in the kubelet's.
func explainOperand(c *bundle.Case, f *check.Finding, container string, waiting bundle.Line) {
	lead := "bootkube waits for " + container + ", which does not come up."
	fix := "On the bootstrap machine, read that container's log:" + check.Verbatim("crictl ps -a --name "+container)
	for _, log := range c.Logs(bundle.Scope{Kind: bundle.ContainerLogs, Container: container + "|" + container + "-member"}) {
		if fatal, died := lastWith(log.Tail(5), fatalWords...); died && log.File.Bundle == waiting.File.Bundle {
			f.Evidence = []bundle.Source{waiting.Source()}
			explainLine(f, lead, fatal, fix)
			return
		}
	}
	for _, log := range c.Logs(bundle.Scope{Kind: bundle.Journals, Unit: "kubelet"}) {
		if pull, failed := lastWith(log.Tail(tailRead), "ErrImagePull"); failed && log.Node == waiting.Log.Node {
			f.Evidence = []bundle.Source{waiting.Source()}
			explainLine(f, lead+" The kubelet cannot pull an image.", pull, fix)
			return
		}
	}
	f.Confidence, f.Evidence = check.Likely, []bundle.Source{waiting.Source()}
	f.Cause, f.Fix = lead+" The log says "+check.QuoteLine(waiting)+".", fix
}

func explainControlPlane(c *bundle.Case, f *check.Finding, waiting bundle.Line) {
	f.Evidence = []bundle.Source{waiting.Source()}
	f.Cause = "The temporary control plane is up, and waits for the real one. The log says " + check.QuoteLine(waiting) + "."
	var machines []bundle.Ref
	for _, log := range c.Logs(bundle.Scope{Kind: bundle.Journals, Unit: "kubelet"}) {
		if log.File.Bundle.Kind == layout.Bootstrap.Kind && !strings.Contains(log.Node, "bootstrap") {
			for _, line := range log.Tail(1) {
				machines = append(machines, line.Machine())
			}
		}
	}
	for _, node := range c.Nodes() {
		machines = append(machines, node.Ref)
	}
	if len(machines) == 0 {
		f.Confidence = check.Likely
		f.Cause += " The bundle has no node, and no log from a control plane machine, so they have probably not booted or not fetched their Ignition config."
		f.Fix = "Read the consoles of the control plane machines. Check that api-int resolves for them, and that its load balancer passes ports 22623 and 6443 to the bootstrap machine."
		return
	}
	f.Fix = "Read the kubelet's journal on each control plane machine, and check that it reaches api-int on port 6443."
	f.Because = slices.Concat(nodes.Unregistered.OfEach(machines), check.Down.OfEach(machines))
}
