// Package gifcodec reads GIF a frame at a time, and writes it. Go's image/gif holds every frame at once,
// and refuses files that browsers show.
package gifcodec

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/gif"
	"iter"
	"time"

	"github.com/reprint/reprint/imageops/internal/raster"
)

// Signature starts every GIF file.
const Signature = "GIF8"

const (
	screenSize = 13
	tick       = 10 * time.Millisecond

	blockExtension, blockImage, blockTrailer = 0x21, 0x2c, 0x3b
	labelControl, labelComment, labelProgram = 0xf9, 0xfe, 0xff
	flagPalette, flagInterlaced              = 0x80, 0x40

	loopExtension = "\x0bNETSCAPE2.0\x03\x01"
)

// Header is what a GIF's blocks say.
type Header struct{ raster.Facts }

// frame is one picture of the file, still compressed.
type frame struct {
	bounds      image.Rectangle
	palette     []byte
	transparent int // An index, or -1.
	disposal    byte
	delay       time.Duration
	interlaced  bool
	codeBits    int
	blocks      []byte
}

// ReadHeader counts the frames.
func ReadHeader(data []byte) (*Header, error) {
	if len(data) < screenSize {
		return nil, raster.ErrCutShort
	}
	canvas, h := pointAt(data[6:]), &Header{raster.Facts{Plays: 1}}
	for f, err := range frames(data, &h.Plays) {
		if err != nil {
			return nil, err
		}
		// As in browsers, the canvas grows to hold the first frame, and crops later ones.
		if h.Frames++; h.Frames == 1 {
			h.Width, h.Height = max(canvas.X, f.bounds.Max.X), max(canvas.Y, f.bounds.Max.Y)
		}
		h.Palette = max(h.Palette, len(f.palette)/3)
	}
	if h.Frames == 0 {
		return nil, raster.ErrCutShort
	}
	return h, nil
}

func pointAt(b []byte) image.Point {
	return image.Pt(int(binary.LittleEndian.Uint16(b)), int(binary.LittleEndian.Uint16(b[2:])))
}

// frames yields each frame, and notes in plays how often the file asks to run. The trailer may be missing.
func frames(data []byte, plays *int) iter.Seq2[frame, error] {
	return func(yield func(frame, error) bool) {
		r := reader{rest: data[screenSize:]}
		blank := frame{palette: r.palette(data[10]), transparent: -1}
		for next := blank; len(r.rest) > 0 && r.err == nil; {
			switch r.take(1)[0] {
			case blockExtension:
				label := r.take(1)[0]
				next.readExtension(label, r.blocks(), plays)
				if r.err != nil && label != labelControl {
					return // A comment that is cut short takes no pixels with it.
				}
			case blockImage:
				if r.readImage(&next); r.err == nil && !yield(next, nil) {
					return
				}
				next = blank
			case 0: // A stray terminator.
			default:
				return
			}
		}
		if r.err != nil {
			yield(frame{}, r.err)
		}
	}
}

func (f *frame) readExtension(label byte, blocks []byte, plays *int) {
	switch loop, isLoop := bytes.CutPrefix(blocks, []byte(loopExtension)); {
	case label == labelControl && len(blocks) >= 5:
		f.disposal, f.delay = min(blocks[1]>>2&7, gif.DisposalPrevious), time.Duration(binary.LittleEndian.Uint16(blocks[2:]))*tick
		if blocks[1]&1 != 0 {
			f.transparent = int(blocks[4])
		}
	case label == labelProgram && isLoop && len(loop) >= 2:
		if *plays = int(binary.LittleEndian.Uint16(loop)); *plays > 0 {
			*plays++ // The file counts repeats.
		}
	}
}

// reader gives zeros past the end of the file, and remembers the error.
type reader struct {
	rest []byte
	err  error
}

func (r *reader) take(n int) []byte {
	if n > len(r.rest) {
		r.rest, r.err = nil, raster.ErrCutShort
		return make([]byte, n)
	}
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *reader) palette(flags byte) []byte {
	if flags&flagPalette == 0 {
		return nil
	}
	return r.take(3 << (flags&7 + 1))
}

// blocks takes a run of sub-blocks, each with its length. The end of the file may stand for the empty last one.
func (r *reader) blocks() []byte {
	start := r.rest
	for n := r.take(1)[0]; n > 0; n = r.take(1)[0] {
		if r.take(int(n)); len(r.rest) == 0 {
			break
		}
	}
	return start[:len(start)-len(r.rest)]
}

func (r *reader) readImage(f *frame) {
	fields := r.take(9)
	f.bounds = image.Rectangle{Max: pointAt(fields[4:])}.Add(pointAt(fields))
	f.interlaced = fields[8]&flagInterlaced != 0
	if local := r.palette(fields[8]); local != nil {
		f.palette = local
	}
	f.codeBits, f.blocks = int(r.take(1)[0]), r.blocks()
	if r.err == nil && f.palette == nil {
		r.err = errors.New("a frame has no palette")
	}
}
