package webpcodec

import (
	"context"
	"encoding/binary"
	"image"

	"github.com/reprint/reprint/imageops/internal/raster"
)

// Options say how a WebP is written.
type Options struct {
	Quality  int // From 1 to 100, unless Lossless.
	Lossless bool
	Plays    int    // Of an animation; 0 is for ever.
	EXIF     []byte // May be nil.
}

// EncodeMemory bounds what encoding allocates, the file included.
func EncodeMemory(size image.Point, frames int, lossless bool) int64 {
	// Alpha is compressed as a lossless picture is. Files grow by copying.
	working, file, fixed := int64(64), int64(2*3), int64(4<<20)
	if lossless {
		working, file = 96, 4*3
	}
	if system() == nil {
		working, fixed = 2*working, 96<<20
	}
	return fixed + int64(size.X)*int64(size.Y)*(working+int64(frames)*file)
}

// Encode writes a Gray, RGB or RGBA picture.
func Encode(ctx context.Context, img *raster.Image, options Options, arena *raster.Arena) ([]byte, error) {
	b, err := compress(ctx, img.Join(arena), options)
	if err != nil {
		return nil, err
	}
	return b.file(options.EXIF), nil
}

func compress(ctx context.Context, pixels *image.NRGBA, options Options) (bitstream, error) {
	encode := encodeInGo
	if lib := system(); lib != nil {
		encode = lib.encode
	}
	file, err := encode(ctx, pixels, options)
	if err != nil {
		return bitstream{}, err
	}
	return readBitstream(file[fileHeader:])
}

// Animation writes the frames of one file. Each replaces the rectangle that changed.
type Animation struct {
	Options

	shown    *image.NRGBA
	frames   []byte
	hasAlpha bool
}

// Add appends a Gray, RGB or RGBA frame.
func (a *Animation) Add(ctx context.Context, f raster.Frame, arena *raster.Arena) error {
	pixels, bounds := f.Join(arena), f.Bounds()
	if a.shown == nil {
		a.shown = image.NewNRGBA(bounds)
	} else if bounds = raster.Changed(a.shown, pixels); bounds.Empty() {
		bounds = image.Rect(0, 0, 1, 1)
	}
	copy(a.shown.Pix, pixels.Pix)
	bounds.Min = bounds.Min.Div(2).Mul(2) // Offsets are stored halved.
	part, _ := pixels.SubImage(bounds).(*image.NRGBA)
	b, err := compress(ctx, part, a.Options)
	if err != nil {
		return err
	}
	header := appendUint24(nil, bounds.Min.X/2, bounds.Min.Y/2, bounds.Dx()-1, bounds.Dy()-1, int(f.Delay.Milliseconds()))
	a.frames = appendChunk(a.frames, "ANMF", b.appendTo(append(header, flagReplace)))
	a.hasAlpha = a.hasAlpha || f.Model == raster.RGBA
	return nil
}

// Finish gives the file, after at least one Add.
func (a *Animation) Finish(context.Context, *raster.Arena) ([]byte, error) {
	flags := byte(flagAnimation)
	if a.hasAlpha {
		flags |= flagAlpha
	}
	file := startFile(a.shown.Rect.Size(), flags, a.EXIF, len(a.frames))
	file = appendChunk(file, "ANIM", binary.LittleEndian.AppendUint16([]byte{255, 255, 255, 0}, uint16(a.Plays)))
	return finishFile(append(file, a.frames...), a.EXIF), nil
}
