package main

import (
	"io"
	"testing"

	"github.com/creack/pty"
)

func TestColorIsForTerminalsThatWantIt(t *testing.T) {
	master, terminal, err := pty.Open()
	if err != nil {
		t.Skip("no pseudo-terminal:", err)
	}
	t.Cleanup(func() { _, _ = master.Close(), terminal.Close() })
	for _, test := range []struct {
		out           io.Writer
		term, noColor string
		want          bool
	}{{terminal, "xterm", "", true}, {terminal, "xterm", "1", false}, {terminal, "dumb", "", false}, {io.Discard, "xterm", "", false}} {
		t.Setenv("TERM", test.term)
		t.Setenv("NO_COLOR", test.noColor)
		if got := wantsColor(test.out); got != test.want {
			t.Errorf("%T with TERM=%s NO_COLOR=%s: got %v", test.out, test.term, test.noColor, got)
		}
	}
}
