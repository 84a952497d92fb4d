package heifcodec

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"image"
	"slices"

	"github.com/gen2brain/avif"
	"github.com/gen2brain/heic"

	"github.com/reprint/reprint/imageops/internal/raster"
	"github.com/reprint/reprint/internal/buffer"
)

const wasmMemory = 192 << 20 // To compile a module, the first time.

var errBadPixels = errors.New("its pixels cannot be decoded")

// wasmDecoder gives each tile to the built-in modules as a file of its own. Given the whole file,
// they would drop alpha, turn the picture or not by format, and run to the end whatever the context.
type wasmDecoder struct {
	kind    string
	largest image.Point
}

func (wasmDecoder) close() {}

func (w wasmDecoder) decode(it *item, use func(*tile) error) error {
	decode := w.decodeAV1
	if w.kind == kindHEVC {
		decode = w.decodeHEVC
	}
	decoded, coding, err := decode(it)
	if err != nil {
		return err
	}
	t := &tile{size: decoded.Bounds().Size(), bits: 8, coding: coding}
	if src, ok := decoded.(*image.YCbCr); ok {
		formats := map[image.YCbCrSubsampleRatio]int32{image.YCbCrSubsampleRatio420: 1, image.YCbCrSubsampleRatio422: 2, image.YCbCrSubsampleRatio444: 3}
		t.setSampling(formats[src.SubsampleRatio])
		t.planes, t.strides = [3][]byte{src.Y, src.Cb, src.Cr}, [3]int{src.YStride, src.CStride, src.CStride}
		return use(t)
	}
	img, err := raster.Split(context.Background(), decoded, &raster.Arena{Pool: new(buffer.Pool)})
	if err != nil {
		return err
	}
	t.model, t.cell = min(img.Model, raster.RGB), image.Pt(1, 1)
	for c := range t.model.Channels() {
		t.planes[c], t.strides[c] = img.Planes[c].Pix, img.Planes[c].Stride
	}
	return use(t)
}

func (wasmDecoder) decodeAV1(it *item) (image.Image, raster.Coding, error) {
	decoded, err := avif.Decode(bytes.NewReader(standalone(it, "avif", nil)))
	if err != nil {
		return nil, raster.Coding{}, errBadPixels
	}
	// A tile is opaque. The module reports success for a damaged one, and leaves its pixels unwritten.
	if img, ok := decoded.(interface{ Opaque() bool }); ok && !img.Opaque() {
		return nil, raster.Coding{}, errBadPixels
	}
	return decoded, raster.Coding{}, nil
}

func (w wasmDecoder) decodeHEVC(it *item) (image.Image, raster.Coding, error) {
	_, coding, err := hevcUnits(it, w.largest)
	inWasm := heic.Dynamic() != nil
	if err == nil && inWasm {
		err = checkForWasm(it)
	}
	if err != nil {
		return nil, coding, err
	}
	// Some releases of libheif go through RGB and give YCbCr as in JPEG. Told that it is so already, all keep the levels.
	var tags []byte
	if coding.Matrix != matrixGBR {
		tags = []byte("nclx\x00\x01\x00\x0d\x00\x06\x80")
	}
	decoded, err := heic.Decode(bytes.NewReader(standalone(it, "heic", tags)))
	if err != nil {
		return nil, coding, errBadPixels
	}
	if inWasm {
		mend(decoded)
	}
	return decoded, coding, nil
}

// checkForWasm refuses the HEVC tiles whose rows the module lays out otherwise than its Go half expects:
// it pads them to 64 samples, and narrows them to 8 bits only on its way to halved chroma.
func checkForWasm(it *item) error {
	const narrowest, beforeFormat, grey, full = 2*48 + 1, 16, 0, 3
	config := reader{rest: it.property("hvcC")}
	config.take(beforeFormat)
	switch format, extraBits := config.number(1)&3, config.number(1)&7; {
	case sizeOf(it).X < narrowest:
		return raster.UnsupportedError("a width under 97 pixels on a machine without libde265")
	case extraBits > 0 && (format == grey || format == full):
		return raster.UnsupportedError("over 8 bits of grey, alpha or 4:4:4 colour on a machine without libde265")
	}
	return nil
}

// mend hides two faults of gen2brain/heic 0.4.5 behind neighbouring samples. It returns a view of memory that it has
// already freed, where its allocator has written links on the first bytes and a size on the last. And its libheif
// takes the outermost samples of halved chroma from the wrong place, which would show as seams between tiles.
func mend(decoded image.Image) {
	size := decoded.Bounds().Size()
	switch img := decoded.(type) {
	case *image.YCbCr:
		mendEnds(img.Y, img.Cr, img.YStride, img.CStride)
		if img.SubsampleRatio != image.YCbCrSubsampleRatio444 {
			mendBorder(raster.Plane{Pix: img.Cb, W: (size.X + 1) / 2, H: len(img.Cb) / img.CStride, Stride: img.CStride})
			mendBorder(raster.Plane{Pix: img.Cr, W: (size.X + 1) / 2, H: len(img.Cr) / img.CStride, Stride: img.CStride})
		}
	case *image.Gray:
		mendEnds(img.Pix, img.Pix, img.Stride, img.Stride)
	case *image.NRGBA:
		mendEnds(img.Pix, img.Pix, img.Stride, img.Stride)
	}
}

func mendEnds(first, last []byte, firstStride, lastStride int) {
	const head, tail = 24, 4
	if len(first) >= 2*firstStride && len(last) >= 2*lastStride {
		copy(first[:head], first[firstStride:])
		copy(last[len(last)-tail:], last[len(last)-tail-lastStride:])
	}
}

func mendBorder(p raster.Plane) {
	if min(p.W, p.H) < 3 {
		return
	}
	copy(p.Row(0), p.Row(1))
	copy(p.Row(p.H-1), p.Row(p.H-2))
	for y := range p.H {
		row := p.Row(y)
		row[0], row[p.W-1] = row[1], row[p.W-2]
	}
}

// standalone makes a file of one tile, without its crop or turn. colr, unless nil, replaces its colour tags and profile.
func standalone(it *item, brand string, colr []byte) []byte {
	const full, first = "\x00\x00\x00\x00", "\x00\x01" // A box's version and flags; the number of the item.
	var properties, links []byte
	add := func(name string, body []byte) {
		properties, links = append(properties, newBox(name, body)...), append(links, byte(len(links)+1))
	}
	for _, p := range it.properties {
		if slices.Contains([]string{"hvcC", "av1C", "ispe", "pixi"}, p.name) || p.name == "colr" && colr == nil {
			add(p.name, p.body)
		}
	}
	if colr != nil {
		add("colr", colr)
	}
	data := it.data()
	head := func(offset int) []byte {
		extent := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(offset)), uint32(len(data)))
		return slices.Concat(
			newBox("ftyp", []byte(brand+full+"mif1"+brand)),
			newBox("meta", []byte(full),
				newBox("hdlr", []byte(full+full+"pict"), make([]byte, 13)),
				newBox("pitm", []byte(full+first)),
				newBox("iloc", []byte(full+"\x44\x00\x00\x01"+first+"\x00\x00\x00\x01"), extent),
				newBox("iinf", []byte(full+"\x00\x01"), newBox("infe", []byte("\x02\x00\x00\x00"+first+"\x00\x00"+it.kind+"\x00"))),
				newBox("iprp", newBox("ipco", properties), newBox("ipma", []byte(full+"\x00\x00\x00\x01"+first), []byte{byte(len(links))}, links))))
	}
	return append(head(len(head(0))+8), newBox("mdat", data)...)
}

func encodeInWasm(ctx context.Context, img *raster.Image, options Options, arena *raster.Arena) ([]byte, error) {
	if options.EXIF != nil {
		return nil, errors.New("keeping the copyright in AVIF needs the system's libheif: install it, or choose another format")
	}
	var file bytes.Buffer
	err := avif.Encode(raster.InterruptibleWriter(ctx, &file), img.Join(arena), avif.Options{
		Quality: options.Quality, QualityAlpha: options.Quality, Speed: speed + 1, ChromaSubsampling: image.YCbCrSubsampleRatio420,
	})
	return file.Bytes(), err
}
