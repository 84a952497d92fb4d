package webpcodec

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"structs"
	"sync"
	"sync/atomic"

	builtin "github.com/gen2brain/webp"

	"github.com/reprint/reprint/imageops/internal/raster"
	"github.com/reprint/reprint/imageops/internal/scanline"
	"github.com/reprint/reprint/imageops/internal/syslib"
)

const (
	encoderABI     = 0x020f
	method         = 4 // libwebp's default balance of time and size.
	losslessEffort = 75
)

func (o Options) effortOrQuality() int {
	if o.Lossless {
		return losslessEffort
	}
	return o.Quality
}

// config, picture and memoryWriter mirror the structures of webp/encode.h, with the fields in use named.
type config struct {
	_        structs.HostLayout
	lossless int32
	quality  float32
	method   int32
	_        [61]int32
}

type picture struct {
	_                         structs.HostLayout
	useARGB, _, width, height int32
	_                         [10]uintptr
	writer                    uintptr
	output                    *memoryWriter
	_                         [3]uintptr
	errorCode                 int32
	progressHook              uintptr
	cancelled                 *atomic.Bool // user_data
	_                         [16]uintptr
}

type memoryWriter struct {
	_    structs.HostLayout
	data *byte
	size int
	_    [2]uintptr
}

type api struct {
	version      func() int32
	decodeRGBA   func(file *byte, size int, pixels *byte, room int, stride int32) uintptr
	decodeYUV    func(file *byte, size int, y *byte, yRoom int, yStride int32, u *byte, uRoom int, uStride int32, v *byte, vRoom int, vStride int32) uintptr
	initConfig   func(c *config, preset int32, quality float32, abi int32) int32
	initPicture  func(p *picture, abi int32) int32
	importRGBA   func(p *picture, pixels *byte, stride int32) int32
	compress     func(*config, *picture) int32
	freePicture  func(*picture)
	freeWriter   func(*memoryWriter)
	memoryWrite  uintptr
	progressHook uintptr
}

var system = sync.OnceValue(func() *api {
	return syslib.Load("webp", []int{7}, func(a *api, _ int) syslib.Functions {
		a.progressHook = syslib.Callback(func(_ int32, p *picture) uintptr {
			if p.cancelled.Load() {
				return 0
			}
			return 1
		})
		return syslib.Functions{
			"WebPGetEncoderVersion":   &a.version,
			"WebPDecodeRGBAInto":      &a.decodeRGBA,
			"WebPDecodeYUVInto":       &a.decodeYUV,
			"WebPConfigInitInternal":  &a.initConfig,
			"WebPPictureInitInternal": &a.initPicture,
			"WebPPictureImportRGBA":   &a.importRGBA,
			"WebPEncode":              &a.compress,
			"WebPPictureFree":         &a.freePicture,
			"WebPMemoryWriterClear":   &a.freeWriter,
			"WebPMemoryWrite":         &a.memoryWrite,
		}
	})
})

// Library names the library in use, and reports whether it is the fast one.
func Library() (name string, fast bool) {
	if lib := system(); lib != nil {
		v := lib.version()
		return fmt.Sprintf("libwebp %d.%d.%d", v>>16, v>>8&0xff, v&0xff), true
	}
	return "Go x/image to read, " + syslib.StandIn("libwebp", builtin.Dynamic()) + " to write", false
}

var errBadPixels = errors.New("its pixels cannot be decoded")

func (lib *api) decode(b bitstream, arena *raster.Arena) (*raster.Image, error) {
	file := b.file(nil)
	if !b.lossless && b.alpha == nil {
		img := newLossy(b.size, arena)
		y, u, v := img.Planes[0], img.Planes[1], img.Planes[2]
		if lib.decodeYUV(&file[0], len(file), &y.Pix[0], len(y.Pix), int32(y.Stride),
			&u.Pix[0], len(u.Pix), int32(u.Stride), &v.Pix[0], len(v.Pix), int32(v.Stride)) == 0 {
			return nil, errBadPixels
		}
		return img, nil
	}
	scratch, stride := arena.Scratch(), 4*b.size.X
	defer scratch.Release()
	pixels := scratch.Bytes(stride * b.size.Y)
	if lib.decodeRGBA(&file[0], len(file), &pixels[0], len(pixels), int32(stride)) == 0 {
		return nil, errBadPixels
	}
	img, rows := arena.Image(raster.RGBA, b.size.X, b.size.Y), make([][]byte, 4)
	for y := range b.size.Y {
		scanline.Deinterleave(img.Rows(rows, y), pixels[y*stride:])
		img.Premultiply(y)
	}
	return img.WithoutIdleAlpha(), nil
}

func (lib *api) encode(ctx context.Context, pixels *image.NRGBA, options Options) ([]byte, error) {
	c, p := new(config), new(picture)
	if lib.initConfig(c, 0, float32(options.effortOrQuality()), encoderABI) == 0 || lib.initPicture(p, encoderABI) == 0 {
		return nil, errors.New("the system's libwebp has an unknown interface")
	}
	if c.method = method; options.Lossless {
		c.lossless, p.useARGB = 1, 1
	}
	p.width, p.height = int32(pixels.Rect.Dx()), int32(pixels.Rect.Dy())
	p.writer, p.output = lib.memoryWrite, new(memoryWriter)
	p.progressHook, p.cancelled = lib.progressHook, new(atomic.Bool)
	defer lib.freeWriter(p.output)
	defer lib.freePicture(p)
	cancelled := p.cancelled
	defer context.AfterFunc(ctx, func() { cancelled.Store(true) })()

	if lib.importRGBA(p, &pixels.Pix[0], int32(pixels.Stride)) != 0 && lib.compress(c, p) != 0 {
		return bytes.Clone(syslib.Bytes(p.output.data, p.output.size)), ctx.Err()
	}
	const lastMemoryError = 2
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case p.errorCode <= lastMemoryError:
		return nil, raster.ErrNoMemory
	}
	return nil, fmt.Errorf("libwebp cannot write a picture of %dx%d (error %d)", p.width, p.height, p.errorCode)
}
