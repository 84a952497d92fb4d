// Package resample resizes, turns and blurs 8-bit planes with separable filters in fixed point.
//
// It has two inner loops: filter, which blends rows, and transpose. Columns are blended by transposing
// a strip that fits in the cache. Mirroring is only a reversed table of weights, and a quarter turn
// leaves out the second transpose, so turning costs nothing.
package resample

import (
	"context"

	"github.com/reprint/reprint/imageops/internal/raster"
	"github.com/reprint/reprint/internal/buffer"
)

const (
	block = raster.Block
	strip = 2 * block // Rows to a strip: a whole register of the widest kernel.
)

// Resampler is safe for concurrent use.
type Resampler struct {
	kernels kernels
	curve   *curve
	tables  tableCache
	strips  buffer.Pool
}

// New returns a Resampler on the best inner loops that the processor has.
func New() *Resampler { return &Resampler{kernels: available()[0], curve: newCurve()} }

// Resize fills the upright plane dst with the part of src that dst.Extent names, through Lanczos-3.
// src is stored in the given orientation, and both extents are as displayed. The only error is that of ctx.
func (r *Resampler) Resize(ctx context.Context, dst, src raster.Plane, orientation raster.Orientation) error {
	return r.resize(ctx, dst, src, orientation, false)
}

// ResizeRoughly is a faster Resize for a picture that a lossy encoder will round. Flat areas are exact,
// and the hardest edges and gratings are off by a few levels.
func (r *Resampler) ResizeRoughly(ctx context.Context, dst, src raster.Plane, orientation raster.Orientation) error {
	return r.resize(ctx, dst, src, orientation, true)
}

func (r *Resampler) resize(ctx context.Context, dst, src raster.Plane, orientation raster.Orientation, rough bool) error {
	width, height := orientation.Size(src.W, src.H)
	mirrorX, mirrorY := orientation.Mirrored()
	from, to := src.Extent, dst.Extent
	across := newAxis(width, dst.W, (to.X-from.X)/from.W, to.W/from.W, mirrorX, src.Averaged)
	down := newAxis(height, dst.H, (to.Y-from.Y)/from.H, to.H/from.H, mirrorY, src.Averaged)
	across.rough, down.rough = rough, rough
	if orientation.Transposed() {
		across, down = down, across
	}
	return r.apply(ctx, dst, src, r.tables.get(across, r.curve), r.tables.get(down, r.curve), orientation.Transposed())
}

// Blur fills dst with a Gaussian blur of src, another plane of the same size. The only error is that of ctx.
func (r *Resampler) Blur(ctx context.Context, dst, src raster.Plane, sigmaX, sigmaY float64) error {
	across := newTable(axis{in: src.W, out: src.W, step: 1}, gaussian(sigmaX))
	down := newTable(axis{in: src.H, out: src.H, step: 1}, gaussian(sigmaY))
	return r.apply(ctx, dst, src, across, down, false)
}

// apply takes tables for the axes of src.
func (r *Resampler) apply(ctx context.Context, dst, src raster.Plane, across, down table, transposed bool) error {
	span, outSpan := raster.WholeBlocks(across.span), raster.WholeBlocks(len(across.starts))
	memory := r.strips.Get(strip * (2*span + outSpan))
	defer r.strips.Put(memory)
	rows, columns, blended := memory[:strip*span], memory[strip*span:], memory[2*strip*span:]
	pix, k := src.Pix[down.first*src.Stride+across.first:], r.kernels
	for y := 0; y < len(down.starts); y += strip {
		if err := ctx.Err(); err != nil {
			return err
		}
		part := down.slice(y, min(y+strip, len(down.starts)))
		height := raster.WholeBlocks(len(part.starts))
		k.filter(rows, span, pix, src.Stride, span, part)
		k.transpose(columns, strip, rows, span, span, height)
		if transposed {
			k.filter(dst.Pix[y:], dst.Stride, columns, strip, height, across)
			continue
		}
		k.filter(blended, strip, columns, strip, height, across)
		k.transpose(dst.Pix[y*dst.Stride:], dst.Stride, blended, strip, height, outSpan)
	}
	return nil
}

// Memory bounds what Resize allocates between pictures whose longest sides are given.
func Memory(srcSide, dstSide int) int64 {
	const weights = (2*2 + 2 + 1) * (2*radius + 4) // With a table that was tried in bytes.
	strips := buffer.Capacity(strip * (2*raster.WholeBlocks(srcSide+1) + raster.WholeBlocks(dstSide)))
	return int64(strips) + weights*int64(srcSide+dstSide) + maxCachedBytes
}

// BlurMemory bounds what Blur allocates for a picture whose longest side is given.
func BlurMemory(side int, sigma float64) int64 {
	taps := min(int64(6*sigma)+4, int64(side)+1)
	return Memory(side, side) + 2*2*taps*int64(side)
}
