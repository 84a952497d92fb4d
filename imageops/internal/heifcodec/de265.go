package heifcodec

import (
	"errors"
	"image"
	"sync"

	"github.com/gen2brain/heic"

	"github.com/reprint/reprint/imageops/internal/raster"
	"github.com/reprint/reprint/imageops/internal/syslib"
)

type de265API struct {
	version      func() string
	errorText    func(code int32) string
	newDecoder   func() uintptr
	freeDecoder  func(d uintptr) int32
	setSwitch    func(d uintptr, parameter, on int32)
	pushUnit     func(d uintptr, unit *byte, length int32, time int64, tag uintptr) int32
	flush        func(d uintptr) int32
	step         func(d uintptr, more *int32) int32
	warning      func(d uintptr) int32
	reset        func(d uintptr)
	peek         func(d uintptr) uintptr
	release      func(d uintptr)
	width        func(picture uintptr, channel int32) int32
	height       func(picture uintptr, channel int32) int32
	bits         func(picture uintptr, channel int32) int32
	chromaFormat func(picture uintptr) int32
	plane        func(picture uintptr, channel int32, stride *int32) *byte
}

var de265 = sync.OnceValue(func() *de265API {
	return syslib.Load("de265", []int{0}, func(a *de265API, _ int) syslib.Functions {
		return syslib.Functions{
			"de265_get_version":          &a.version,
			"de265_get_error_text":       &a.errorText,
			"de265_new_decoder":          &a.newDecoder,
			"de265_free_decoder":         &a.freeDecoder,
			"de265_set_parameter_bool":   &a.setSwitch,
			"de265_push_NAL":             &a.pushUnit,
			"de265_flush_data":           &a.flush,
			"de265_decode":               &a.step,
			"de265_get_warning":          &a.warning,
			"de265_reset":                &a.reset,
			"de265_peek_next_picture":    &a.peek,
			"de265_release_next_picture": &a.release,
			"de265_get_image_width":      &a.width,
			"de265_get_image_height":     &a.height,
			"de265_get_bits_per_pixel":   &a.bits,
			"de265_get_chroma_format":    &a.chromaFormat,
			"de265_get_image_plane":      &a.plane,
		}
	})
})

// HEVCLibrary names what decodes HEIC, and reports whether it is the fast library.
func HEVCLibrary() (name string, fast bool) {
	if lib := de265(); lib != nil {
		return "libde265 " + lib.version(), true
	}
	return syslib.StandIn("libheif", heic.Dynamic()), false
}

type de265Decoder struct {
	*de265API
	handle  uintptr
	largest image.Point
}

// open makes a decoder that works on the calling thread. A rough one skips the loop filters,
// which a still picture's prediction does not depend on.
func (lib *de265API) open(largest image.Point, rough bool) (tileDecoder, error) {
	const noDeblocking, noSampleOffsets = 7, 8
	d := &de265Decoder{lib, lib.newDecoder(), largest}
	if d.handle == 0 {
		return nil, raster.ErrNoMemory
	}
	if rough {
		lib.setSwitch(d.handle, noDeblocking, 1)
		lib.setSwitch(d.handle, noSampleOffsets, 1)
	}
	return d, nil
}

func (d *de265Decoder) close() { d.freeDecoder(d.handle) }

func (d *de265Decoder) decode(it *item, use func(*tile) error) error {
	units, coding, err := hevcUnits(it, d.largest)
	if err != nil {
		return err
	}
	defer d.reset(d.handle)
	for _, unit := range units {
		if code := d.pushUnit(d.handle, &unit[0], int32(len(unit)), 0, 0); code != 0 {
			return d.explain(code)
		}
	}
	d.flush(d.handle)
	for more := int32(1); more != 0; {
		if code := d.step(d.handle, &more); code != 0 {
			return d.explain(code)
		}
		// The library only warns where it makes up pixels.
		if code := d.warning(d.handle); code != 0 {
			return d.explain(code)
		}
		if picture := d.peek(d.handle); picture != 0 {
			defer d.release(d.handle)
			return d.view(picture, coding, use)
		}
	}
	return raster.ErrCutShort
}

func (d *de265Decoder) explain(code int32) error {
	const outOfMemory = 7
	if code == outOfMemory {
		return raster.ErrNoMemory
	}
	return errors.New(d.errorText(code))
}

func (d *de265Decoder) view(picture uintptr, coding raster.Coding, use func(*tile) error) error {
	t := &tile{size: image.Pt(int(d.width(picture, 0)), int(d.height(picture, 0))), bits: int(d.bits(picture, 0)), coding: coding}
	t.setSampling(d.chromaFormat(picture))
	for c := range t.model.Channels() {
		var stride int32
		start := d.plane(picture, int32(c), &stride)
		if int(d.bits(picture, int32(c))) != t.bits || int(d.height(picture, int32(c))) < t.rowsOf(c) || start == nil {
			return errBadTile
		}
		t.planes[c], t.strides[c] = syslib.Bytes(start, int(stride)*t.rowsOf(c)), int(stride)
	}
	return use(t)
}
