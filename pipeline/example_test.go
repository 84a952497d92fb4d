package pipeline_test

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"os"

	"github.com/reprint/reprint/imageops"
	"github.com/reprint/reprint/pipeline"
	"github.com/reprint/reprint/storage"
)

func Example() {
	check := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "photos")
	check(err)
	defer os.RemoveAll(dir)
	store, err := storage.Open(ctx, storage.Location{Dir: dir}, storage.Options{Writable: true})
	check(err)
	defer store.Close()

	var original bytes.Buffer
	check(png.Encode(&original, image.NewGray(image.Rect(0, 0, 800, 600))))
	check(store.Put(ctx, "cat.png", original.Bytes(), "image/png"))
	small, err := imageops.ParseVersion("fit:200x200")
	check(err)

	feed := func(_ context.Context, submit func(pipeline.Task) error) error {
		for _, name := range []string{"cat.png", "dog.png"} {
			err := submit(pipeline.Task{
				Original: name,
				Targets:  []pipeline.Target{{Key: "small_" + name, Version: small}},
				Done: func(result pipeline.Result) {
					if result.Failure != nil {
						fmt.Println(name, "failed:", result.Failure.Cause)
						return
					}
					fmt.Printf("%s became %dx%d\n", name, result.Outputs[0].Width, result.Outputs[0].Height)
				},
			})
			if err != nil {
				return err
			}
		}
		return nil
	}
	check(pipeline.New(pipeline.Config{From: store, To: store}).Run(ctx, feed))
	// Unordered output:
	// cat.png became 200x150
	// dog.png failed: missing
}
