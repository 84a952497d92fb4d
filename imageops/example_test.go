package imageops_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"log"

	"github.com/reprint/reprint/imageops"
)

func ExampleProcessor_Process() {
	var original bytes.Buffer
	if err := png.Encode(&original, image.NewGray(image.Rect(0, 0, 800, 600))); err != nil {
		log.Fatal(err)
	}
	versions := []imageops.Version{
		{Resize: imageops.Resize{Mode: imageops.Limit, Width: 400, Height: 400}},
		{Resize: imageops.Resize{Mode: imageops.Fill, Width: 100, Height: 100}, Gravity: imageops.Smart, Format: imageops.JPEG},
	}

	processor := imageops.NewProcessor(imageops.Limits{}) // Keep one, and share it between goroutines.
	outputs, err := processor.Process(context.Background(), original.Bytes(), versions)
	if err != nil {
		log.Fatal(err)
	}
	for _, out := range outputs {
		fmt.Println(out.Width, out.Height, out.Format.ContentType())
	}
	// Output:
	// 400 300 image/png
	// 100 100 image/jpeg
}

func ExampleParseVersion() {
	v, err := imageops.ParseVersion("300x300>")
	if err == nil {
		err = v.Set("format", "webp")
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(v.Size(4032, 3024))
	fmt.Println(v.Fingerprint())
	// Output:
	// 300 225
	// resize=limit:300x300,format=webp
}

func ExampleError() {
	_, err := imageops.NewProcessor(imageops.Limits{}).Inspect([]byte("%PDF-1.7\n"))
	if bad, ok := errors.AsType[*imageops.Error](err); ok {
		fmt.Println(bad.Kind)
		fmt.Println(bad.Message)
	}
	// Output:
	// unsupported
	// the file is not a JPEG, PNG, GIF, WebP, HEIC, AVIF, TIFF or BMP image: its content is PDF (application/pdf)
}
