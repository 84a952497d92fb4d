package e2e

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"

	"github.com/reprint/reprint/internal/samples"
)

// photo returns a small JPEG, 96x64, that differs for each seed.
func photo(seed int) []byte { return picture(seed, 96, 64, ".jpg") }

// picture returns a PNG for the extension .png, and else a JPEG.
func picture(seed, width, height int, ext string) []byte {
	var file bytes.Buffer
	var err error
	if pixels := samples.Landscape(uint64(seed), width, height); ext == ".png" {
		err = png.Encode(&file, pixels)
	} else {
		err = jpeg.Encode(&file, pixels, nil)
	}
	if err != nil {
		panic(err)
	}
	return file.Bytes()
}

// shape decodes a whole file, and describes it as "jpeg 30x20" or by its error.
func shape(file []byte) string {
	pixels, format, err := image.Decode(bytes.NewReader(file))
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintf("%s %dx%d", format, pixels.Bounds().Dx(), pixels.Bounds().Dy())
}
