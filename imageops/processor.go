// Package imageops turns the bytes of an original image into encoded versions. It does no I/O.
//
// One decode feeds every version, and every step works on 8-bit planes: a JPEG stays in planar YCbCr
// from end to end unless a version needs RGB. [Processor.Process] lists the steps.
package imageops

import (
	"context"

	"github.com/reprint/reprint/imageops/internal/colour"
	"github.com/reprint/reprint/imageops/internal/raster"
	"github.com/reprint/reprint/imageops/internal/resample"
	"github.com/reprint/reprint/internal/buffer"
)

// Processor makes versions. It owns the pools and caches that make this cheap, and is safe for concurrent use.
type Processor struct {
	limits    Limits
	buffers   buffer.Pool
	resampler *resample.Resampler
	colours   colour.Cache
}

// NewProcessor returns a Processor that refuses originals beyond the limits.
func NewProcessor(limits Limits) *Processor {
	return &Processor{limits: limits.withDefaults(), resampler: resample.New()}
}

// Output is an encoded version: upright, in sRGB, and without private metadata. The caller owns Data.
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

	original, err := p.decode(ctx, info, data, info.needs(targets), arena)
	if err != nil {
		return nil, err
	}
	if err := p.aim(ctx, original, targets, arena); err != nil {
		return nil, err
	}
	pictures, err := p.scale(ctx, original.Image, info.orientation, targets, arena)
	if err != nil {
		return nil, err
	}
	outputs := make([]Output, len(targets))
	for i, t := range targets {
		if outputs[i], err = p.output(ctx, pictures[i], original.colours, t); err != nil {
			return nil, err
		}
	}
	arena.Release()
	if err := p.animate(ctx, info, data, targets, outputs); err != nil {
		return nil, err
	}
	return outputs, nil
}

// output takes a scaled picture to its file. That of an animation is left to [Processor.animate].
func (p *Processor) output(ctx context.Context, scaled *raster.Image, colours colour.Transform, t target) (Output, error) {
	arena := &raster.Arena{Pool: &p.buffers}
	defer arena.Release()
	out := Output{Format: t.Format, Width: t.canvas.X, Height: t.canvas.Y}
	picture, err := p.finish(ctx, scaled, colours, t, arena)
	if err == nil && t.Placeholder {
		out.ThumbHash, out.DominantColor, err = p.placeholder(ctx, picture, arena)
	}
	if err == nil && !t.animated() {
		out.Data, err = t.lighten(func(s setting) ([]byte, error) { return p.encode(ctx, picture, t, s) })
	}
	return out, err
}

// A step changes a picture, or returns it as it is. It never writes to the planes that it is given,
// which may be the original's.
type step func(ctx context.Context, picture *raster.Image, t target, arena *raster.Arena) (*raster.Image, error)

// finish runs the steps that follow scaling, on a still picture or on one frame.
func (p *Processor) finish(ctx context.Context, picture *raster.Image, colours colour.Transform, t target, arena *raster.Arena) (_ *raster.Image, err error) {
	for _, run := range []step{toSRGB(colours), grayscale, p.blur, p.sharpen, compose, p.watermark} {
		if picture, err = run(ctx, picture, t, arena); err != nil {
			return nil, err
		}
	}
	return picture.WithoutIdleAlpha(), nil
}
