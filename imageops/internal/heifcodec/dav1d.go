package heifcodec

import (
	"errors"
	"image"
	"math"
	"structs"
	"sync"
	"syscall"

	"github.com/gen2brain/avif"

	"github.com/reprint/reprint/imageops/internal/raster"
	"github.com/reprint/reprint/imageops/internal/syslib"
)

// These mirror the start of dav1d's structures, with room to spare for the rest.
type (
	dav1dSettings struct {
		_                   structs.HostLayout
		threads, frameDelay int32
		_, _, allLayers     int32
		maxPixels           uint32
		_                   [3]uintptr // The allocator.
		_, log              uintptr
		_                   [16]uintptr
	}
	dav1dData struct {
		_    structs.HostLayout
		_    uintptr
		size int
		_    [16]uintptr
	}
	dav1dPicture struct {
		_                           structs.HostLayout
		sequence                    *dav1dSequence
		_                           uintptr
		planes                      [3]*byte
		strides                     [2]int
		width, height, layout, bits int32
		_                           [64]uintptr
	}
	dav1dSequence struct {
		_                           structs.HostLayout
		_                           [4]int32
		primaries, transfer, matrix int32
		_                           int32
		flags                       [8]byte // Two of them: ints up to ABI 6, and bytes since.
	}
)

type dav1dAPI struct {
	version        func() string
	defaults       func(*dav1dSettings)
	newDecoder     func(d *uintptr, settings *dav1dSettings) int32
	freeDecoder    func(d *uintptr)
	newData        func(data *dav1dData, size int) *byte
	releaseData    func(*dav1dData)
	send           func(d uintptr, data *dav1dData) int32
	receive        func(d uintptr, picture *dav1dPicture) int32
	releasePicture func(*dav1dPicture)
	reset          func(d uintptr)

	fullRangeAt int // In dav1dSequence.flags.
}

var dav1d = sync.OnceValue(func() *dav1dAPI {
	return syslib.Load("dav1d", []int{7, 6}, func(a *dav1dAPI, version int) syslib.Functions {
		if a.fullRangeAt = 1; version == 6 {
			a.fullRangeAt = 4
		}
		return syslib.Functions{
			"dav1d_version":          &a.version,
			"dav1d_default_settings": &a.defaults,
			"dav1d_open":             &a.newDecoder,
			"dav1d_close":            &a.freeDecoder,
			"dav1d_data_create":      &a.newData,
			"dav1d_data_unref":       &a.releaseData,
			"dav1d_send_data":        &a.send,
			"dav1d_get_picture":      &a.receive,
			"dav1d_picture_unref":    &a.releasePicture,
			"dav1d_flush":            &a.reset,
		}
	})
})

// AV1Library names what decodes AVIF, and reports whether it is the fast library.
func AV1Library() (name string, fast bool) {
	if lib := dav1d(); lib != nil {
		return "dav1d " + lib.version(), true
	}
	return syslib.StandIn("libavif", avif.Dynamic()), false
}

type dav1dDecoder struct {
	*dav1dAPI
	handle uintptr
}

// open makes a decoder that works on the calling thread.
func (lib *dav1dAPI) open(largest image.Point) (tileDecoder, error) {
	settings, d := new(dav1dSettings), &dav1dDecoder{dav1dAPI: lib}
	lib.defaults(settings)
	settings.threads, settings.frameDelay, settings.allLayers, settings.log = 1, 1, 0, 0
	settings.maxPixels = uint32(min(largest.X*largest.Y, math.MaxUint32))
	if lib.newDecoder(&d.handle, settings) != 0 {
		return nil, raster.ErrNoMemory
	}
	return d, nil
}

func (d *dav1dDecoder) close() { d.freeDecoder(&d.handle) }

func (d *dav1dDecoder) decode(it *item, use func(*tile) error) error {
	stream, data, picture := it.data(), new(dav1dData), new(dav1dPicture)
	if len(stream) == 0 {
		return raster.ErrCutShort
	}
	room := d.newData(data, len(stream))
	if room == nil {
		return raster.ErrNoMemory
	}
	copy(syslib.Bytes(room, len(stream)), stream)
	defer d.releaseData(data)
	defer d.reset(d.handle)
	code := d.send(d.handle, data)
	if code == 0 {
		code = d.receive(d.handle, picture)
	}
	switch syscall.Errno(-code) {
	case 0:
		defer d.releasePicture(picture)
		return use(d.view(picture))
	case syscall.ENOMEM:
		return raster.ErrNoMemory
	case syscall.EAGAIN:
		return raster.ErrCutShort
	case syscall.ERANGE:
		return errBadTile
	default:
		return errors.New("its AV1 data cannot be decoded")
	}
}

func (d *dav1dDecoder) view(p *dav1dPicture) *tile {
	s := p.sequence
	t := &tile{
		size: image.Pt(int(p.width), int(p.height)), bits: int(p.bits),
		coding: raster.Coding{Primaries: int(s.primaries), Transfer: int(s.transfer), Matrix: int(s.matrix), Limited: s.flags[d.fullRangeAt] == 0},
	}
	t.setSampling(p.layout)
	for c := range t.model.Channels() {
		t.strides[c] = p.strides[min(c, 1)]
		t.planes[c] = syslib.Bytes(p.planes[c], t.strides[c]*t.rowsOf(c))
	}
	return t
}
