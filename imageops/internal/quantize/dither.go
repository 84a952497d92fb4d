package quantize

import (
	"context"
	"image"
	"image/color"
	"math"
)

// Dither chooses the opaque pixels of a reduced picture again, by Floyd and Steinberg's method,
// which hides the bands in smooth gradients. Pixels that the palette holds exactly stay as they are.
func Dither(ctx context.Context, dst *image.Paletted, src *image.NRGBA) error {
	const maxError = 16 * 16 // More than this, in sixteenths, shows as speckle.
	search, width := newSearch(dst.Palette), src.Rect.Dx()
	errs, below := make([][3]int32, width+2), make([][3]int32, width+2)
	for y := range src.Rect.Dy() {
		if err := ctx.Err(); err != nil {
			return err
		}
		indices := dst.Pix[y*dst.Stride:][:width]
		for x, index := range indices {
			pixel := [4]byte(src.Pix[y*src.Stride+4*x:])
			if pixel[3] < 255 || pixel == search.palette[index] {
				continue
			}
			var want [3]int32
			for c := range want {
				want[c] = min(max(int32(pixel[c])+(min(max(errs[x+1][c], -maxError), maxError)+8)>>4, 0), 255)
			}
			indices[x] = search.nearest(want)
			for c := range want {
				e := want[c] - int32(search.palette[indices[x]][c])
				errs[x+2][c] += 7 * e
				below[x][c] += 3 * e
				below[x+1][c] += 5 * e
				below[x+2][c] += e
			}
		}
		errs, below = below, errs
		clear(below)
	}
	return nil
}

// search remembers the nearest opaque colour for cells of four levels a side.
type search struct {
	palette [][4]byte
	known   [1 << 18]uint16 // The index, plus one.
}

func newSearch(palette color.Palette) *search {
	s := new(search)
	for _, entry := range palette {
		c, _ := color.NRGBAModel.Convert(entry).(color.NRGBA)
		s.palette = append(s.palette, [4]byte{c.R, c.G, c.B, c.A})
	}
	return s
}

func (s *search) nearest(want [3]int32) byte {
	known := &s.known[want[0]>>2<<12|want[1]>>2<<6|want[2]>>2]
	if *known == 0 {
		least := int32(math.MaxInt32)
		for i, c := range s.palette {
			r, g, b := want[0]-int32(c[0]), want[1]-int32(c[1]), want[2]-int32(c[2])
			if distance := 3*r*r + 4*g*g + 2*b*b; distance < least && c[3] == 255 {
				least, *known = distance, uint16(i+1)
			}
		}
	}
	return byte(*known - 1)
}
