package heifcodec

import (
	"context"
	"encoding/binary"
	"errors"
	"image"

	"github.com/reprint/reprint/imageops/internal/colour"
	"github.com/reprint/reprint/imageops/internal/raster"
	"github.com/reprint/reprint/imageops/internal/scanline"
)

const (
	matrixGBR = 0 // The planes are green, blue and red.

	// From this shrink on, resizing smooths away the block edges that a codec's loop filters would.
	roughShrink = 3
	// A coded picture may be padded out to whole blocks.
	codedMargin = 128
)

var errBadTile = errors.New("a tile does not match what its container says")

// tile is a decoded picture, in memory that its decoder owns.
type tile struct {
	model   raster.Model // Gray, YCbCr or RGB.
	size    image.Point
	cell    image.Point // The pixels to a sample of the later planes.
	planes  [3][]byte
	strides [3]int
	bits    int // Above 8, a sample is two bytes, low first.
	coding  raster.Coding
}

// tileDecoder decodes the tiles of one layer, one at a time.
type tileDecoder interface {
	// decode calls use with the tile, which is valid only until use returns.
	decode(it *item, use func(*tile) error) error
	close()
}

// Memory bounds what Decode allocates.
func (h *Header) Memory(raster.Request) int64 {
	// A decoder holds a tile of 16-bit samples twice over, with its notes on each block.
	fixed, perTilePixel := int64(8<<20), int64(20)
	if _, fast := h.library(); !fast {
		fixed, perTilePixel = wasmMemory, 64
	}
	planes, tile := int64(3), h.colours.tile
	if h.alpha != nil {
		planes, tile = 3+3+3, image.Pt(max(tile.X, h.alpha.tile.X), max(tile.Y, h.alpha.tile.Y))
	}
	return fixed + 3*int64(h.fileSize) + perTilePixel*int64(tile.X+codedMargin)*int64(tile.Y+codedMargin) +
		planes*raster.PlaneMemory(h.colours.size.X, h.colours.size.Y+1)
}

func (h *Header) library() (name string, fast bool) {
	if h.colours.tiles[0].kind == kindAV1 {
		return AV1Library()
	}
	return HEVCLibrary()
}

// Decode gives the picture at full size. Tiles outside need.Region are left out.
func (h *Header) Decode(ctx context.Context, _ []byte, need raster.Request, arena *raster.Arena) (*raster.Image, error) {
	region := image.Rectangle{Max: h.colours.size}
	if r := need.Region; r != (raster.Box{}) {
		region = image.Rect(int(r.X)-1, int(r.Y)-1, int(r.X+r.W)+2, int(r.Y+r.H)+2).Add(h.origin)
	}
	img, err := h.colours.decode(ctx, region, need.Shrink >= roughShrink, arena)
	if err != nil {
		return nil, err
	}
	h.applyCoding(img)
	if h.alpha != nil {
		alpha, err := h.alpha.decode(ctx, region, false, arena)
		if err != nil {
			return nil, err
		}
		img = h.withAlpha(img, alpha.Planes[0], arena)
	}
	for c := range img.Planes {
		img.Planes[c].Extent.X, img.Planes[c].Extent.Y = -float64(h.origin.X), -float64(h.origin.Y)
	}
	return img, nil
}

// applyCoding prefers the container's tags to the bitstream's.
func (h *Header) applyCoding(img *raster.Image) {
	if h.coding != nil {
		img.Coding = *h.coding
	}
	switch {
	case img.Model == raster.RGB:
		img.Coding.Limited = false
	case img.Model == raster.YCbCr && img.Coding.Matrix == matrixGBR && img.Planes[1].Extent == img.Planes[0].Extent && img.Planes[1].W == img.Planes[0].W:
		img.Model, img.Planes = raster.RGB, []raster.Plane{img.Planes[2], img.Planes[0], img.Planes[1]}
		for _, plane := range img.Planes {
			if img.Coding.Limited {
				scanline.Mix(plane.Pix, plane.Pix, plane.Pix, plane.Pix, colour.FullRange())
			}
		}
		img.Coding.Limited = false
	}
}

func (h *Header) withAlpha(img *raster.Image, alpha raster.Plane, arena *raster.Arena) *raster.Image {
	if img.Model != raster.RGB {
		img = colour.Expand(img, arena)
	}
	if h.premultiplied {
		return &raster.Image{Model: raster.RGBA, Planes: append(img.Planes, alpha), Coding: img.Coding}
	}
	return img.WithAlpha(alpha).WithoutIdleAlpha()
}

func (l *layer) decode(ctx context.Context, region image.Rectangle, rough bool, arena *raster.Arena) (*raster.Image, error) {
	decoder, err := l.newDecoder(rough)
	if err != nil {
		return nil, err
	}
	defer decoder.close()
	var img *raster.Image
	var first tile
	for n, it := range l.tiles {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		at := image.Pt(n%l.columns*l.tile.X, n/l.columns*l.tile.Y)
		bounds := image.Rectangle{at, at.Add(l.tile)}.Intersect(image.Rectangle{Max: l.size})
		if !bounds.Overlaps(region) && (img != nil || n < len(l.tiles)-1) {
			continue
		}
		err := decoder.decode(it, func(t *tile) error {
			if img == nil {
				img, first = t.newImage(l.size, !(image.Rectangle{Max: l.size}).In(region), arena), *t
			}
			if t.model != first.model || t.cell != first.cell || t.size.X < bounds.Dx() || t.size.Y < bounds.Dy() || at.X%t.cell.X+at.Y%t.cell.Y != 0 {
				return errBadTile
			}
			t.copyTo(img, bounds)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return img, nil
}

func (l *layer) newDecoder(rough bool) (tileDecoder, error) {
	largest := l.tile.Add(image.Pt(codedMargin, codedMargin))
	switch kind := l.tiles[0].kind; {
	case kind == kindAV1 && dav1d() != nil:
		return dav1d().open(largest)
	case kind == kindHEVC && de265() != nil:
		return de265().open(largest, rough)
	default:
		return wasmDecoder{kind, largest}, nil
	}
}

// newImage lends a picture for tiles like t. One with gaps is blanked, so that it holds nothing of another.
func (t *tile) newImage(size image.Point, gaps bool, arena *raster.Arena) (img *raster.Image) {
	if t.model == raster.YCbCr {
		img = arena.YCbCr(size.X, size.Y, t.cell)
	} else {
		img = arena.Image(t.model, size.X, size.Y)
	}
	for _, plane := range img.Planes {
		if gaps {
			clear(plane.Pix)
		}
	}
	img.Coding = t.coding
	return img
}

func (t *tile) copyTo(img *raster.Image, r image.Rectangle) {
	for c, plane := range img.Planes {
		if c == 1 {
			r = image.Rect(r.Min.X/t.cell.X, r.Min.Y/t.cell.Y, (r.Max.X+t.cell.X-1)/t.cell.X, (r.Max.Y+t.cell.Y-1)/t.cell.Y)
		}
		for y := range r.Dy() {
			dst, src := plane.Row(r.Min.Y + y)[r.Min.X:r.Max.X], t.planes[c][y*t.strides[c]:]
			if t.bits <= 8 {
				copy(dst, src)
				continue
			}
			for x := range dst {
				dst[x] = byte(binary.LittleEndian.Uint16(src[2*x:]) >> (t.bits - 8))
			}
		}
	}
}

// setSampling takes the chroma format as both codecs number it: none, 4:2:0, 4:2:2 or 4:4:4.
func (t *tile) setSampling(format int32) {
	if t.model, t.cell = raster.YCbCr, [4]image.Point{{1, 1}, {2, 2}, {2, 1}, {1, 1}}[format&3]; format == 0 {
		t.model = raster.Gray
	}
}

// rowsOf is the height of plane c.
func (t *tile) rowsOf(c int) int {
	if c == 0 {
		return t.size.Y
	}
	return (t.size.Y + t.cell.Y - 1) / t.cell.Y
}
