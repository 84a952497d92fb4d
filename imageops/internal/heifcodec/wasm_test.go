package heifcodec

import (
	"bytes"
	"errors"
	"image"
	"os"
	"testing"

	"github.com/gen2brain/heic"

	"github.com/reprint/reprint/imageops/internal/raster"
	"github.com/reprint/reprint/internal/buffer"
)

// firstTile is of a file with four flat quadrants.
func firstTile(t *testing.T, name string) (*item, wasmDecoder) {
	t.Helper()
	file, err := os.ReadFile("../../testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	h, err := ReadHeader(file)
	if err != nil {
		t.Fatal(err)
	}
	it := h.colours.tiles[0]
	return it, wasmDecoder{it.kind, h.colours.tile}
}

func TestStandInsLeaveNoMarksOnTheCorners(t *testing.T) {
	for _, name := range []string{"quadrants.heic", "grid.avif"} {
		it, decoder := firstTile(t, name)
		err := decoder.decode(it, func(decoded *tile) error {
			img := decoded.newImage(decoded.size, false, &raster.Arena{Pool: new(buffer.Pool)})
			decoded.copyTo(img, img.Bounds())
			for c, plane := range img.Planes {
				first, last := plane.Row(0)[:24], plane.Row(plane.H - 1)[plane.W-8:]
				if !bytes.Equal(first, plane.Row(2)[:24]) || !bytes.Equal(last, plane.Row(plane.H - 3)[plane.W-8:]) {
					t.Errorf("plane %d of %s starts with %v and ends with %v", c, name, first, last)
				}
			}
			return nil
		})
		if err != nil {
			t.Error(err)
		}
	}
}

func TestTheAVIFStandInRefusesADamagedTile(t *testing.T) {
	it, decoder := firstTile(t, "grid.avif")
	it.extents = [][]byte{it.data()[:len(it.data())-8]}
	if err := decoder.decode(it, func(*tile) error { return nil }); !errors.Is(err, errBadPixels) {
		t.Errorf("got %v", err)
	}
}

func TestTheHEICStandInRefusesWhatItWouldScramble(t *testing.T) {
	if heic.Dynamic() == nil {
		t.Skip("this build gives the tile to the system's libheif")
	}
	for name, change := range map[string]func(*item){
		"96 pixels wide": func(it *item) { it.property("ispe")[7] = 96 },
		"10-bit 4:4:4":   func(it *item) { copy(it.property("hvcC")[16:], "\xff\xfa") },
	} {
		it, decoder := firstTile(t, "quadrants.heic")
		change(it)
		if err := decoder.decode(it, func(*tile) error { return nil }); !errors.As(err, new(raster.UnsupportedError)) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestColourTagsAreReadFromTheBitstream(t *testing.T) {
	iPhone := "\x42\x01\x01\x03\x70\x00\x00\x03\x00\xb0\x00\x00\x03\x00\x00\x03\x00\x5a\xa0\x04\x02\x00\x80\x58\x87\xb9\x16\x55\x37\x0c\x01\x06\x00\x80"
	if size, coding := readSPS([]byte(iPhone)); size != image.Pt(512, 512) || coding != (raster.Coding{Primaries: 12, Transfer: 1, Matrix: 6}) {
		t.Errorf("got %v and %+v", size, coding)
	}
	it, decoder := firstTile(t, "quadrants.heic")
	err := decoder.decode(it, func(decoded *tile) error {
		if decoded.coding != (raster.Coding{Primaries: 2, Transfer: 2, Matrix: 6}) {
			t.Errorf("the stand-in gives %+v", decoded.coding)
		}
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}
