package e2e

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// patience only keeps a broken test from hanging. No test passes or fails on its speed.
const patience = 3 * time.Minute

// shell is a working folder and an environment to run reprint in.
type shell struct {
	t   testing.TB
	dir string
	// env has none of the user's settings. A later entry overrides an earlier one.
	env []string
}

func newShell(t testing.TB) *shell {
	return &shell{t: t, dir: t.TempDir(), env: isolatedEnv(t.TempDir())}
}

func isolatedEnv(home string) []string {
	return []string{
		"PATH=" + filepath.Dir(binary) + string(os.PathListSeparator) + os.Getenv("PATH"), "HOME=" + home, "TMPDIR=" + home,
		"AWS_EC2_METADATA_DISABLED=true", "GORACE=halt_on_error=1 atexit_sleep_ms=0",
	}
}

func (s *shell) path(name string) string { return filepath.Join(s.dir, name) }

// write makes a file and its folders.
func (s *shell) write(name string, data []byte) {
	s.t.Helper()
	must(s.t, os.MkdirAll(filepath.Dir(s.path(name)), 0o755))
	must(s.t, os.WriteFile(s.path(name), data, 0o644))
}

func (s *shell) read(name string) []byte {
	s.t.Helper()
	data, err := os.ReadFile(s.path(name))
	must(s.t, err)
	return data
}

// files returns what a folder holds by key, without reprint's state.
func (s *shell) files(dir string) map[string][]byte {
	s.t.Helper()
	files := map[string][]byte{}
	must(s.t, fs.WalkDir(os.DirFS(s.path(dir)), ".", func(key string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == ".reprint":
			return fs.SkipDir
		case !entry.IsDir():
			files[key] = s.read(filepath.Join(dir, key))
		}
		return nil
	}))
	return files
}

// run runs reprint to its end, which must have the given exit status.
func (s *shell) run(status int, args ...string) result {
	s.t.Helper()
	return s.start(args...).wait(status)
}

// start runs reprint in the background. It is killed at the end of the test.
func (s *shell) start(args ...string) *process {
	s.t.Helper()
	return s.startProgram(binary, args...)
}

func (s *shell) startProgram(program string, args ...string) *process {
	s.t.Helper()
	p := &process{t: s.t, cmd: exec.CommandContext(s.t.Context(), program, args...), ended: make(chan struct{})}
	p.cmd.Dir, p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = s.dir, s.env, &p.stdout, &p.stderr
	must(s.t, p.cmd.Start())
	go func() {
		defer close(p.ended)
		_ = p.cmd.Wait() // wait judges the exit status.
	}()
	s.t.Cleanup(func() { <-p.ended })
	return p
}

// process is a running reprint.
type process struct {
	t              testing.TB
	cmd            *exec.Cmd
	stdout, stderr transcript
	ended          chan struct{}
}

// killed is the status of a process that a signal ended.
const killed = -1

func (p *process) wait(status int) result {
	p.t.Helper()
	select {
	case <-p.ended:
	case <-time.After(patience):
		p.t.Fatalf("%q has not ended:\n%s", p.cmd.Args[1:], &p.stderr)
	}
	if got := p.cmd.ProcessState.ExitCode(); got != status {
		p.t.Fatalf("%q exited with %d, want %d:\n%s%s", p.cmd.Args[1:], got, status, &p.stdout, &p.stderr)
	}
	return result{t: p.t, stdout: p.stdout.String(), stderr: p.stderr.String()}
}

func (p *process) signal(signal os.Signal) {
	p.t.Helper()
	must(p.t, p.cmd.Process.Signal(signal))
}

// kill sends SIGKILL and waits for the end.
func (p *process) kill() {
	p.t.Helper()
	p.signal(os.Kill)
	p.wait(killed)
}

// await returns once a condition holds, and fails the test if the process ends first.
func (p *process) await(what string, holds func() bool) {
	p.t.Helper()
	for deadline := time.After(patience); !holds(); {
		select {
		case <-time.After(10 * time.Millisecond):
			continue
		case <-p.ended:
		case <-deadline:
		}
		if !holds() {
			p.t.Fatalf("%q never came to %s (%v):\n%s", p.cmd.Args[1:], what, p.cmd.ProcessState, &p.stderr)
		}
	}
}

// awaitLog returns once standard error holds a phrase.
func (p *process) awaitLog(phrase string) {
	p.t.Helper()
	p.await("say "+phrase, func() bool { return strings.Contains(p.stderr.String(), phrase) })
}

// transcript is output that can be read while it is written.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

// result is what an ended process printed.
type result struct {
	t              testing.TB
	stdout, stderr string
}

// says checks that each phrase is in one of the two streams.
func (r result) says(phrases ...string) result {
	r.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(r.stdout+r.stderr, phrase) {
			r.t.Errorf("the output does not say %q:\n%s%s", phrase, r.stdout, r.stderr)
		}
	}
	return r
}

// counts is what run --json prints.
type counts struct{ Done, Failed, Skipped int }

// counted checks the output of --json.
func (r result) counted(want counts) result {
	r.t.Helper()
	if got := decode[counts](r); got != want {
		r.t.Errorf("counted %+v, want %+v:\n%s", got, want, r.stderr)
	}
	return r
}

// decode reads standard output, which must be one JSON value.
func decode[T any](r result) (value T) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.stdout), &value); err != nil {
		r.t.Fatalf("standard output is not JSON: %v\n%s", err, r.stdout)
	}
	return value
}
