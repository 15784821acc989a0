package etcd

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/inquest/inquest/analyzers/checktest"
)

func TestSlowAppliesAreBoundedAndSpread(t *testing.T) {
	dir := checktest.Unpack(t, "testdata/base/cluster.txtar")
	start, lines := time.Date(2025, 3, 1, 9, 0, 0, 0, time.UTC), 5*mostSamples
	var log strings.Builder
	for i := 1; i <= lines; i++ {
		fmt.Fprintf(&log, "%s {\"msg\":\"apply request took too long\",\"took\":\"%dms\"}\n", start.Add(time.Duration(i)*time.Second).Format(time.RFC3339), i)
	}
	if err := os.WriteFile(filepath.Join(dir, "mg/namespaces/openshift-etcd/pods/etcd-m0/etcd/etcd/logs/current.log"), []byte(log.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	samples := SlowApplies(checktest.OpenPaths(t, []string{dir}))
	if len(samples) != mostSamples {
		t.Fatalf("got %d samples, want %d", len(samples), mostSamples)
	}
	if last := samples[len(samples)-1]; last.Member != "m0" || last.Duration != time.Duration(lines)*time.Millisecond || last.Time.Sub(start) != time.Duration(lines)*time.Second {
		t.Errorf("the last sample is of %s, %s, at %s", last.Member, last.Duration, last.Time)
	}
}
