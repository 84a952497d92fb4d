// Package servers runs Postgres, PgBouncer and MinIO on free loopback ports, for tests, benchmarks
// and the demo. A server stops when the process that started it ends, however that happens.
package servers

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	startTimeout = time.Minute
	exitedMark   = "-- the server exited --"
)

// supervisor runs a server until its own standard input closes, which the kernel does even if we
// are killed. It then removes the server's folder, unless it was sent a line first.
const supervisor = `dir=$1 signal=$2; shift 2
exec 3<&0
"$@" 3<&- &
server=$!
{
	read -r keep <&3
	kill -"$signal" $server
	while kill -0 $server; do sleep 0.05; done
	[ -n "$keep" ] || rm -rf "$dir"
} 2>/dev/null &
wait $server
echo "` + exitedMark + `"
wait`

// process is a server with a temporary folder and a port of its own.
type process struct {
	dir   string
	port  string
	owner *syscall.Credential // nil for the current user

	cmd      *exec.Cmd
	lifeline io.WriteCloser
}

// newProcess prepares a server. Under root, one that refuses to run as root is given to nobody.
func newProcess(name string, refusesRoot bool) (*process, error) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	p := &process{}
	if _, p.port, err = net.SplitHostPort(listener.Addr().String()); err != nil {
		return nil, err
	}
	if p.dir, err = os.MkdirTemp("", "reprint-"+name+"-"); err != nil || !refusesRoot || os.Geteuid() != 0 {
		return p, err
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return nil, fmt.Errorf("%s will not run as root: %w", name, err)
	}
	uid, uidErr := strconv.ParseUint(nobody.Uid, 10, 32)
	gid, gidErr := strconv.ParseUint(nobody.Gid, 10, 32)
	p.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	return p, errors.Join(uidErr, gidErr, os.Chown(p.dir, int(p.owner.Uid), int(p.owner.Gid)))
}

func (p *process) address() string { return "127.0.0.1:" + p.port }

func (p *process) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(context.Background(), program, args...)
	cmd.Dir = p.dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + p.dir, "LC_ALL=C"}
	// In a group of its own, the supervisor outlives a Ctrl-C and can clean up.
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: p.owner, Setpgid: true}
	return cmd
}

// start runs a command line, to be stopped by the named signal, and waits until ready succeeds.
func (p *process) start(signal string, ready func(context.Context) error, line ...string) error {
	log, err := os.Create(filepath.Join(p.dir, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := p.command("/bin/sh", slices.Concat([]string{"-c", supervisor, "supervisor", p.dir, signal}, line)...)
	cmd.Stdout, cmd.Stderr = log, log
	if p.lifeline, err = cmd.StdinPipe(); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	p.cmd = cmd
	for began := time.Now(); ; time.Sleep(25 * time.Millisecond) {
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		err := ready(ctx)
		cancel()
		if err == nil {
			return nil
		}
		if said, _ := os.ReadFile(log.Name()); strings.Contains(string(said), exitedMark) || time.Since(began) > startTimeout {
			return errors.Join(fmt.Errorf("the server did not start: %w\n%s", err, said), p.stop())
		}
	}
}

// stop ends the server and keeps its folder.
func (p *process) stop() error {
	if p.cmd == nil {
		return nil
	}
	cmd := p.cmd
	p.cmd = nil
	_, err := io.WriteString(p.lifeline, "keep\n")
	return errors.Join(err, cmd.Wait())
}

// Close ends the server and removes its data.
func (p *process) Close() error { return errors.Join(p.stop(), os.RemoveAll(p.dir)) }

// find looks for a program on PATH, then in the folders that match the patterns.
func find(program string, patterns ...string) (string, error) {
	if path, err := exec.LookPath(program); err == nil {
		return path, nil
	}
	for _, pattern := range patterns {
		if matches, _ := filepath.Glob(filepath.Join(pattern, program)); len(matches) > 0 {
			return slices.Max(matches), nil
		}
	}
	return "", fmt.Errorf("%s is not installed: run scripts/install.sh", program)
}
