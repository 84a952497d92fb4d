package imageops

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/reprint/reprint/imageops/internal/raster"
)

// minReuse is how much finer a version must be to stand in for the original. From about twice as fine,
// the first resize has only touched detail that the second removes.
const minReuse = 1.9

const (
	filterReach    = 5 // How many samples beyond a crop the resampler looks, at most.
	coarsestSample = 4 // How many pixels a stored sample covers, at most.
)

// request says how much of the original the targets need.
func (i Info) request(targets []target) raster.Request {
	need := raster.Request{Shrink: math.Inf(1), ChromaShrink: math.Inf(1), Quality: finestQuality(targets)}
	left, top, right, bottom := math.Inf(1), math.Inf(1), 0.0, 0.0
	for _, t := range targets {
		cellW, cellH := t.chromaCell(raster.YCbCr)
		need.Shrink = min(need.Shrink, t.shrink())
		need.ChromaShrink = min(need.ChromaShrink, t.chromaShrink())
		marginX := filterReach * max(float64(cellW)*t.crop.W/float64(t.picture.Dx()), coarsestSample)
		marginY := filterReach * max(float64(cellH)*t.crop.H/float64(t.picture.Dy()), coarsestSample)
		left, right = min(left, t.crop.X-marginX), max(right, t.crop.X+t.crop.W+marginX)
		top, bottom = min(top, t.crop.Y-marginY), max(bottom, t.crop.Y+t.crop.H+marginY)
	}
	need.Region = i.orientation.Store(raster.Box{X: left, Y: top, W: right - left, H: bottom - top}, i.Width, i.Height)
	return need
}

// finestQuality is the highest quality at which a target is saved, or 0 if any would show faint errors.
func finestQuality(targets []target) (finest int) {
	for _, t := range targets {
		if !t.hidesFaintErrors() {
			return 0
		}
		finest = max(finest, t.quality())
	}
	return finest
}

// hidesFaintErrors reports whether the target is rounded about as a JPEG of its quality is, and not sharpened.
func (t target) hidesFaintErrors() bool {
	return t.Sharpen == 0 && (t.Format == JPEG || (t.Format == WebP || t.Format == AVIF) && !t.Lossless)
}

// allowsRoughness reports whether a rough resize would go unseen. In photographs, a coarse encoder hides it.
// In a fine grating it leaves faint streaks, so it must follow a reduced decode, which errs more on gratings.
// Every target has a say, since any may be the source of another.
func allowsRoughness(original *raster.Image, targets []target) bool {
	const finestHiding = 85
	quality := finestQuality(targets)
	return original.Planes[0].Averaged && quality > 0 && quality <= finestHiding
}

// chromaShrink is how many of the original's pixels a decoded sample of chroma may cover.
func (t target) chromaShrink() float64 {
	cellW, cellH := t.chromaCell(raster.YCbCr)
	shrink := t.shrink() * float64(min(cellW, cellH))
	if cellH > 1 && t.quality() <= DefaultQuality {
		// The encoder rounds away nearly all of the top quarter of chroma's frequencies.
		return shrink * 4 / 3
	}
	return shrink
}

// chromaCell is the size, in the target's pixels, of a sample of any plane but the first.
func (t target) chromaCell(model raster.Model) (w, h int) {
	if !t.staysPlanar(model) {
		return 1, 1
	}
	return t.jpegOptions().Chroma.Cell()
}

// scale crops, resizes and turns the original for each target. It goes from the finest to the coarsest,
// so that small versions can come from larger ones. A picture may share planes with the original.
func (p *Processor) scale(ctx context.Context, original *raster.Image, orientation raster.Orientation, targets []target, arena *raster.Arena) ([]*raster.Image, error) {
	order := make([]int, len(targets))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(targets[a].shrink(), targets[b].shrink()) })

	resize := p.resampler.Resize
	if allowsRoughness(original, targets) {
		resize = p.resampler.ResizeRoughly
	}
	pictures := make([]*raster.Image, len(targets))
	for _, i := range order {
		picture := &raster.Image{Model: original.Model}
		for c, src := range original.Planes {
			dst, turn := targets[i].plane(original.Model, c), orientation
			if isAlready(src, orientation, dst) {
				picture.Planes = append(picture.Planes, src)
				continue
			}
			dst = arena.Plane(dst.W, dst.H, dst.Extent)
			for _, made := range pictures {
				if made != nil && canStandIn(made.Planes[c], src, dst) {
					src, turn = made.Planes[c], 0
				}
			}
			if err := resize(ctx, dst, src, turn); err != nil {
				return nil, err
			}
			picture.Planes = append(picture.Planes, dst)
		}
		pictures[i] = picture
	}
	return pictures, nil
}

// plane is the shape of channel c of the target's picture, without memory.
func (t target) plane(model raster.Model, c int) raster.Plane {
	w, h, extent := t.picture.Dx(), t.picture.Dy(), t.crop
	if c == 0 {
		return raster.Plane{W: w, H: h, Extent: extent}
	}
	// Halved chroma overhangs an odd side by one pixel.
	cellW, cellH := t.chromaCell(model)
	across, down := (w+cellW-1)/cellW, (h+cellH-1)/cellH
	extent.W *= float64(across*cellW) / float64(w)
	extent.H *= float64(down*cellH) / float64(h)
	return raster.Plane{W: across, H: down, Extent: extent}
}

// isAlready reports whether resizing src would only copy it.
func isAlready(src raster.Plane, orientation raster.Orientation, dst raster.Plane) bool {
	mirrorX, mirrorY := orientation.Mirrored()
	upright := !mirrorX && !mirrorY && !orientation.Transposed()
	return upright && !src.Averaged && src.W == dst.W && src.H == dst.H && covers(src.Extent, dst.Extent) && covers(dst.Extent, src.Extent)
}

func covers(have, want raster.Box) bool {
	const slack = 1e-6
	return have.X <= want.X+slack && have.Y <= want.Y+slack &&
		have.X+have.W >= want.X+want.W-slack && have.Y+have.H >= want.Y+want.H-slack
}

// canStandIn reports whether made is a cheaper source for dst than src, and as good.
func canStandIn(made, src, dst raster.Plane) bool {
	have, want := made.Extent, dst.Extent
	fine := float64(made.W)/have.W >= minReuse*float64(dst.W)/want.W && float64(made.H)/have.H >= minReuse*float64(dst.H)/want.H
	return covers(have, want) && fine && density(made) < density(src)
}

func density(p raster.Plane) float64 { return float64(p.W) * float64(p.H) / (p.Extent.W * p.Extent.H) }
