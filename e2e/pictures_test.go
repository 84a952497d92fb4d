package e2e

import (
	"bytes"
	"fmt"
	"image"
	"image/color/palette"
	"image/gif"
	"image/jpeg"
	"image/png"
	"slices"
	"testing"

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

// flatJPEG returns a valid progressive JPEG of one colour. It is tiny and quick to make, yet each
// of its scans costs a decoder a pass over the whole picture.
func flatJPEG(width, height, channels, scans int) []byte {
	file := []byte{0xff, 0xd8}
	segment := func(marker byte, body ...byte) {
		file = append(binary16(append(file, 0xff, marker), len(body)+2), body...)
	}
	segment(0xdb, append([]byte{0}, bytes.Repeat([]byte{1}, 64)...)...)
	frame := append(binary16(binary16([]byte{8}, height), width), byte(channels))
	for channel := range byte(channels) {
		frame = append(frame, channel+1, 0x11, 0)
	}
	segment(0xc2, frame...)
	// Each table has one code, a zero bit: no change for DC, and 16,384 empty blocks for AC.
	segment(0xc4, slices.Concat([]byte{0x00, 1}, make([]byte, 15), []byte{0x00})...)
	segment(0xc4, slices.Concat([]byte{0x10, 1}, make([]byte, 15), []byte{0xe0})...)
	blocks := ((width + 7) / 8) * ((height + 7) / 8)
	for scan := range scans {
		first, last, bits := byte(1), byte(63), (blocks+16383)/16384*15
		if scan < channels {
			first, last, bits = 0, 0, blocks
		}
		segment(0xda, 1, byte(scan%channels+1), 0, first, last, 0)
		file = append(file, make([]byte, (bits+7)/8)...)
	}
	return append(file, 0xff, 0xd9)
}

func binary16(to []byte, n int) []byte { return append(to, byte(n>>8), byte(n)) }

// endlessJPEG takes minutes to decode, in a job with allowEndless under its limits.
// It is too narrow to be decoded at a reduced size, which would skip its scans.
func endlessJPEG() []byte { return flatJPEG(32, 65_000, 1, 500_000) }

const allowEndless = "scans: 1000000"

// film returns an animated GIF.
func film(t testing.TB, frames int) []byte {
	t.Helper()
	reel := gif.GIF{Delay: make([]int, frames)}
	for range frames {
		reel.Image = append(reel.Image, image.NewPaletted(image.Rect(0, 0, 30, 30), palette.WebSafe))
	}
	var file bytes.Buffer
	must(t, gif.EncodeAll(&file, &reel))
	return file.Bytes()
}
