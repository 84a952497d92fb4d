package imageops

import (
	"bytes"
	"net/http"
	"strings"

	"github.com/reprint/reprint/imageops/internal/jpegcodec"
	"github.com/reprint/reprint/imageops/internal/pngcodec"
	"github.com/reprint/reprint/imageops/internal/raster"
)

// Info is what an original's header says.
type Info struct {
	Format        Format
	Width, Height int // As displayed.

	orientation raster.Orientation
	scans       int
	decoder     decoder
}

// Inspect recognises an original by its content and checks it against the limits, without decoding it.
// A bad image gives an [*Error].
func (p *Processor) Inspect(data []byte) (Info, error) {
	info, err := readHeader(data)
	if err != nil {
		return Info{}, err
	}
	info.Width, info.Height = info.orientation.Size(info.Width, info.Height)
	if err := p.limits.check(info); err != nil {
		return Info{}, err
	}
	return info, nil
}

// readHeader gives the size as stored.
func readHeader(data []byte) (Info, error) {
	switch {
	case len(data) == 0:
		return Info{}, errorf(Corrupt, "the file is empty")
	case bytes.HasPrefix(data, []byte(jpegcodec.Signature)):
		h, err := jpegcodec.ReadHeader(data)
		if err != nil {
			return Info{}, badImage(JPEG, err)
		}
		return Info{Format: JPEG, Width: h.Width, Height: h.Height, orientation: h.Orientation, scans: h.Scans, decoder: h}, nil
	case bytes.HasPrefix(data, []byte(pngcodec.Signature)):
		h, err := pngcodec.ReadHeader(data)
		if err != nil {
			return Info{}, badImage(PNG, err)
		}
		return Info{Format: PNG, Width: h.Width, Height: h.Height, orientation: h.Orientation, decoder: h}, nil
	}
	content, _, _ := strings.Cut(http.DetectContentType(data), ";")
	return Info{}, errorf(Unsupported, "the file is not a JPEG or PNG image: its content is %s", content)
}
