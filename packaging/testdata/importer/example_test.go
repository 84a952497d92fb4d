// Package importer_test uses reprint from another module. scripts/check-install.sh gives it a go.mod and runs it.
package importer_test

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/jpeg"
	_ "image/png"
	"os"

	"github.com/reprint/reprint/imageops"
	"github.com/reprint/reprint/pipeline"
	"github.com/reprint/reprint/storage"
)

// One decode makes several versions, from memory to memory.
func Example_imageops() {
	large, err := imageops.ParseVersion("limit:1200x900")
	check(err)
	thumb, err := imageops.ParseVersion("fill:200x150")
	check(err)
	check(thumb.Set("format", "png"))

	outputs, err := imageops.NewProcessor(imageops.Limits{}).Process(context.Background(), photo(), []imageops.Version{large, thumb})
	check(err)
	for _, output := range outputs {
		describe(output.Data)
	}
	// Output:
	// jpeg 1200x800
	// png 200x150
}

// A pipeline downloads, processes and uploads whatever it is fed.
func Example_pipeline() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "photos")
	check(err)
	defer os.RemoveAll(dir)
	check(os.WriteFile(dir+"/lake.jpg", photo(), 0o600))
	store, err := storage.Open(ctx, storage.Location{Dir: dir}, storage.Options{Writable: true})
	check(err)
	defer store.Close()
	card, err := imageops.ParseVersion("fill:600x400")
	check(err)

	feed := func(_ context.Context, submit func(pipeline.Task) error) error {
		return submit(pipeline.Task{
			Original: "lake.jpg",
			Targets:  []pipeline.Target{{Key: "card_lake.jpg", Version: card}},
			Done:     func(result pipeline.Result) { fmt.Println("failed:", result.Failure != nil) },
		})
	}
	check(pipeline.New(pipeline.Config{From: store, To: store}).Run(ctx, feed))

	stored, err := os.ReadFile(dir + "/card_lake.jpg")
	check(err)
	describe(stored)
	// Output:
	// failed: false
	// jpeg 600x400
}

func photo() []byte {
	var file bytes.Buffer
	check(jpeg.Encode(&file, image.NewRGBA(image.Rect(0, 0, 2400, 1600)), nil))
	return file.Bytes()
}

func describe(file []byte) {
	picture, format, err := image.Decode(bytes.NewReader(file))
	check(err)
	fmt.Printf("%s %dx%d\n", format, picture.Bounds().Dx(), picture.Bounds().Dy())
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
