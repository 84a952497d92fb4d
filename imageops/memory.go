package imageops

import (
	"github.com/reprint/reprint/imageops/internal/raster"
	"github.com/reprint/reprint/imageops/internal/resample"
	"github.com/reprint/reprint/internal/buffer"
)

// Memory is an upper estimate of the peak bytes that Process needs for these versions, in Go and in C.
// It includes the outputs, but not the original's own bytes. It is 0 where Process would refuse at once.
func (i Info) Memory(versions []Version) int64 {
	targets, err := i.plan(versions)
	if err != nil || i.decoder == nil {
		return 0
	}
	const (
		channels     = 4
		encoderState = 1536 << 10 // Deflate's tables are the largest.
		encoderRows  = 64         // Bytes for each pixel of width.
	)
	// Planes and files are held to the end. The room to finish in is reused from version to version.
	held, finishing := i.decoder.Memory(i.request(targets)), int64(0)
	longest := 0
	for _, t := range targets {
		w, h := t.canvas.X, t.canvas.Y
		file := t.largestFile()
		held += channels*raster.PlaneMemory(t.picture.Dx(), t.picture.Dy()) + file
		// Two interleaved pictures, and a file's buffer that grows by doubling.
		finishing = max(finishing, 2*int64(buffer.Capacity(channels*w*h))+2*file+encoderRows*int64(w))
		if t.Progressive {
			finishing += 6 * raster.PlaneMemory(w, h) // Every coefficient is held.
		}
		longest = max(longest, w, h)
	}
	return held + finishing + encoderState + resample.Memory(max(i.Width, i.Height, longest), longest)
}

// largestFile is the size of the target's file for a picture of noise, with its spare capacity.
func (t target) largestFile() int64 {
	bytesPerPixel := int64(1)
	switch {
	case t.Format == PNG:
		bytesPerPixel = 8
	case t.quality() > 85:
		bytesPerPixel = 3
	}
	return bytesPerPixel * int64(raster.WholeBlocks(t.canvas.X)) * int64(raster.WholeBlocks(t.canvas.Y))
}
