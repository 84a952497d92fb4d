package gifcodec

import (
	"bufio"
	"compress/lzw"
	"context"
	"image"
	"image/color"
	"image/gif"
	"io"
	"iter"

	"github.com/reprint/reprint/imageops/internal/raster"
)

// Memory bounds what Decode and Play allocate: the canvas, a frame, and what that frame covered.
func (h *Header) Memory(raster.Request) int64 {
	const decompressor = 256 << 10
	return decompressor + 4*int64(min(h.Frames+1, 3))*raster.PlaneMemory(h.Width, h.Height)
}

// Decode gives the first frame.
func (h *Header) Decode(ctx context.Context, data []byte, _ raster.Request, arena *raster.Arena) (*raster.Image, error) {
	return raster.First(h.Play(ctx, data, arena))
}

// Play yields the canvas after each frame. It is valid until the next.
func (h *Header) Play(ctx context.Context, data []byte, arena *raster.Arena) iter.Seq2[raster.Frame, error] {
	return func(yield func(raster.Frame, error) bool) {
		canvas, scratch := arena.Image(raster.RGBA, h.Width, h.Height), arena.Scratch()
		defer scratch.Release()
		canvas.Clear(canvas.Bounds())
		for f, err := range frames(data, new(int)) {
			var before *raster.Image
			if f.disposal == gif.DisposalPrevious && h.Frames > 1 {
				before = scratch.Clone(canvas)
			}
			if err == nil {
				err = f.draw(ctx, canvas, scratch)
			}
			if !yield(raster.Frame{Image: canvas.WithoutIdleAlpha(), Delay: f.delay}, err) || err != nil {
				return
			}
			if before != nil {
				canvas.Draw(before, image.Point{}, false, scratch)
			} else if f.disposal == gif.DisposalBackground {
				canvas.Clear(f.bounds)
			}
			scratch.Release()
		}
	}
}

func (f frame) draw(ctx context.Context, canvas *raster.Image, arena *raster.Arena) error {
	visible := f.bounds.Intersect(canvas.Bounds())
	if visible.Empty() {
		return nil
	}
	palette, model := raster.NewPalette(), raster.RGB
	for i := range len(f.palette) / 3 {
		palette.Set(i, color.NRGBA{f.palette[3*i], f.palette[3*i+1], f.palette[3*i+2], 255})
	}
	if f.transparent >= 0 {
		palette.Set(f.transparent, color.NRGBA{})
		model = raster.RGBA
	}
	picture, indices := arena.Image(model, visible.Dx(), visible.Dy()), arena.Bytes(f.bounds.Dx())
	pixels := lzw.NewReader(bufio.NewReader(&subBlocks{rest: f.blocks}), lzw.LSB, f.codeBits)
	passes := [][2]int{{0, 1}} // The first row, and the step.
	if f.interlaced {
		passes = [][2]int{{0, 8}, {4, 8}, {2, 4}, {1, 2}}
	}
	for _, pass := range passes {
		for y := pass[0]; y < f.bounds.Dy(); y += pass[1] {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := raster.ReadFull(pixels, indices); err != nil {
				return err
			}
			if y < visible.Dy() {
				palette.Paint(picture, y, indices)
			}
		}
	}
	canvas.Draw(picture, visible.Min, true, arena)
	return nil
}

// subBlocks reads the contents of a run of sub-blocks that is known to be whole.
type subBlocks struct{ current, rest []byte }

func (s *subBlocks) Read(p []byte) (int, error) {
	if len(s.current) == 0 {
		if len(s.rest) == 0 || s.rest[0] == 0 {
			return 0, io.EOF
		}
		end := 1 + int(s.rest[0])
		s.current, s.rest = s.rest[1:end], s.rest[end:]
	}
	n := copy(p, s.current)
	s.current = s.current[n:]
	return n, nil
}
