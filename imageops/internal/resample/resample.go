// Package resample resizes and turns 8-bit planes with a separable Lanczos-3 filter in fixed point.
//
// It has two inner loops: filter, which blends rows, and transpose. Columns are blended by transposing
// a strip that fits in the cache. Mirroring is only a reversed table of weights, and a quarter turn
// leaves out the second transpose, so turning costs nothing.
package resample

import (
	"context"
	"sync"

	"github.com/reprint/reprint/imageops/internal/raster"
)

const block = raster.Block

// Resampler is safe for concurrent use.
type Resampler struct {
	curve      *curve
	workspaces sync.Pool
}

type workspace struct {
	down, across table
	strips       []byte
}

// New returns a Lanczos-3 Resampler.
func New() *Resampler {
	return &Resampler{curve: newCurve(), workspaces: sync.Pool{New: func() any { return new(workspace) }}}
}

// Resize fills the upright plane dst with the part of src that dst.Extent names. src is stored in the
// given orientation, and both extents are as displayed. The only error is that of ctx.
func (r *Resampler) Resize(ctx context.Context, dst, src raster.Plane, orientation raster.Orientation) error {
	w, _ := r.workspaces.Get().(*workspace)
	defer r.workspaces.Put(w)

	width, height := orientation.Size(src.W, src.H)
	mirrorX, mirrorY := orientation.Mirrored()
	from, to := src.Extent, dst.Extent
	across := newAxis(width, dst.W, (to.X-from.X)/from.W, to.W/from.W, mirrorX)
	down := newAxis(height, dst.H, (to.Y-from.Y)/from.H, to.H/from.H, mirrorY)
	if orientation.Transposed() {
		across, down = down, across
	}
	w.down.fill(r.curve, down)
	w.across.fill(r.curve, across)
	left, span := w.across.trim()
	span = raster.WholeBlocks(span)
	outSpan := raster.WholeBlocks(across.out)

	w.strips = resized(w.strips, block*(2*span+outSpan))
	rows, columns, blended := w.strips[:block*span], w.strips[block*span:], w.strips[2*block*span:]
	for y := 0; y < down.out; y += block {
		if err := ctx.Err(); err != nil {
			return err
		}
		filter(rows, span, src.Pix[left:], src.Stride, span, w.down.slice(y, min(y+block, down.out)))
		transpose(columns, block, rows, span, span, block)
		if orientation.Transposed() {
			filter(dst.Pix[y:], dst.Stride, columns, block, block, w.across)
			continue
		}
		filter(blended, block, columns, block, block, w.across)
		transpose(dst.Pix[y*dst.Stride:], dst.Stride, blended, block, block, outSpan)
	}
	return nil
}

// Memory bounds what Resize allocates between pictures whose longest sides are given.
func Memory(srcSide, dstSide int) int64 {
	const strips, weights = 2 * block, 2 * 2 * (2*radius + 4)
	return (strips + weights) * int64(srcSide+dstSide+2*block)
}

// resized returns a slice of length n with arbitrary contents, reusing s if it can.
func resized[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	return s[:n]
}
