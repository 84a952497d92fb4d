package imageops

import (
	"context"
	"errors"
	"image"
	"slices"

	"github.com/reprint/reprint/imageops/internal/colour"
	"github.com/reprint/reprint/imageops/internal/raster"
)

// decoder is a format's parsed header. It may leave out whatever the request does not need.
type decoder interface {
	Describe() raster.Facts
	// Decode gives the picture as stored, or the first frame, in planes from arena.
	Decode(ctx context.Context, data []byte, need raster.Request, arena *raster.Arena) (*raster.Image, error)
	// Memory bounds what Decode allocates, in Go and in C.
	Memory(need raster.Request) int64
}

// source is a picture to scale from. Its planes are as stored, and their extents as displayed.
type source struct {
	*raster.Image
	orientation raster.Orientation
	bounds      raster.Box
	colours     colour.Transform
}

// needs says how much of the original to decode. A smart crop looks at all of it.
func (i Info) needs(targets []target) raster.Request {
	need := i.request(targets)
	if slices.ContainsFunc(targets, target.isSmart) {
		need.Region = raster.Box{}
	}
	return need
}

func (p *Processor) decode(ctx context.Context, info Info, data []byte, need raster.Request, arena *raster.Arena) (source, error) {
	img, err := info.decoder.Decode(ctx, data, need, arena)
	if err != nil {
		return source{}, info.explain(ctx, err)
	}
	return p.display(info, img), ctx.Err()
}

// display leaves the decoder's own picture as it is.
func (p *Processor) display(info Info, stored *raster.Image) source {
	img := &raster.Image{Model: stored.Model, Planes: slices.Clone(stored.Planes), Coding: stored.Coding}
	for c, plane := range img.Planes {
		img.Planes[c].Extent = info.orientation.Display(plane.Extent, info.Width, info.Height)
	}
	return source{img, info.orientation, boxOf(image.Rect(0, 0, info.Width, info.Height)), p.colours.Transform(img, info.facts.Profile)}
}

// explain blames the file for a decoder's error, unless the cause lies elsewhere.
func (i Info) explain(ctx context.Context, err error) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, raster.ErrNoMemory):
		return err
	}
	return badImage(i.Format, err)
}

// badImage words a decoder's error for the user.
func badImage(format Format, err error) *Error {
	if feature, ok := errors.AsType[raster.UnsupportedError](err); ok {
		return errorf(Unsupported, "the %s file uses %s, which cannot be read", format.title(), feature)
	}
	return errorf(Corrupt, "the %s file is damaged: %v", format.title(), err)
}
