package tiffcodec

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"math/bits"
	"slices"

	"github.com/klauspost/compress/zlib"
	"golang.org/x/image/ccitt"
	"golang.org/x/image/tiff/lzw"

	"github.com/reprint/reprint/imageops/internal/colour"
	"github.com/reprint/reprint/imageops/internal/jpegcodec"
	"github.com/reprint/reprint/imageops/internal/raster"
	"github.com/reprint/reprint/imageops/internal/scanline"
)

// The kinds of compression.
const (
	uncompressed = 1
	group3       = 3
	group4       = 4
	lempelZiv    = 5
	jpeg         = 7
	deflate      = 8
	packBits     = 32773
	oldDeflate   = 32946
)

// maxScans is far more than a block's JPEG has: it is nearly always baseline.
const maxScans = 32

func (h *Header) checkCompression() error {
	switch {
	case !slices.Contains([]int{uncompressed, group3, group4, lempelZiv, jpeg, deflate, packBits, oldDeflate}, h.compression):
		return raster.UnsupportedError(fmt.Sprintf("compression %d", h.compression))
	case h.compression == group3 && h.directory.Int(tagGroup3Options, 0) != 0:
		return raster.UnsupportedError("two-dimensional or padded Group 3 fax compression")
	case (h.compression == group3 || h.compression == group4) && h.bits != 1:
		return errors.New("its fax compression does not suit its samples")
	case h.photometric == yCbCr && (h.compression != jpeg || h.separate):
		return raster.UnsupportedError("YCbCr samples outside JPEG compression")
	}
	return nil
}

// open gives the rows of a block, for every compression but JPEG.
func (h *Header) open(block []byte) (io.Reader, error) {
	const lowBitFirst = 2
	var compressed io.Reader = bytes.NewReader(block)
	if h.directory.Int(tagFillOrder, 1) == lowBitFirst {
		compressed = bitReverser{compressed}
	}
	switch h.compression {
	case group3, group4:
		kind := ccitt.Group4
		if h.compression == group3 {
			kind = ccitt.Group3
		}
		return ccitt.NewReader(compressed, ccitt.MSB, kind, h.block.X, h.block.Y, &ccitt.Options{Invert: true}), nil
	case lempelZiv:
		return lzw.NewReader(compressed, lzw.MSB, 8), nil
	case deflate, oldDeflate:
		return zlib.NewReader(compressed)
	case packBits:
		return &runReader{codes: bufio.NewReader(compressed)}, nil
	}
	return compressed, nil
}

// bitReverser turns each byte end for end.
type bitReverser struct{ io.Reader }

func (r bitReverser) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	for i, b := range p[:n] {
		p[i] = bits.Reverse8(b)
	}
	return n, err
}

// runReader undoes PackBits.
type runReader struct {
	codes *bufio.Reader
	run   []byte
	room  [128]byte
}

func (r *runReader) Read(p []byte) (int, error) {
	const idle = 128 // Lower codes start literal bytes, and higher ones repeat a byte.
	for len(r.run) == 0 {
		code, err := r.codes.ReadByte()
		switch {
		case err == nil && code < idle:
			r.run = r.room[:code+1]
			_, err = io.ReadFull(r.codes, r.run)
		case err == nil && code > idle:
			r.run = r.room[:257-int(code)]
			code, err = r.codes.ReadByte()
			scanline.Fill(r.run, code)
		}
		if err != nil {
			return 0, err
		}
	}
	n := copy(p, r.run)
	r.run = r.run[n:]
	return n, nil
}

// readJPEG copies a block into r of the planes, as RGB if it is YCbCr.
func (h *Header) readJPEG(ctx context.Context, block []byte, planes []raster.Plane, r image.Rectangle, arena *raster.Arena) error {
	const marker = 2 // The tables end as a file does, and the block starts as one.
	if tables := h.directory.Field(tagJPEGTables).Bytes; len(tables) > 2*marker && len(block) > marker {
		block = slices.Concat(tables[:len(tables)-marker], block[marker:])
	}
	header, err := jpegcodec.ReadHeader(block)
	if err != nil {
		return err
	}
	errMismatch := errors.New("its JPEG data does not match its directory")
	if header.Width > h.block.X || header.Height > h.block.Y+raster.Block || header.Scans > maxScans {
		return errMismatch
	}
	img, err := header.Decode(ctx, block, raster.Request{}, arena)
	if err != nil {
		return err
	}
	if h.photometric == yCbCr && img.Model == raster.YCbCr {
		img = colour.Expand(img, arena)
	}
	for c, plane := range planes {
		if c >= len(img.Planes) || img.Planes[c].W < r.Dx() || img.Planes[c].H < r.Dy() {
			return errMismatch
		}
		plane.Paste(r, img.Planes[c])
	}
	return nil
}
