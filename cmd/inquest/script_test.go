package main

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/inquest/inquest/analyzers/checktest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"inquest": main})
}

// TestScripts runs testdata/script/*.txtar, with $REPO as the checkout.
// INQUEST_UPDATE=1 rewrites the files that cmp compares with.
func TestScripts(t *testing.T) {
	repo := checktest.Repo(t)
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/script",
		UpdateScripts: os.Getenv("INQUEST_UPDATE") != "",
		Setup: func(env *testscript.Env) error {
			env.Setenv("REPO", repo)
			env.Setenv("HOME", env.WorkDir+"/.home")
			env.Setenv("INQUEST_CACHE_DIR", env.WorkDir+"/.cache")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits runs a program and demands its exit code: exits 3 inquest analyze cut.tar
func exits(script *testscript.TestScript, _ bool, args []string) {
	code := 0
	if err := script.Exec(args[1], args[2:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			script.Fatalf("%v", err)
		}
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		script.Fatalf("exit code %d, want %s", code, args[0])
	}
}
