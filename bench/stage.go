package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// input is a folder that holds each of some originals equally often.
type input struct {
	folder string
	files  int
}

// stage copies a case's originals into scratch, which also brings them into the page cache. It repeats
// them until they cost imageops about that much work, so that no program's start dominates.
func stage(ctx context.Context, c benchCase, scratch string, work time.Duration) (input, error) {
	in := input{folder: filepath.Join(scratch, "originals")}
	if err := os.MkdirAll(in.folder, 0o750); err != nil {
		return in, err
	}
	if err := in.add(c.folder); err != nil {
		return in, err
	}
	trial, err := measure(ctx, api, in, c.sizes, filepath.Join(scratch, "trial"))
	for staged := trial.working(); err == nil && staged < work; staged += max(trial.working(), time.Millisecond) {
		err = in.add(c.folder)
	}
	syscall.Sync() // Or a program that syncs its own files would pay for these.
	return in, err
}

func (in *input) add(source string) error {
	entries, err := os.ReadDir(source)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		data, err := os.ReadFile(filepath.Join(source, entry.Name()))
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(in.folder, fmt.Sprintf("%d-%s", in.files, entry.Name())), data, 0o600); err != nil {
			return err
		}
		in.files++
	}
	if in.files == 0 {
		return fmt.Errorf("%s holds no files", source)
	}
	return nil
}

// emptyFiles frees a case's disk space without deleting anything. For some seconds after many deletions,
// ext4 can be slow to create files, and the next case's first program would pay for that.
func emptyFiles(scratch string) error {
	return filepath.WalkDir(scratch, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		return os.Truncate(path, 0)
	})
}
