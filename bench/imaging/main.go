// Command imaging does the benchmark's job on disintegration/imaging alone, with reprint's flags
// and one decode per original.
package main

import (
	"flag"
	"fmt"
	"image"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/disintegration/imaging"
	"golang.org/x/sync/errgroup"
)

type version struct {
	name, mode    string
	width, height int
}

func main() {
	from, to := flag.String("from", "", "folder of originals"), flag.String("to", "", "folder for versions")
	var versions []version
	flag.Func("size", "NAME=limit:WxH or NAME=fill:WxH", func(text string) error {
		var v version
		_, err := fmt.Sscanf(strings.NewReplacer("=", " ", ":", " ").Replace(text), "%s %s %dx%d", &v.name, &v.mode, &v.width, &v.height)
		versions = append(versions, v)
		return err
	})
	flag.Parse()
	if err := run(*from, *to, versions); err != nil {
		log.Fatal(err)
	}
}

func run(from, to string, versions []version) error {
	files, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(to, 0o750); err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, file := range files {
		group.Go(func() error { return makeVersions(filepath.Join(from, file.Name()), to, versions) })
	}
	return group.Wait()
}

func makeVersions(path, to string, versions []version) error {
	original, err := imaging.Open(path, imaging.AutoOrientation(true))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for _, v := range versions {
		var resized image.Image
		switch v.mode {
		case "fill":
			resized = imaging.Fill(original, v.width, v.height, imaging.Center, imaging.Lanczos)
		case "limit":
			resized = imaging.Fit(original, v.width, v.height, imaging.Lanczos)
		default:
			return fmt.Errorf("this peer has no resize %q", v.mode)
		}
		if err := imaging.Save(resized, filepath.Join(to, v.name+"_"+filepath.Base(path)), imaging.JPEGQuality(80)); err != nil {
			return err
		}
	}
	return nil
}
