package imageops

import (
	"github.com/reprint/reprint/imageops/internal/colour"
	"github.com/reprint/reprint/imageops/internal/deflate"
	"github.com/reprint/reprint/imageops/internal/gifcodec"
	"github.com/reprint/reprint/imageops/internal/heifcodec"
	"github.com/reprint/reprint/imageops/internal/pngcodec"
	"github.com/reprint/reprint/imageops/internal/quantize"
	"github.com/reprint/reprint/imageops/internal/raster"
	"github.com/reprint/reprint/imageops/internal/resample"
	"github.com/reprint/reprint/imageops/internal/webpcodec"
)

// Memory is an upper estimate of the peak bytes that Process needs for these versions, in Go and in C.
// It includes the outputs, but not the original's own bytes. It is 0 where Process would refuse at once.
func (i Info) Memory(versions []Version) int64 {
	if i.decoder == nil {
		return 0
	}
	targets, err := i.plan(versions)
	if err != nil {
		return 0
	}
	const previews = 1 << 20
	channels := int64(4)
	if i.Format == TIFF {
		channels = int64(raster.CMYKA.Channels())
	}
	// Planes, files and the encoders of animations are held to the end. The room to finish in is reused.
	held, finishing := i.decoder.Memory(i.needs(targets))+colour.Memory(i.facts.Profile)+previews, int64(0)
	longest := 0
	for _, t := range targets {
		file, encoder := t.largestFile(), t.encoderMemory()
		if t.MaxBytes > 0 || t.keepsPalette() {
			encoder += 2 * file * int64(t.frames) // The tries that are kept.
		}
		if t.animated() {
			file, encoder = encoder, 0
		}
		held += channels*raster.PlaneMemory(t.picture.Dx(), t.picture.Dy()) + file
		finishing = max(finishing, t.stepMemory()+encoder)
		longest = max(longest, t.canvas.X, t.canvas.Y)
	}
	return held + finishing + resample.Memory(max(i.Width, i.Height, longest), longest)
}

// stepMemory allows four planes for each step that runs.
func (t target) stepMemory() int64 {
	sets := int64(1) // In sRGB.
	mayHaveAlpha := t.original.Format != JPEG
	for _, runs := range []bool{t.Grayscale, t.Blur > 0, t.Sharpen > 0, t.padded() || mayHaveAlpha, len(t.marks) > 0} {
		if runs {
			sets++
		}
	}
	total := 4 * sets * raster.PlaneMemory(t.canvas.X, t.canvas.Y)
	if sigma := max(t.Blur, t.Sharpen); sigma > 0 {
		total += resample.BlurMemory(max(t.canvas.X, t.canvas.Y), sigma)
	}
	for _, m := range t.marks {
		const planes = 2 * (4 + 3) // For luma and for chroma, before and after conversion.
		size := m.picture.Bounds().Size()
		total += planes*raster.PlaneMemory(m.clip.Dx(), m.clip.Dy()) + resample.Memory(max(size.X, size.Y), max(t.canvas.X, t.canvas.Y))
	}
	return total
}

func (t target) encoderMemory() int64 {
	const jpegTables, jpegRows = 512 << 10, 64
	plane := raster.PlaneMemory(t.canvas.X, t.canvas.Y)
	interleaved := 5 * plane // With the slack of its size class.
	switch t.Format {
	case PNG:
		if t.keepsPalette() || t.MaxBytes > 0 {
			return pngcodec.EncodeMemory(t.canvas) + interleaved + quantize.Memory(area(t.canvas)) + deflate.Smallest.Memory()
		}
		return pngcodec.EncodeMemory(t.canvas)
	case GIF:
		return gifcodec.EncodeMemory(t.canvas, t.frames)
	case WebP:
		return interleaved + webpcodec.EncodeMemory(t.canvas, t.frames, t.Lossless)
	case AVIF:
		return heifcodec.EncodeMemory(t.canvas)
	default:
		total := jpegTables + jpegRows*int64(t.canvas.X) + interleaved + 2*t.largestFile() // Its buffer grows by doubling.
		if t.Progressive {
			total += 6 * plane // Every coefficient is held.
		}
		return total
	}
}

// largestFile is the size of a still picture of noise, with its spare capacity.
func (t target) largestFile() int64 {
	bytesPerPixel := int64(1)
	switch {
	case t.Format != JPEG:
		bytesPerPixel = 5
	case t.quality() > 85 || t.Chroma != Chroma420:
		bytesPerPixel = 3
	}
	return bytesPerPixel * int64(raster.WholeBlocks(t.canvas.X)) * int64(raster.WholeBlocks(t.canvas.Y))
}
