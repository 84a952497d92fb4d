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

const (
	wasmLibrary = "WebAssembly"
	wasmMemory  = 192 << 20 // To compile a module, the first time.
)

// wasmDecoder gives each tile to the built-in modules as a file of its own. Given the whole file,
// they would drop alpha, turn the picture or not by format, and run to the end whatever the context.
type wasmDecoder struct {
	kind    string
	largest image.Point
}

func (wasmDecoder) close() {}

func (w wasmDecoder) decode(it *item, use func(*tile) error) error {
	decode, brand := avif.Decode, "avif"
	if w.kind == kindHEVC {
		if _, err := hevcUnits(it, w.largest); err != nil {
			return err
		}
		decode, brand = heic.Decode, "heic"
	}
	decoded, err := decode(bytes.NewReader(standalone(it, brand)))
	if err != nil {
		return errors.New("its pixels cannot be decoded")
	}
	mend(decoded)
	const unspecified = 2
	t := &tile{size: decoded.Bounds().Size(), bits: 8, coding: raster.Coding{Matrix: unspecified}}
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

// mend repairs a picture that the HEIC module hands over after freeing it: its allocator may have written on
// its first and last bytes. Those are taken from the neighbouring rows.
func mend(decoded image.Image) {
	const head, tail = 24, 4
	patch := func(first, last []byte, firstStride, lastStride int) {
		if len(first) >= firstStride+head && len(last) >= lastStride+tail {
			for i := head - 1; i >= 0; i-- {
				first[i] = first[i+firstStride]
			}
			copy(last[len(last)-tail:], last[len(last)-tail-lastStride:])
		}
	}
	switch img := decoded.(type) {
	case *image.YCbCr:
		patch(img.Y, img.Cr, img.YStride, img.CStride)
	case *image.Gray:
		patch(img.Pix, img.Pix, img.Stride, img.Stride)
	case *image.NRGBA:
		patch(img.Pix, img.Pix, img.Stride, img.Stride)
	}
}

// standalone makes a file of one tile, without its crop or turn.
func standalone(it *item, brand string) []byte {
	const full, first = "\x00\x00\x00\x00", "\x00\x01" // A box's version and flags; the number of the item.
	var properties, links []byte
	for _, p := range it.properties {
		if slices.Contains([]string{"hvcC", "av1C", "ispe", "pixi", "colr"}, p.name) {
			properties, links = append(properties, newBox(p.name, p.body)...), append(links, byte(len(links)+1))
		}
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
