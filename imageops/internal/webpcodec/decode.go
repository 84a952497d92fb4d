package webpcodec

import (
	"context"
	"image"
	"iter"

	"github.com/reprint/reprint/imageops/internal/colour"
	"github.com/reprint/reprint/imageops/internal/raster"
)

// Memory bounds what Decode and Play allocate.
func (h *Header) Memory(raster.Request) int64 {
	const tables = 2 << 20
	// The planes, the interleaved pixels that they come from, and the decoder's own copy.
	planes := int64(4 + 4 + 6)
	switch {
	case h.Frames > 0:
		planes += 4
	case !h.still.lossless && h.still.alpha == nil:
		planes = 4
	}
	return tables + 2*int64(h.fileSize) + planes*raster.PlaneMemory(h.Width, h.Height)
}

// Decode gives the picture, or the first frame.
func (h *Header) Decode(ctx context.Context, data []byte, _ raster.Request, arena *raster.Arena) (*raster.Image, error) {
	if h.Frames > 0 {
		return raster.First(h.Play(ctx, data, arena))
	}
	return h.still.decode(ctx, arena)
}

// Play yields the canvas after each frame. It is valid until the next.
func (h *Header) Play(ctx context.Context, data []byte, arena *raster.Arena) iter.Seq2[raster.Frame, error] {
	return func(yield func(raster.Frame, error) bool) {
		canvas, scratch := arena.Image(raster.RGBA, h.Width, h.Height), arena.Scratch()
		defer scratch.Release()
		canvas.Clear(canvas.Bounds())
		all, _ := body(data)
		for name, payload := range chunks(all) {
			if name != "ANMF" {
				continue
			}
			f, err := readFrame(payload)
			if err == nil {
				err = f.draw(ctx, canvas, scratch)
			}
			scratch.Release()
			if !yield(raster.Frame{Image: canvas.WithoutIdleAlpha(), Delay: f.delay}, err) || err != nil {
				return
			}
			if f.flags&flagDispose != 0 {
				canvas.Clear(image.Rectangle{Max: f.size}.Add(f.at))
			}
		}
	}
}

func (f frame) draw(ctx context.Context, canvas *raster.Image, arena *raster.Arena) error {
	picture, err := f.decode(ctx, arena)
	if err != nil {
		return err
	}
	if picture.Model == raster.YCbCr {
		picture = colour.Expand(picture, arena)
	}
	canvas.Draw(picture, f.at, f.flags&flagReplace == 0, arena)
	return nil
}

// decode gives YCbCr where the picture is lossy and opaque, and else RGB or RGBA.
func (b bitstream) decode(ctx context.Context, arena *raster.Arena) (*raster.Image, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if lib := system(); lib != nil {
		return lib.decode(b, arena)
	}
	return decodeInGo(ctx, b, arena)
}

// newLossy lends the planes of a lossy picture, whose range is always limited.
func newLossy(size image.Point, arena *raster.Arena) *raster.Image {
	img := arena.YCbCr(size.X, size.Y, image.Pt(2, 2))
	img.Coding.Limited = true
	return img
}
