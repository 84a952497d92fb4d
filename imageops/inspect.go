package imageops

import (
	"bytes"
	"image"
	"strings"

	"github.com/gabriel-vasile/mimetype"

	"github.com/reprint/reprint/imageops/internal/bmpcodec"
	"github.com/reprint/reprint/imageops/internal/gifcodec"
	"github.com/reprint/reprint/imageops/internal/heifcodec"
	"github.com/reprint/reprint/imageops/internal/jpegcodec"
	"github.com/reprint/reprint/imageops/internal/pngcodec"
	"github.com/reprint/reprint/imageops/internal/raster"
	"github.com/reprint/reprint/imageops/internal/tiffcodec"
	"github.com/reprint/reprint/imageops/internal/webpcodec"
)

// Info is what an original's header says. It points into the original's bytes.
type Info struct {
	Format        Format
	Width, Height int // As displayed.
	Frames        int // More than one for an animated GIF or WebP.

	orientation raster.Orientation
	facts       raster.Facts
	decoder     decoder
	fileSize    int
	limits      Limits
}

// Inspect recognises an original by its content and checks it against the limits, without decoding it.
// A bad image gives an [*Error].
func (p *Processor) Inspect(data []byte) (Info, error) {
	format, header, err := readHeader(data)
	switch {
	case format == "":
		return Info{}, notAnImage(data)
	case err != nil:
		return Info{}, badImage(format, err)
	}
	facts := header.Describe()
	info := Info{
		Format: format, Frames: max(facts.Frames, 1),
		orientation: facts.Orientation, facts: facts, decoder: header, fileSize: len(data), limits: p.limits,
	}
	info.Width, info.Height = facts.Orientation.Size(facts.Width, facts.Height)
	if min(info.Width, info.Height) < 1 {
		return Info{}, errorf(Corrupt, "the %s file is damaged: it has no pixels", format.title())
	}
	if err := p.limits.check(info); err != nil {
		return Info{}, err
	}
	return info, nil
}

func (i Info) size() image.Point { return image.Pt(i.Width, i.Height) }

// readHeader gives no format where data starts as none does.
func readHeader(data []byte) (format Format, header decoder, err error) {
	switch {
	case bytes.HasPrefix(data, []byte(jpegcodec.Signature)):
		header, err = jpegcodec.ReadHeader(data)
		return JPEG, header, err
	case bytes.HasPrefix(data, []byte(pngcodec.Signature)):
		header, err = pngcodec.ReadHeader(data)
		return PNG, header, err
	case bytes.HasPrefix(data, []byte(gifcodec.Signature)):
		header, err = gifcodec.ReadHeader(data)
		return GIF, header, err
	case webpcodec.Matches(data):
		header, err = webpcodec.ReadHeader(data)
		return WebP, header, err
	case heifcodec.MatchesAVIF(data):
		header, err = heifcodec.ReadHeader(data)
		return AVIF, header, err
	case heifcodec.Matches(data):
		header, err = heifcodec.ReadHeader(data)
		return HEIC, header, err
	case tiffcodec.Matches(data):
		header, err = tiffcodec.ReadHeader(data)
		return TIFF, header, err
	case bmpcodec.Matches(data):
		header, err = bmpcodec.ReadHeader(data)
		return BMP, header, err
	}
	return "", nil, nil
}

// notAnImage says what the file is instead.
func notAnImage(data []byte) *Error {
	if len(data) == 0 {
		return errorf(Corrupt, "the file is empty")
	}
	if bytes.Contains(data[:min(len(data), 24)], []byte("\x00\rIHDR")) || bytes.HasPrefix(data, []byte(pngcodec.Signature[:4])) {
		return errorf(Corrupt, "the PNG file is damaged: its signature is altered, as by a transfer in text mode")
	}
	content := mimetype.Detect(data)
	mediaType, _, _ := strings.Cut(content.String(), ";")
	what := "of no known kind"
	if kind := strings.ToUpper(strings.TrimPrefix(content.Extension(), ".")); kind != "" {
		what = kind + " (" + mediaType + ")"
	}
	return errorf(Unsupported, "the file is not a JPEG, PNG, GIF, WebP, HEIC, AVIF, TIFF or BMP image: its content is %s", what)
}
