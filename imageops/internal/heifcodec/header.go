// Package heifcodec reads HEIC and AVIF, which share a container, and writes AVIF. It reads the container
// itself, so that a header costs no library and tiles go straight into planes. Tiles are decoded by the
// system's libde265 and dav1d or, where they are missing, by slower WebAssembly builds.
package heifcodec

import (
	"bytes"
	"errors"
	"image"
	"math"
	"slices"
	"strconv"

	"github.com/reprint/reprint/imageops/internal/raster"
)

// The kinds of coded item.
const (
	kindHEVC = "hvc1"
	kindAV1  = "av01"
)

// maxTileSide is beyond what either codec's levels allow.
const maxTileSide = 1 << 16

// Header is what the container says of its main picture. An image sequence is read as that picture.
type Header struct {
	raster.Facts

	colours, alpha *layer // alpha may be nil.
	premultiplied  bool
	origin         image.Point    // Of the clean aperture, whose size the Facts give.
	coding         *raster.Coding // Nil where it is left to the bitstream.
	fileSize       int
}

// layer is a coded picture, in one tile or in rows of them.
type layer struct {
	size, tile image.Point
	columns    int
	tiles      []*item
}

// MatchesAVIF reports whether data starts as an AVIF file does.
func MatchesAVIF(data []byte) bool { return hasBrand(data, "avif", "avis") }

// Matches reports whether data starts as any HEIF file does.
func Matches(data []byte) bool {
	return hasBrand(data, "heic", "heix", "heim", "heis", "hevc", "hevx", "mif1", "msf1")
}

func hasBrand(data []byte, brands ...string) bool {
	if len(data) < 8 || string(data[4:8]) != "ftyp" {
		return false
	}
	for brand := range slices.Chunk(child(data, "ftyp"), 4) {
		if slices.Contains(brands, string(brand)) {
			return true
		}
	}
	return false
}

// ReadHeader reads the index. The container's turn is the orientation: EXIF only repeats it.
func ReadHeader(data []byte) (*Header, error) {
	x, err := readIndex(data)
	if err != nil {
		return nil, err
	}
	h := &Header{fileSize: len(data)}
	if h.colours, err = readLayer(x.primary); err != nil {
		return nil, err
	}
	h.Width, h.Height = h.colours.size.X, h.colours.size.Y
	for _, p := range slices.Concat(h.colours.tiles[0].properties, x.primary.properties) {
		if p.name == "colr" {
			h.readColour(p.body)
		}
	}
	h.Uncropped = h.colours.size
	h.readTransforms(x.primary.properties)

	var exif, xmp, alpha *item
	for _, it := range x.items {
		switch {
		case it.kind == "Exif" && exif == nil:
			exif = it
		case it.isXMP && it.refersTo(x.primary, "cdsc"):
			xmp = it
		case it.refersTo(x.primary, "auxl") && isAlpha(it.property("auxC")):
			alpha = it
		}
	}
	if exif != nil {
		r := reader{rest: exif.data()}
		r.take(r.number(4))
		h.Metadata.EXIF = r.rest
	}
	if xmp != nil {
		h.Metadata.XMP = xmp.data()
	}
	if alpha != nil {
		h.premultiplied = x.primary.refersTo(alpha, "prem")
		if h.alpha, err = readLayer(alpha); err == nil && h.alpha.size != h.colours.size {
			err = raster.UnsupportedError("transparency of another size than the picture")
		}
	}
	return h, err
}

func isAlpha(auxC []byte) bool {
	return bytes.Contains(auxC, []byte(":auxiliary:alpha\x00")) || bytes.Contains(auxC, []byte(":hevc:2015:auxid:1\x00"))
}

func readLayer(it *item) (*layer, error) {
	l := &layer{size: sizeOf(it), columns: 1, tiles: []*item{it}}
	rows := 1
	if it.kind == "grid" {
		r := reader{rest: it.data()}
		long := r.number(2)&1 != 0
		rows, l.columns = r.number(1)+1, r.number(1)+1
		l.size, l.tiles = image.Pt(r.wide(long), r.wide(long)), it.references["dimg"]
		if r.err != nil || len(l.tiles) != rows*l.columns {
			return nil, raster.ErrCutShort
		}
	}
	for _, tile := range l.tiles {
		switch {
		case tile.kind != kindHEVC && tile.kind != kindAV1:
			return nil, raster.UnsupportedError("pictures of the kind " + strconv.Quote(tile.kind))
		case tile.cutShort || len(tile.extents) == 0:
			return nil, raster.ErrCutShort
		}
	}
	l.tile = sizeOf(l.tiles[0])
	// Tiles must cover the picture, and none may lie wholly outside it or dwarf it.
	fits := func(side, tile, count int) bool {
		const smallTile = 4096
		return side > 0 && tile <= min(max(2*side, smallTile), maxTileSide) && tile*count >= side && tile*(count-1) < side
	}
	if !fits(l.size.X, l.tile.X, l.columns) || !fits(l.size.Y, l.tile.Y, rows) {
		return nil, errors.New("its tiles do not match its size")
	}
	return l, nil
}

func sizeOf(it *item) image.Point {
	r, _, _ := openFull(it.property("ispe"))
	return image.Pt(r.number(4), r.number(4))
}

func (h *Header) readColour(colr []byte) {
	r := reader{rest: colr}
	switch string(r.take(4)) {
	case "prof", "rICC":
		h.Profile = r.rest
	case "nclx":
		h.coding = &raster.Coding{Primaries: r.number(2), Transfer: r.number(2), Matrix: r.number(2), Limited: r.number(1)&0x80 == 0}
	}
}

// readTransforms folds the crops, turns and flips, in their order, into one crop and one orientation.
func (h *Header) readTransforms(properties []box) {
	for _, p := range properties {
		r := reader{rest: p.body}
		switch p.name {
		case "irot":
			for range r.number(1) & 3 {
				h.Orientation = h.Orientation.TurnedLeft()
			}
		case "imir":
			sideways := r.number(1)&1 != 0
			h.Orientation = h.Orientation.Flipped(sideways, !sideways)
		case "clap":
			h.readAperture(&r)
		}
	}
}

// readAperture ignores a crop that does not lie within the picture.
func (h *Header) readAperture(r *reader) {
	ratio := func() float64 { return float64(int32(r.number(4))) / float64(max(r.number(4), 1)) }
	width, height := h.Orientation.Size(h.Width, h.Height)
	crop := raster.Box{W: math.Round(ratio()), H: math.Round(ratio())}
	crop.X, crop.Y = math.Floor(ratio()+(float64(width)-crop.W)/2), math.Floor(ratio()+(float64(height)-crop.H)/2)
	if r.err != nil || min(crop.W, crop.H) < 1 || crop.Intersect(raster.Box{W: float64(width), H: float64(height)}) != crop {
		return
	}
	crop = h.Orientation.Store(crop, width, height)
	h.origin, h.Width, h.Height = h.origin.Add(image.Pt(int(crop.X), int(crop.Y))), int(crop.W), int(crop.H)
}
