package imageops

import (
	"context"
	"errors"
	"strings"

	"github.com/reprint/reprint/imageops/internal/raster"
)

// decoder is a format's parsed header. It may leave out whatever the request does not need.
type decoder interface {
	// Decode gives the picture as stored, in planes from arena.
	Decode(ctx context.Context, data []byte, need raster.Request, arena *raster.Arena) (*raster.Image, error)
	// Memory bounds what Decode allocates, in Go and in C.
	Memory(need raster.Request) int64
}

// decode gives the planes as stored, with their extents as displayed.
func (i Info) decode(ctx context.Context, data []byte, need raster.Request, arena *raster.Arena) (*raster.Image, error) {
	img, err := i.decoder.Decode(ctx, data, need, arena)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, raster.ErrNoMemory):
		return nil, err
	case err != nil:
		return nil, badImage(i.Format, err)
	}
	for c, plane := range img.Planes {
		img.Planes[c].Extent = i.orientation.Display(plane.Extent, i.Width, i.Height)
	}
	return img, nil
}

// badImage words a decoder's error for the user.
func badImage(format Format, err error) *Error {
	name := strings.ToUpper(string(format))
	if feature, ok := errors.AsType[raster.UnsupportedError](err); ok {
		return errorf(Unsupported, "the %s file uses %s, which cannot be read", name, feature)
	}
	return errorf(Corrupt, "the %s file is damaged: %v", name, err)
}
