package tui

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/inquest/inquest/analyzers/run"
	"github.com/inquest/inquest/internal/report"
	"github.com/inquest/inquest/internal/text"
)

// copy has the terminal put a text on the clipboard, by OSC 52, which works over ssh.
func (a *app) copy(what string, content func() string) {
	a.await("", func(context.Context) answer {
		// A single write, which cannot land inside a frame.
		if _, err := io.WriteString(a.config.Terminal, ansi.SetSystemClipboard(content())); err != nil {
			return func() { a.fail(err) }
		}
		return func() { a.notice = "Sent " + what + " to the terminal's clipboard" }
	})
}

func (a *app) copyFinding(f *run.Finding) {
	a.copy("the finding, masked,", func() string {
		var out strings.Builder
		_ = report.Text(&out, a.result.Keep(func(other *run.Finding) bool { return other.ID == f.ID }), report.TextOptions{Verbose: true})
		return out.String()
	})
}

// askReport asks where to write the report of the marked findings or, if there are none, of all.
func (a *app) askReport() {
	result, scope := a.result, "all findings"
	if len(a.marked) > 0 {
		result, scope = result.Keep(func(f *run.Finding) bool { return a.marked[f.ID] }), text.Count(len(a.marked), "marked finding")
	}
	a.prompt = &prompt{label: "Write the report of " + scope + " to: ", before: []rune("inquest-report.md"), accept: func(typed string) {
		if typed = strings.TrimSpace(typed); typed == "" {
			return
		}
		a.await("", func(context.Context) answer {
			path, question, err := reportTarget(typed, a.config.Paths)
			write := func() { a.writeReport(path, scope, result) }
			switch {
			case err != nil:
				return func() { a.fail(err) }
			case question != "":
				return func() { a.typedAhead = nil; a.confirm(question, write) }
			}
			return write
		})
	}}
}

func (a *app) writeReport(path, scope string, result *run.Result) {
	a.await("Writing the report", func(ctx context.Context) answer {
		var content bytes.Buffer
		err := report.Text(&content, result, report.TextOptions{Verbose: true})
		if err = cmp.Or(err, a.c.Err(), ctx.Err()); err == nil {
			err = writePrivately(path, content.Bytes())
		}
		if err != nil {
			return func() { a.notice = "The report was not written: " + err.Error() }
		}
		return func() { a.notice = "Wrote the report of " + scope + " to " + path }
	})
}

// reportTarget works out where a report goes, and what to ask before it is written there.
func reportTarget(typed string, inputs []string) (path, question string, err error) {
	if rest, ok := strings.CutPrefix(typed, "~/"); ok {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", "", err
		}
		typed = filepath.Join(home, rest)
	}
	if path, err = filepath.Abs(typed); err != nil {
		return "", "", err
	}
	folder, err := filepath.EvalSymlinks(filepath.Dir(path))
	if err != nil {
		return "", "", err
	}
	existing, err := os.Stat(path)
	exists := err == nil
	switch {
	case exists && !existing.Mode().IsRegular():
		return "", "", fmt.Errorf("%s is not a plain file", typed)
	case exists && isAmong(path, inputs):
		return "", "", fmt.Errorf("%s is an input of the case; choose another name", typed)
	}
	for !isAmong(folder, inputs) && folder != filepath.Dir(folder) {
		folder = filepath.Dir(folder)
	}
	switch inside := isAmong(folder, inputs); {
	case inside && exists:
		question = typed + " exists, inside the input folder " + folder + ". Overwrite it?"
	case inside:
		question = typed + " would be inside the input folder " + folder + ". Write it there?"
	case exists:
		question = typed + " exists. Overwrite it?"
	}
	return path, question, nil
}

func isAmong(path string, others []string) bool {
	info, err := os.Stat(path)
	for _, other := range others {
		if otherInfo, otherErr := os.Stat(other); err == nil && otherErr == nil && os.SameFile(info, otherInfo) {
			return true
		}
	}
	return false
}

// writePrivately replaces a file with one that only its owner can read, whole or not at all.
func writePrivately(path string, content []byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".inquest-report-*")
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = cmp.Or(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name()) // the first error is the one to tell
	}
	return err
}
