// Command demo runs an example job on sample pictures. Run it through make demo or make demo-s3.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/reprint/reprint/internal/samples"
)

func main() {
	log.SetFlags(0)
	demos := map[string]func(context.Context, []samples.Picture) error{"folder": inFolder, "s3": inBucket}
	if len(os.Args) != 2 || demos[os.Args[1]] == nil {
		log.Fatal("usage: demo folder|s3")
	}
	pictures, err := samples.Gallery()
	if err == nil {
		err = demos[os.Args[1]](context.Background(), pictures)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func inFolder(ctx context.Context, pictures []samples.Picture) error {
	for _, picture := range pictures {
		// Writing an original again would make its versions out of date.
		path := filepath.Join("demo/photos", picture.Name)
		if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
			if err := save(path, picture.Data); err != nil {
				return err
			}
		}
	}
	if err := runJob(ctx, "examples/folder.yaml", nil); err != nil {
		return err
	}
	fmt.Println("\nThe originals are in demo/photos and their versions in demo/versions.\n" +
		"Add a picture or edit examples/folder.yaml, then: bin/reprint run examples/folder.yaml")
	return nil
}

func runJob(ctx context.Context, job string, env []string) error {
	fmt.Println("$ bin/reprint run", job)
	cmd := exec.CommandContext(ctx, "bin/reprint", "run", job)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), env...), os.Stdout, os.Stderr
	return cmd.Run()
}

func save(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o644)
}
