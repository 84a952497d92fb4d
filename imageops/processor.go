// Package imageops turns the bytes of an original image into encoded versions. It does no I/O.
//
// One decode feeds every version, and a JPEG stays in planar YCbCr from end to end unless a version
// needs RGB. [Processor.Process] lists the steps.
package imageops

import (
	"context"

	"github.com/reprint/reprint/imageops/internal/pngcodec"
	"github.com/reprint/reprint/imageops/internal/raster"
	"github.com/reprint/reprint/imageops/internal/resample"
	"github.com/reprint/reprint/internal/buffer"
)

// Processor makes versions. It owns the pools that make this cheap, and is safe for concurrent use.
type Processor struct {
	limits    Limits
	buffers   buffer.Pool
	resampler *resample.Resampler
	png       pngcodec.Encoder
}

// NewProcessor returns a Processor that refuses originals beyond the limits.
func NewProcessor(limits Limits) *Processor {
	return &Processor{limits: limits.withDefaults(), resampler: resample.New()}
}

// Output is an encoded version: upright, and without metadata. The caller owns Data.
type Output struct {
	Data          []byte
	Format        Format
	Width, Height int

	// These are set where [Version.Placeholder] asks.
	ThumbHash     string // In base64.
	DominantColor string // As #rrggbb.
}

// Process makes the versions of an original, in their order, and keeps no reference to data.
// A bad image gives an [*Error]. When ctx ends, Process returns its error promptly.
func (p *Processor) Process(ctx context.Context, data []byte, versions []Version) ([]Output, error) {
	info, err := p.Inspect(data)
	if err != nil {
		return nil, err
	}
	targets, err := info.plan(versions)
	if err != nil {
		return nil, err
	}
	arena := &raster.Arena{Pool: &p.buffers}
	defer arena.Release()

	original, err := info.decode(ctx, data, info.request(targets), arena)
	if err != nil {
		return nil, err
	}
	pictures, err := p.scale(ctx, original, info.orientation, targets, arena)
	if err != nil {
		return nil, err
	}
	outputs := make([]Output, len(targets))
	for i, t := range targets {
		file, err := p.finish(ctx, pictures[i], t)
		if err != nil {
			return nil, err
		}
		outputs[i] = Output{Data: file, Format: t.Format, Width: t.canvas.X, Height: t.canvas.Y}
	}
	return outputs, nil
}

// finish takes a scaled picture to the bytes of its file.
func (p *Processor) finish(ctx context.Context, picture *raster.Image, t target) ([]byte, error) {
	arena := &raster.Arena{Pool: &p.buffers}
	defer arena.Release()
	if t.staysPlanar(picture.Model) {
		return encodePlanes(ctx, picture, t, arena)
	}
	pixels := picture.Join(arena)
	pixels = compose(pixels, t, arena)
	return p.encode(ctx, pixels, t, arena)
}
