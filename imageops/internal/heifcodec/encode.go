package heifcodec

import (
	"context"
	"fmt"
	"image"
	"structs"
	"sync"

	"github.com/gen2brain/avif"

	"github.com/reprint/reprint/imageops/internal/raster"
	"github.com/reprint/reprint/imageops/internal/scanline"
	"github.com/reprint/reprint/imageops/internal/syslib"
)

// speed is the AV1 encoder's trade of size for time, from 0 to 9.
const speed = 6

// Options say how an AVIF is written.
type Options struct {
	Quality int    // From 1 to 100.
	EXIF    []byte // May be nil.
}

// EncodeMemory bounds what Encode allocates, the file included.
func EncodeMemory(size image.Point) int64 {
	const border = 320
	fixed, perPixel := int64(32<<20), int64(96)
	if libheif() == nil {
		fixed, perPixel = 2*wasmMemory, 3*perPixel
	}
	return fixed + perPixel*int64(size.X+border)*int64(size.Y+border)
}

// Encode writes a Gray, RGB or RGBA picture as AVIF with 4:2:0 chroma. The encoder cannot be interrupted.
func Encode(ctx context.Context, img *raster.Image, options Options, arena *raster.Arena) ([]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if lib := libheif(); lib != nil {
		return lib.encode(img, options, arena)
	}
	return encodeInWasm(ctx, img, options, arena)
}

// EncoderLibrary names what writes AVIF, and reports whether it is the fast library.
func EncoderLibrary() (name string, fast bool) {
	if lib := libheif(); lib != nil {
		return "libheif " + lib.version(), true
	}
	return syslib.StandIn("libavif", avif.Dynamic()), false
}

// heifError and heifWriter mirror the structures of libheif/heif.h.
type heifError struct {
	_             structs.HostLayout
	code, subcode int32
	message       *byte
}

type heifWriter struct {
	_       structs.HostLayout
	version int32
	write   uintptr
}

func (e heifError) err() error {
	const outOfMemory = 6
	switch e.code {
	case 0:
		return nil
	case outOfMemory:
		return raster.ErrNoMemory
	}
	return fmt.Errorf("libheif cannot write the picture: %s", syslib.Text(e.message))
}

type heifAPI struct {
	version       func() string
	initialise    func(parameters uintptr) heifError
	haveEncoder   func(format int32) int32
	newContext    func() uintptr
	freeContext   func(uintptr)
	newEncoder    func(c uintptr, format int32, encoder *uintptr) heifError
	freeEncoder   func(uintptr)
	setInteger    func(encoder uintptr, name string, value int32) heifError
	newImage      func(w, h, colourSpace, chroma int32, picture *uintptr) heifError
	freeImage     func(uintptr)
	addPlane      func(picture uintptr, channel, w, h, bits int32) heifError
	plane         func(picture uintptr, channel int32, stride *int32) *byte
	compress      func(c, picture, encoder, options uintptr, handle *uintptr) heifError
	freeHandle    func(uintptr)
	addEXIF       func(c, handle uintptr, exif *byte, size int32) heifError
	write         func(c uintptr, writer *heifWriter, file *[]byte) heifError
	appendToSlice uintptr
}

const formatAV1 = 4

// libheif is nil also where the library has no AV1 encoder.
var libheif = sync.OnceValue(func() *heifAPI {
	lib := syslib.Load("heif", []int{1}, func(a *heifAPI, _ int) syslib.Functions {
		return syslib.Functions{
			"heif_get_version":                    &a.version,
			"heif_init":                           &a.initialise,
			"heif_have_encoder_for_format":        &a.haveEncoder,
			"heif_context_alloc":                  &a.newContext,
			"heif_context_free":                   &a.freeContext,
			"heif_context_get_encoder_for_format": &a.newEncoder,
			"heif_encoder_release":                &a.freeEncoder,
			"heif_encoder_set_parameter_integer":  &a.setInteger,
			"heif_image_create":                   &a.newImage,
			"heif_image_release":                  &a.freeImage,
			"heif_image_add_plane":                &a.addPlane,
			"heif_image_get_plane":                &a.plane,
			"heif_context_encode_image":           &a.compress,
			"heif_image_handle_release":           &a.freeHandle,
			"heif_context_add_exif_metadata":      &a.addEXIF,
			"heif_context_write":                  &a.write,
		}
	})
	if lib == nil || lib.initialise(0).code != 0 || lib.haveEncoder(formatAV1) == 0 {
		return nil
	}
	success := []byte("Success\x00")
	lib.appendToSlice = syslib.Callback(func(_ uintptr, data *byte, size int, file *[]byte) heifError {
		*file = append(*file, syslib.Bytes(data, size)...)
		return heifError{message: &success[0]}
	})
	return lib
})

func (lib *heifAPI) encode(img *raster.Image, options Options, arena *raster.Arena) ([]byte, error) {
	var encoder, handle uintptr
	c := lib.newContext()
	defer lib.freeContext(c)
	if err := lib.newEncoder(c, formatAV1, &encoder).err(); err != nil {
		return nil, err
	}
	defer lib.freeEncoder(encoder)
	for name, value := range map[string]int{"quality": options.Quality, "speed": speed, "threads": 1} {
		if err := lib.setInteger(encoder, name, int32(value)).err(); err != nil {
			return nil, err
		}
	}
	picture, err := lib.load(img.AsRGB(), arena)
	if err != nil {
		return nil, err
	}
	defer lib.freeImage(picture)
	if err := lib.compress(c, picture, encoder, 0, &handle).err(); err != nil {
		return nil, err
	}
	defer lib.freeHandle(handle)
	if options.EXIF != nil {
		if err := lib.addEXIF(c, handle, &options.EXIF[0], int32(len(options.EXIF))).err(); err != nil {
			return nil, err
		}
	}
	file := new([]byte)
	err = lib.write(c, &heifWriter{version: 1, write: lib.appendToSlice}, file).err()
	return *file, err
}

// load copies an RGB or RGBA picture into one of the library's.
func (lib *heifAPI) load(img *raster.Image, arena *raster.Arena) (picture uintptr, err error) {
	const spaceRGB, interleavedRGB, interleavedChannel = 1, 10, 10
	size := img.Bounds().Size()
	w, h := int32(size.X), int32(size.Y)
	if err := lib.newImage(w, h, spaceRGB, int32(interleavedRGB+len(img.Planes)-3), &picture).err(); err != nil {
		return 0, err
	}
	if err := lib.addPlane(picture, interleavedChannel, w, h, 8).err(); err != nil {
		lib.freeImage(picture)
		return 0, err
	}
	var stride int32
	start, straight := lib.plane(picture, interleavedChannel, &stride), img.StraightRows(arena)
	pixels := syslib.Bytes(start, int(stride)*size.Y)
	for y := range size.Y {
		scanline.Interleave(pixels[y*int(stride):], straight(y))
	}
	return picture, nil
}
