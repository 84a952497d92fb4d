package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A small folder is repeated until it holds this much, so that start-up does not dominate.
const (
	enoughBytes = 64 << 20
	enoughFiles = 2000
)

// input is a folder that holds each of some originals several times.
type input struct {
	folder            string
	originals, copies int
}

func (in input) files() int { return in.originals * in.copies }

// stage copies the files of source to folder, which also brings them into the page cache.
func stage(source, folder string) (input, error) {
	entries, err := os.ReadDir(source)
	if err != nil {
		return input{}, fmt.Errorf("%w; name a folder of photographs, as in: go run ./bench ~/Pictures", err)
	}
	var names []string
	for _, entry := range entries {
		if !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	if len(names) == 0 {
		return input{}, fmt.Errorf("%s holds no files", source)
	}
	if err := os.Mkdir(folder, 0o750); err != nil {
		return input{}, err
	}
	in := input{folder: folder, originals: len(names)}
	for total := 0; total < enoughBytes && in.files() < enoughFiles; in.copies++ {
		for _, name := range names {
			data, err := os.ReadFile(filepath.Join(source, name))
			if err != nil {
				return input{}, err
			}
			if err := os.WriteFile(filepath.Join(folder, fmt.Sprintf("%d-%s", in.copies, name)), data, 0o600); err != nil {
				return input{}, err
			}
			total += len(data)
		}
	}
	return in, nil
}
