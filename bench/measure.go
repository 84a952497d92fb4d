package main

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reprint/reprint/bench/internal/process"
)

// result is one run of one program.
type result struct {
	process.Cost
	files int
	bytes int64
}

// perImage is in CPU milliseconds, for the whole process.
func (r result) perImage() float64 { return 1000 * r.CPU.Seconds() / float64(r.files) }

// working is the CPU time without the program's start, if it prints that.
func (r result) working() time.Duration {
	seconds, err := strconv.ParseFloat(strings.TrimSpace(string(r.Output)), 64)
	if err != nil {
		return r.CPU
	}
	return time.Duration(seconds * float64(time.Second))
}

func median(results []result) result {
	slices.SortFunc(results, func(a, b result) int { return cmp.Compare(a.CPU, b.CPU) })
	return results[len(results)/2]
}

// measure runs a peer into the fresh folder to, and checks that it made every version.
func measure(ctx context.Context, p peer, in input, sizes []string, to string) (result, error) {
	_, command := p.commands()
	command = append(command, "--from", in.folder, "--to", to)
	for _, size := range sizes {
		command = append(command, "--size", size)
	}
	cost, err := process.Run(ctx, nil, command...)
	if err != nil {
		return result{}, err
	}
	versions, bytes, err := weigh(to)
	if want := in.files * len(sizes); err == nil && versions != want {
		err = fmt.Errorf("%s wrote %d versions, not %d", p, versions, want)
	}
	return result{cost, in.files, bytes}, err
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
