package gifcodec

import (
	"bytes"
	"compress/lzw"
	"context"
	"encoding/binary"
	"image"
	"image/color"
	"image/gif"
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/reprint/reprint/imageops/internal/quantize"
	"github.com/reprint/reprint/imageops/internal/raster"
)

// Options say how a GIF is written.
type Options struct {
	Colours int // The most in a frame, from 2 to 256.
	Dither  bool
	Plays   int // 0 is for ever.
	Comment string
}

// EncodeMemory bounds what an Encoder allocates, the file included.
func EncodeMemory(size image.Point, frames int) int64 {
	// Noise takes 12 bits a pixel, in a buffer that grows by copying.
	const pictures, file, frameOverhead = 3*5 + 4, 4, 4 << 10
	pixels := int64(size.X) * int64(size.Y)
	return quantize.Memory(pixels) + pictures*pixels + int64(frames)*(file*pixels+frameOverhead)
}

// Encoder writes the frames of one file. Each holds only what changed, and has its own palette.
type Encoder struct {
	Options

	quantizer      quantize.Quantizer
	compressor     lzw.Writer
	compressed     bytes.Buffer
	file           []byte
	shown, pending *image.NRGBA // What is on the canvas, and the frame that waits to see the next.
	written, ends  time.Duration
	delay          time.Duration
}

// Add appends a Gray, RGB or RGBA frame. Pixels less than half opaque become clear.
func (e *Encoder) Add(ctx context.Context, f raster.Frame, arena *raster.Arena) error {
	next := f.Join(arena)
	if f.Model == raster.RGBA {
		harden(next.Pix)
	}
	if e.pending == nil {
		e.start(next.Rect.Size())
		e.shown, e.pending = image.NewNRGBA(next.Rect), image.NewNRGBA(next.Rect)
	} else if err := e.flush(ctx, f.Model == raster.RGBA && uncovers(e.pending.Pix, next.Pix), arena); err != nil {
		return err
	}
	copy(e.pending.Pix, next.Pix)
	e.delay = f.Delay
	return nil
}

// Finish gives the file, after at least one Add.
func (e *Encoder) Finish(ctx context.Context, arena *raster.Arena) ([]byte, error) {
	err := e.flush(ctx, false, arena)
	return append(e.file, blockTrailer), err
}

func harden(pixels []byte) {
	for ; len(pixels) >= 4; pixels = pixels[4:] {
		if pixels[3] < 128 {
			clear(pixels[:4])
		} else {
			pixels[3] = 255
		}
	}
}

// uncovers reports whether a pixel turns clear, which drawing over the canvas cannot do.
func uncovers(before, after []byte) bool {
	for i := 3; i < len(after); i += 4 {
		if after[i] < before[i] {
			return true
		}
	}
	return false
}

func (e *Encoder) start(size image.Point) {
	e.file = append(appendPoint([]byte(Signature+"9a"), size), 0x70, 0, 0)
	if e.Plays != 1 {
		e.file = append(append(e.file, blockExtension, labelProgram), loopExtension...)
		e.file = append(binary.LittleEndian.AppendUint16(e.file, uint16(max(e.Plays-1, 0))), 0)
	}
	if e.Comment != "" {
		e.file = appendBlocks(append(e.file, blockExtension, labelComment), []byte(e.Comment))
	}
}

// flush writes the pending frame. With wipe, the canvas is cleared after it has been shown.
func (e *Encoder) flush(ctx context.Context, wipe bool, arena *raster.Arena) error {
	bounds, disposal := raster.Changed(e.shown, e.pending), byte(gif.DisposalNone)
	switch {
	case wipe:
		bounds, disposal = e.pending.Rect, gif.DisposalBackground
	case e.compressed.Len() == 0: // Some readers take the picture's size from the first frame.
		bounds = e.pending.Rect
	case bounds.Empty():
		bounds = image.Rect(0, 0, 1, 1)
	}
	changes := e.changes(bounds, arena)
	frame := e.quantizer.Reduce(changes, e.Colours, arena)
	if e.Dither {
		if err := quantize.Dither(ctx, frame, changes); err != nil {
			return err
		}
	}
	if e.shown, e.pending = e.pending, e.shown; wipe {
		clear(e.shown.Pix)
	}
	return e.write(ctx, frame, disposal)
}

// changes is a part of the pending frame, clear where the canvas already shows it.
func (e *Encoder) changes(bounds image.Rectangle, arena *raster.Arena) *image.NRGBA {
	out := &image.NRGBA{Pix: arena.Bytes(4 * bounds.Dx() * bounds.Dy()), Stride: 4 * bounds.Dx(), Rect: bounds}
	for y := range bounds.Dy() {
		at := e.pending.PixOffset(bounds.Min.X, bounds.Min.Y+y)
		dst, was, is := out.Pix[y*out.Stride:][:out.Stride], e.shown.Pix[at:], e.pending.Pix[at:]
		for x := 0; x < len(dst); x += 4 {
			pixel := binary.LittleEndian.Uint32(is[x:])
			if pixel == binary.LittleEndian.Uint32(was[x:]) {
				pixel = 0
			}
			binary.LittleEndian.PutUint32(dst[x:], pixel)
		}
	}
	return out
}

func (e *Encoder) write(ctx context.Context, frame *image.Paletted, disposal byte) error {
	flags, depth := disposal<<2, max(bits.Len(uint(len(frame.Palette)-1)), 1)
	palette := make([]byte, 3<<depth)
	for i, entry := range frame.Palette {
		c, _ := entry.(color.NRGBA)
		if copy(palette[3*i:], []byte{c.R, c.G, c.B}); c.A == 0 {
			flags |= 1 // Index 0 is transparent.
		}
	}
	e.file = binary.LittleEndian.AppendUint16(append(e.file, blockExtension, labelControl, 4, flags), e.ticks())
	e.file = appendPoint(appendPoint(append(e.file, 0, 0, blockImage), frame.Rect.Min), frame.Rect.Size())
	e.file = append(append(e.file, flagPalette|byte(depth-1)), palette...)

	codeBits := max(depth, 2)
	e.compressed.Reset()
	e.compressor.Reset(raster.InterruptibleWriter(ctx, &e.compressed), lzw.LSB, codeBits)
	if _, err := e.compressor.Write(frame.Pix); err != nil {
		return err
	}
	err := e.compressor.Close()
	e.file = appendBlocks(append(e.file, byte(codeBits)), e.compressed.Bytes())
	return err
}

// ticks rounds the pending delay so that the errors do not add up. Browsers show a frame of one tick
// or none for ten, so only a frame that was that short becomes so.
func (e *Encoder) ticks() uint16 {
	if e.delay <= tick {
		return uint16(e.delay / tick)
	}
	e.ends += e.delay
	delay := min(max((e.ends-e.written).Round(tick), 2*tick), math.MaxUint16*tick)
	e.written += delay
	return uint16(delay / tick)
}

func appendPoint(file []byte, p image.Point) []byte {
	return binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint16(file, uint16(p.X)), uint16(p.Y))
}

func appendBlocks(file, data []byte) []byte {
	for block := range slices.Chunk(data, 255) {
		file = append(append(file, byte(len(block))), block...)
	}
	return append(file, 0)
}
