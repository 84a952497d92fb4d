package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// result is one run of one program.
type result struct {
	peer               string
	cpu, wall          time.Duration
	peakMemory, output int64
}

// measure runs a peer into the fresh folder to, checks that it made every version, and removes the folder.
func measure(ctx context.Context, p peer, in input, sizes []string, to string) (result, error) {
	command := slices.Concat(p.command, []string{"--from", in.folder, "--to", to})
	for _, size := range sizes {
		command = append(command, "--size", size)
	}
	start := time.Now()
	state, err := execute(ctx, command)
	if err != nil {
		return result{}, err
	}
	r := result{peer: p.name, cpu: state.UserTime() + state.SystemTime(), wall: time.Since(start), peakMemory: peakMemory(state)}
	var files int
	if files, r.output, err = weigh(to); err != nil {
		return result{}, err
	}
	if want := in.files() * len(sizes); files != want {
		return result{}, fmt.Errorf("%s wrote %d versions, not %d", p.name, files, want)
	}
	return r, os.RemoveAll(to)
}

func execute(ctx context.Context, command []string) (*os.ProcessState, error) {
	cmd := exec.CommandContext(ctx, command[0], command[1:]...) //nolint:gosec // The commands are those of the peers' table.
	if output, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", strings.Join(command, " "), err, output)
	}
	return cmd.ProcessState, nil
}

func peakMemory(state *os.ProcessState) int64 {
	usage, _ := state.SysUsage().(*syscall.Rusage)
	if runtime.GOOS == "darwin" {
		return usage.Maxrss
	}
	return usage.Maxrss << 10
}

// weigh counts the versions in a folder, leaving out reprint's state.
func weigh(folder string) (files int, size int64, err error) {
	err = filepath.Walk(folder, func(_ string, info fs.FileInfo, err error) error {
		switch {
		case err != nil:
			return err
		case info.Name() == ".reprint":
			return fs.SkipDir
		case !info.IsDir():
			files, size = files+1, size+info.Size()
		}
		return nil
	})
	return files, size, err
}
