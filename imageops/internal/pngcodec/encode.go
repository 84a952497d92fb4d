package pngcodec

import (
	"context"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"

	"github.com/reprint/reprint/imageops/internal/deflate"
	"github.com/reprint/reprint/imageops/internal/raster"
	"github.com/reprint/reprint/imageops/internal/scanline"
	"github.com/reprint/reprint/internal/buffer"
)

// EncodeMemory bounds what encoding a picture of that size allocates, the file included.
func EncodeMemory(size image.Point) int64 {
	const rowsInHand = 4
	return 3*int64(buffer.Capacity(deflate.Bound((4*size.X+1)*(size.Y+rowsInHand)))) + deflate.Normal.Memory()
}

// Encode writes a Gray, RGB or RGBA picture. exif may be nil.
func Encode(ctx context.Context, img *raster.Image, exif []byte, arena *raster.Arena) ([]byte, error) {
	size, channels := img.Bounds().Size(), len(img.Planes)
	stride := 1 + channels*size.X
	filtered, straight := arena.Bytes(stride*size.Y), img.StraightRows(arena)
	row, above := arena.Bytes(stride-1), arena.Bytes(stride-1)
	clear(above)
	for y := range size.Y {
		if channels == 1 {
			copy(row, img.Planes[0].Row(y))
		} else {
			scanline.Interleave(row, straight(y))
		}
		filtered[y*stride] = byte(scanline.Paeth)
		scanline.PaethResiduals(filtered[y*stride+1:][:stride-1], row, above, channels)
		row, above = above, row
	}
	stream, err := deflate.CompressResiduals(ctx, filtered, arena)
	if err != nil {
		return nil, err
	}
	colourType := [...]byte{1: typeGray, 3: typeRGB, 4: typeRGBA}[channels]
	return finish(start(size, 8, colourType), exif, stream), nil
}

// EncodePaletted writes as few bits a pixel as the palette needs. Its transparent colours should come first.
func EncodePaletted(ctx context.Context, img *image.Paletted, exif []byte, level deflate.Level, arena *raster.Arena) ([]byte, error) {
	size, depth := img.Rect.Size(), 1
	for 1<<depth < len(img.Palette) {
		depth *= 2
	}
	stride := 1 + (size.X*depth+7)/8
	packed := arena.Bytes(stride * size.Y)
	clear(packed)
	for y := range size.Y {
		row := packed[y*stride+1:]
		for x, index := range img.Pix[y*img.Stride:][:size.X] {
			at := uint(x * depth)
			row[at/8] |= index << (8 - uint(depth) - at%8)
		}
	}
	stream, err := deflate.Compress(ctx, packed, level, arena)
	if err != nil {
		return nil, err
	}
	var colours, alphas []byte
	translucent := 0
	for i, entry := range img.Palette {
		c, _ := color.NRGBAModel.Convert(entry).(color.NRGBA)
		if colours, alphas = append(colours, c.R, c.G, c.B), append(alphas, c.A); c.A < 255 {
			translucent = i + 1
		}
	}
	file := appendChunk(start(size, byte(depth), typePalette), "PLTE", colours)
	if translucent > 0 {
		file = appendChunk(file, "tRNS", alphas[:translucent])
	}
	return finish(file, exif, stream), nil
}

func start(size image.Point, depth, colourType byte) []byte {
	fields := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(size.X)), uint32(size.Y))
	return appendChunk([]byte(Signature), "IHDR", append(fields, depth, colourType, 0, 0, 0))
}

func finish(head, exif, stream []byte) []byte {
	file := append(make([]byte, 0, len(head)+len(exif)+len(stream)+3*framing), head...)
	if exif != nil {
		file = appendChunk(file, "eXIf", exif)
	}
	return appendChunk(appendChunk(file, "IDAT", stream), "IEND", nil)
}

func appendChunk(file []byte, name string, payload []byte) []byte {
	file = binary.BigEndian.AppendUint32(file, uint32(len(payload)))
	file = append(append(file, name...), payload...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[len(file)-len(payload)-len(name):]))
}
