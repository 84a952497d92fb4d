// Package process runs a program and says what it cost.
package process

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Cost is what a whole process used, and what it printed on standard output.
type Cost struct {
	CPU, Wall  time.Duration
	PeakMemory int64
	Output     []byte
}

// Process is a running program.
type Process struct {
	*os.Process
	cmd            *exec.Cmd
	started        time.Time
	stdout, stderr bytes.Buffer
}

// Start starts a command, with env added to the environment.
func Start(ctx context.Context, env []string, command ...string) (*Process, error) {
	p := &Process{cmd: exec.CommandContext(ctx, command[0], command[1:]...), started: time.Now()}
	p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = append(os.Environ(), env...), &p.stdout, &p.stderr
	err := p.cmd.Start()
	p.Process = p.cmd.Process
	return p, err
}

// Wait fails unless the exit status is 0 or one of those given.
func (p *Process) Wait(statuses ...int) (Cost, error) {
	if err := p.cmd.Wait(); err != nil && !slices.Contains(statuses, p.cmd.ProcessState.ExitCode()) {
		return Cost{}, fmt.Errorf("%s: %w\n%s%s", strings.Join(p.cmd.Args, " "), err, &p.stdout, &p.stderr)
	}
	state := p.cmd.ProcessState
	usage, _ := state.SysUsage().(*syscall.Rusage)
	cost := Cost{CPU: state.UserTime() + state.SystemTime(), Wall: time.Since(p.started), PeakMemory: usage.Maxrss, Output: p.stdout.Bytes()}
	if runtime.GOOS != "darwin" {
		cost.PeakMemory <<= 10
	}
	return cost, nil
}

// Run is Start and then Wait.
func Run(ctx context.Context, env []string, command ...string) (Cost, error) {
	p, err := Start(ctx, env, command...)
	if err != nil {
		return Cost{}, err
	}
	return p.Wait()
}
