package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/reprint/reprint/bench/internal/process"
)

// A peer is a program that takes reprint's --from, --to and --size.
type peer string

const (
	reprint peer = "reprint"
	api     peer = "imageops"
	libvips peer = "libvips"
	sharp   peer = "sharp"
	imaging peer = "imaging"
)

// commands gives what builds the peer, if anything, and what runs it.
func (p peer) commands() (build, run []string) {
	switch p {
	case api:
		return []string{"go", "build", "-o", "bin/bench-api", "./bench/api"}, []string{"bin/bench-api"}
	case libvips:
		return []string{"bench/libvips/build.sh"}, []string{"bin/bench-libvips"}
	case sharp:
		return []string{"npm", "install", "--prefix", "bench/sharp", "--no-package-lock", "--no-audit", "--no-fund", "--loglevel=error"},
			[]string{"node", "bench/sharp/resize.js"}
	case imaging:
		return []string{"go", "build", "-o", "bin/bench-imaging", "./bench/imaging"}, []string{"bin/bench-imaging"}
	default:
		return nil, []string{"bin/reprint", "run"}
	}
}

func (p peer) build(ctx context.Context) error {
	command, _ := p.commands()
	if command == nil {
		return nil
	}
	_, err := process.Run(ctx, nil, command...)
	return err
}

// madeInputs gives the folder of generated originals, and makes it once for each edition of the script.
func madeInputs(ctx context.Context) (string, error) {
	const script = "bench/sharp/inputs.js"
	text, err := os.ReadFile(script)
	if err != nil {
		return "", fmt.Errorf("%w; run this from the repository's root", err)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	folder := filepath.Join(cache, "reprint", fmt.Sprintf("bench-inputs-%.4x", sha256.Sum256(text)))
	if _, err := os.Stat(folder); err == nil {
		return folder, nil
	}
	if _, err := os.Stat(sharedImages); err != nil {
		return "", fmt.Errorf("%w; name a folder of photographs instead, as in: make bench BENCHFLAGS=~/Pictures", err)
	}
	if err := sharp.build(ctx); err != nil {
		return "", err
	}
	fmt.Fprintln(os.Stderr, "Making originals in", folder)
	if _, err := process.Run(ctx, nil, "node", script, sharedImages, folder+".part"); err != nil {
		return "", err
	}
	return folder, os.Rename(folder+".part", folder)
}
