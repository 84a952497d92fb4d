package imageops

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/reprint/reprint/imageops/internal/colour"
	"github.com/reprint/reprint/imageops/internal/raster"
	"github.com/reprint/reprint/imageops/internal/scanline"
)

// Sigmas, in pixels. The defaults are what "true" means.
const (
	defaultBlur    = 2
	defaultSharpen = 0.75
	maxSigma       = 100
)

// parseSigma reads a number, a switch, or ImageMagick's RADIUSxSIGMA.
func parseSigma(option, text string, whenOn float64) (float64, error) {
	sigma, err := strconv.ParseFloat(text[strings.IndexByte(text, 'x')+1:], 64)
	if err == nil && sigma >= 0 && sigma <= maxSigma {
		return sigma, nil
	}
	switch on, err := parseSwitch(option, text); {
	case err != nil:
		return 0, fmt.Errorf("%s %q must be true, false or a sigma from 0 to %d pixels", option, text, maxSigma)
	case on:
		return whenOn, nil
	}
	return 0, nil
}

func grayscale(_ context.Context, picture *raster.Image, t target, arena *raster.Arena) (*raster.Image, error) {
	if !t.Grayscale {
		return picture, nil
	}
	luma := picture.Planes[0]
	if picture.Model == raster.RGB || picture.Model == raster.RGBA {
		luma = arena.Like(luma)
		for y, rows := 0, make([][]byte, 4); y < luma.H; y++ {
			colour.Luma(luma.Row(y), picture.Rows(rows, y))
		}
	}
	if picture.Model == raster.RGBA {
		return &raster.Image{Model: raster.RGBA, Planes: []raster.Plane{luma, luma, luma, picture.Planes[3]}}, nil
	}
	return &raster.Image{Model: raster.Gray, Planes: []raster.Plane{luma}}, nil
}

func (p *Processor) blur(ctx context.Context, picture *raster.Image, t target, arena *raster.Arena) (*raster.Image, error) {
	if t.Blur == 0 {
		return picture, nil
	}
	out := &raster.Image{Model: picture.Model}
	for _, src := range picture.Planes {
		dst, cell := arena.Like(src), picture.Cell(src)
		if err := p.resampler.Blur(ctx, dst, src, t.Blur/float64(cell.X), t.Blur/float64(cell.Y)); err != nil {
			return nil, err
		}
		out.Planes = append(out.Planes, dst)
	}
	return out, nil
}

// sharpen adds once more the detail that a blur would take away. It leaves chroma alone.
func (p *Processor) sharpen(ctx context.Context, picture *raster.Image, t target, arena *raster.Arena) (*raster.Image, error) {
	if t.Sharpen == 0 {
		return picture, nil
	}
	out, unsharp := &raster.Image{Model: picture.Model}, scanline.NewWeights(2, -1, 0, 0)
	for c, src := range picture.Planes {
		if c > 0 && picture.Model == raster.YCbCr {
			out.Planes = append(out.Planes, src)
			continue
		}
		dst := arena.Like(src)
		if err := p.resampler.Blur(ctx, dst, src, t.Sharpen, t.Sharpen); err != nil {
			return nil, err
		}
		for y := range dst.H {
			scanline.Mix(dst.Row(y), src.Row(y), dst.Row(y), dst.Row(y), unsharp)
		}
		out.Planes = append(out.Planes, dst)
	}
	return out, nil
}
