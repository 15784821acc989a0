package jq

import (
	"context"
	"errors"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"
)

const pod = `{"metadata": {"name": "web-1", "labels": {"app.io/x": "y"}, "creationTimestamp": "2025-03-01T10:00:00Z"},
	"spec": {"replicas": 3, "containers": [{"name": "a", "image": "r/a:latest"}, {"name": "b", "image": "r/b:1"}]}, "data": {"key": "hunter2"}}`

var collected = time.Date(2025, 3, 1, 12, 0, 0, 0, time.UTC)

func holds(ctx context.Context, t *testing.T, source string, now time.Time) (bool, error) {
	t.Helper()
	p, err := Compile(source)
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	in, _ := NewInput(pod, now)
	return p.Holds(ctx, in)
}

func TestGuardsKeepTheMeaning(t *testing.T) {
	for _, source := range []string{
		`.spec.replicas * 2 - 1 + 4 / 2 == 7 and -.spec.replicas == -3 and 10 - 3 - 2 == 5`,
		`[(1, 2) * (3, 4)] == [3, 6, 4, 8] and "ab" * 2 == "abab" and {a: {b: 1}} * {a: {c: 2}} == {a: {b: 1, c: 2}}`,
		`.spec.containers[] | select(.image | endswith(":1"))`,
		`any(.spec.initContainers[]; true) or any(.spec.containers[]?; .image | test(":LATEST$"; "i"))`,
		`[.spec.containers[].name][1] == "b" and (.spec.containers | map(.name) | join(",")) == "a,b"`,
		`"\(.metadata.name)-\("x")-\(1 + 1)" == "web-1-x-2" and @base64 "a\("b")" == "aYg=="`,
		`.metadata.name | gsub("[a-z]"; "x") == "xxx-1" and capture("-(?<n>\\d)").n == "1" and [scan("\\w+")] == split("-")`,
		`def twice(f): f + f; def one: 1; twice(one) + 1 == 3`,
		`. as {spec: {$replicas}} | reduce range($replicas) as $i (0; . + $i) == 3`,
		`(.metadata.labels | with_entries(select(.value == "y")) | keys) == ["app.io/x"] and ([.. | strings] | length) == 8`,
		`(del(.spec.containers[] | select(.name == "a")) | .spec.containers | length) == 1 and add(1, 2) == 3`,
		`now - (.metadata.creationTimestamp | fromdate) == 7200 and (now | strftime("%H")) == "12"`,
	} {
		for source, want := range map[string]bool{source: true, "[" + source + "] | any | not": false} {
			if got, err := holds(t.Context(), t, source, collected); got != want || err != nil {
				t.Errorf("%s: got %v, %v", source, got, err)
			}
		}
	}
}

func TestNothingOutsideTheObjectCanBeRead(t *testing.T) {
	for _, source := range []string{
		`$ENV.HOME`, `env.HOME`, `{$ENV}`, `"\(env)"`, `"\("\(env)")"`, `.[env.A]`, `. as {(env.A): $x} | 1`, `input`, `[inputs]`, `now | localtime`,
		`import "a" as a; 1`, `include "a"; 1`, `import "a" as $a; 1`, `halt_error`, `.[1e9] = 1`, `.a *= 1e9`, `setpath([1e9]; 1)`,
		`_multiply("x"; 1e9)`, `def _made: .; 1`, `def f(_made): 1; f(.)`, `def f: 1;`,
	} {
		if _, err := Compile(source); err == nil {
			t.Errorf("%s was accepted", source)
		}
	}
}

func TestRunawaysAreStopped(t *testing.T) {
	// The race detector makes sync.Pool drop at random what regexp would reuse.
	build, _ := debug.ReadBuildInfo()
	poolsWork := !slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	const big = `("x" * 1e6) as $big | `
	for _, source := range []string{
		`repeat(false)`, `def f: 1 + f; f`, `def f: try f catch f; f`, `[range(1e10)]`, `last(range(infinite))`,
		`"x" * 1e9`, `1e9 * "x"`, `try ("x" * 1e9) catch true`, `"\("\("x" * 1e9)")"`,
		`reduce range(99) as $i ("x"; . + .)`, `reduce range(99) as $i ("x"; "\(.)\(.)")`, `reduce range(99) as $i (3; . * .) | false`,
		`reduce range(99) as $i (0; [., .]) | flatten`, `reduce range(99) as $i (0; {a: ., b: .}) | tojson`, `"\"" | last(recurse(tojson))`, `"x" | last(recurse(@base64))`,
		big + `[range(9999)] | join($big)`, big + `[range(9999)] | map($big) | add`, big + `add(range(9999) | $big)`,
		big + `"y" * 9999 | gsub("y"; $big)`, big + `[$big | match(""; "g")]`, big + `[range(9999) | $big + "y"]`, big + `"" | test($big)`,
		`range(1e5) as $i | "" | test("x{1000}" * 99 + "\($i)")`, `0 | strftime("%1000d" * 3e5)`,
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := holds(t.Context(), t, source, collected)
		runtime.ReadMemStats(&after)
		if _, stopped := errors.AsType[LimitError](err); !stopped {
			t.Errorf("%s: got %v", source, err)
		}
		if allocated := (after.TotalAlloc - before.TotalAlloc) >> 20; allocated > 256 && poolsWork {
			t.Errorf("%s allocated %d MiB", source, allocated)
		}
	}
}

func TestErrors(t *testing.T) {
	if _, err := holds(t.Context(), t, `try now catch 0`, time.Time{}); !errors.Is(err, ErrNoTime) {
		t.Errorf("now with no time: got %v", err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := holds(cancelled, t, `repeat(false)`, collected); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: got %v", err)
	}
	for _, source := range []string{
		`.data.key | tonumber`, `.data.key + 1`, `.data | ascii_downcase`, `error(.data.key)`, `.data.key | fromdate`,
		`.data.key + "(" | test(.)`, `.data.key as $k | [] | .[$k]`,
	} {
		if _, err := holds(t.Context(), t, source, collected); err == nil || strings.Contains(err.Error(), "hunter") {
			t.Errorf("%s: got %v", source, err)
		}
	}
}
