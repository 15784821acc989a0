package bundle_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/inquest/inquest/bundle"
	. "github.com/inquest/inquest/bundle/bundletest"
)

func file(name, data string) File { return File{Name: name, Data: []byte(data)} }

const (
	podJSON     = `{"metadata":{"name":"p","namespace":"n","uid":"u","creationTimestamp":"2025-03-01T10:00:00Z","deletionTimestamp":"2030-01-01T00:00:00Z"}}`
	podListJSON = "{\n\"kind\": \"PodList\", \"apiVersion\": \"v1\", \"items\": [" + podJSON + "]\n}\n"
	podYAML     = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: p\n  namespace: \"n\"\n"
	dumpedLogs  = "==== START logs for container a of pod n/p ====\nfine\n==== END logs for container a of pod n/p ====\n" +
		"==== START logs for container b of pod n/p ====\nfatal: x\n==== END logs for container b of pod n/p ====\n"
)

func insights() Files {
	return Files{
		file("config/id", "0b9c6a52-1111-4222-8333-444455556666"),
		file("config/pod/n/p.json", podJSON),
		file("config/pod/n/logs/p/c_previous.log", "fatal: x\n"),
		file("config/namespaces_with_overlapping_uids.json", `[["a"]]`),
	}
}

func TestCollectors(t *testing.T) {
	for _, test := range []struct {
		name  string
		files Files
		want  string // bundles; objects; logs with a hit
	}{
		{"insights", insights(), "[insights 10:00]; [Pod n/p]; [n/p/c:1 previous]"},
		{"cluster-info folder", Files{
			file("nodes.json", `{"kind":"NodeList","apiVersion":"v1","items":[]}`), file("n/replication-controllers.json", `{"items":[]}`),
			file("n/pods.json", podListJSON), file("n/p/logs.txt", dumpedLogs),
		}, "[cluster-info 10:00]; [Pod n/p]; [n/p/b:5]"},
		{"cluster-info stream", Files{file("dump", podListJSON+dumpedLogs)}, "[files 10:00]; [Pod n/p]; [n/p/b:8]"},
		{"troubleshoot with bare arrays", Files{
			file("version.yaml", "apiVersion: troubleshoot.sh/v1beta2\nkind: SupportBundle\n"), file("cluster-resources/pods/n.json", "["+podJSON+"]"),
			file("cluster-resources/pods-errors.json", `["forbidden"]`), file("app/p/c.log", "fatal: x\n"),
			{Name: "cluster-resources/pods/logs/n/p/c.log", Link: "../../../../../app/p/c.log"},
		}, "[troubleshoot 10:00]; [Pod n/p]; [n/p/c:1]"},
		{"gather-extra", Files{
			file("oc_cmds/pods", "NAME\n"), file("clusteroperators.json", ""), {Name: "pods.json.gz", Data: Gzip(t, []byte(podListJSON))},
			{Name: "pods/n_p_c_previous.log.gz", Data: Gzip(t, []byte("fatal: x\n"))},
		}, "[gather-extra 10:00]; [Pod n/p]; [n/p/c:1 previous]"},
		{"log-bundle", Files{
			file("bootstrap/journals/bootkube.log", "Mar 01 10:00:00 b bootkube.sh[1]: fatal: x\n"),
			file("control-plane/192.0.2.1/containers/etcd-0abc.log", "2025-03-01T10:00:00Z fatal: x\n"),
			file("rendered-assets/openshift/manifests/pod.yaml", podYAML),
		}, "[log-bundle 10:00]; []; [//etcd:1 bootkube:1]"},
		{"product image", Files{
			file("version", "product\n"), file("inspect/timestamp", "2025-03-01 11:00:00 +0000 UTC\n"), file("inspect/namespaces/n/core/pods/p.yaml", podYAML),
			file("helm/releases/r/manifest.yaml", strings.ReplaceAll(podYAML, ": p", ": from-a-chart")),
			file("app/default.yaml", strings.ReplaceAll(podYAML, ": p", ": never-applied")),
			file("app/live.yaml", strings.ReplaceAll(podYAML, ": p", ": live")+"  uid: u\n"),
		}, "[must-gather 11:00]; [Pod n/live Pod n/p]; []"},
		{"an older Insights archive adds nothing", Files{
			file("gather.logs", ""), file("timestamp", "2025-03-01 11:00:00 +0000 UTC\n"),
			{Name: "insights-data/insights-2025.tar.gz", Data: Gzip(t, insights().Tar(t))},
		}, "[must-gather 11:00]; []; []"},
		{"sos collect", Files{
			file("sos_logs/sos.log", ""),
			{Name: "sosreport-a.tar.gz", Data: Gzip(t, sosreport(t).Under("sosreport-a/").Tar(t))},
			{Name: "sosreport-b.tar.gz", Data: Gzip(t, sosreport(t).Replace("w1\n", "w2\n").Under("sosreport-b/").Tar(t))},
		}, "[sosreport 12:05 sosreport 12:05]; [DeploymentConfig default/router]; [:1 :1]"},
		{"tailed journal", Files{
			file("sos_commands/date/date_--utc", "Sat Mar  1 12:05:00 UTC 2025\n"),
			file("sos_strings/crio/journalctl_--no-pager_--unit_crio.tailed", "of a line\nMar 01 07:00:00 w1 crio[1]: fatal: x\n"),
			{Name: "sos_commands/crio/journalctl_--no-pager_--unit_crio", Link: "../../sos_strings/crio/journalctl_--no-pager_--unit_crio.tailed"},
		}, "[sosreport 12:05]; []; [crio:2]"},
	} {
		t.Run(test.name, func(t *testing.T) {
			c := open(t, Save(t, "upload", test.files.Under("case 1/upload/").Tar(t)))
			var bundles, logs []string
			for _, b := range c.Bundles {
				bundles = append(bundles, b.Kind+" "+b.CollectedAt.Format("15:04"))
			}
			for hit := range c.EachHit(fatal) {
				whose := hit.Log.Unit
				if hit.Log.Kind == bundle.ContainerLogs {
					whose = hit.Log.Namespace + "/" + hit.Log.Pod + "/" + hit.Log.Container
				}
				logs = append(logs, fmt.Sprint(whose, ":", hit.Number, map[bool]string{true: " previous"}[hit.Log.Previous]))
			}
			slices.Sort(logs)
			equal(t, "case", fmt.Sprintf("%v; %v; %v", bundles, names(c), logs), test.want)
			equal(t, "unread", c.Unread(), "[]")
		})
	}
}
