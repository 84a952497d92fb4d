package e2e

import (
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestScripts runs testdata/*.txtar, which use folders and need no server. They have these commands too:
//
//	reprint STATUS ARG...    runs reprint, which must exit with that status
//	photo WxH FILE...        draws JPEGs, or PNGs by their extension
//	shape FILE FORMAT WxH    decodes a picture and checks it
func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, isolatedEnv(env.Getenv("TMPDIR"))...)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"reprint": command(1, runReprint), "photo": command(2, drawPhotos), "shape": command(3, checkShape),
		},
	})
}

func command(leastArgs int, run func(*testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated || len(args) < leastArgs {
			ts.Fatalf("this command takes no ! and at least %d arguments", leastArgs)
		}
		run(ts, args)
	}
}

func runReprint(ts *testscript.TestScript, args []string) {
	status, err := 0, ts.Exec(binary, args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	if ts.Check(err); strconv.Itoa(status) != args[0] {
		ts.Fatalf("exited with %d, want %s", status, args[0])
	}
}

func drawPhotos(ts *testscript.TestScript, args []string) {
	var width, height int
	_, err := fmt.Sscanf(args[0], "%dx%d", &width, &height)
	ts.Check(err)
	for _, name := range args[1:] {
		path := ts.MkAbs(name)
		ts.Check(os.MkdirAll(filepath.Dir(path), 0o755))
		ts.Check(os.WriteFile(path, picture(int(crc32.ChecksumIEEE([]byte(name))), width, height, filepath.Ext(name)), 0o644))
	}
}

func checkShape(ts *testscript.TestScript, args []string) {
	if got := shape([]byte(ts.ReadFile(args[0]))); got != args[1]+" "+args[2] {
		ts.Fatalf("%s is %s", args[0], got)
	}
}
