//go:build cgo

package jpegcodec

/*
#cgo CFLAGS: -O2
#cgo !staticjpeg LDFLAGS: -ljpeg
#cgo staticjpeg LDFLAGS: -Wl,-Bstatic -ljpeg -Wl,-Bdynamic
#cgo darwin,arm64 CFLAGS: -I/opt/homebrew/opt/jpeg-turbo/include
#cgo darwin,arm64 LDFLAGS: -L/opt/homebrew/opt/jpeg-turbo/lib
#cgo darwin,amd64 CFLAGS: -I/usr/local/opt/jpeg-turbo/include
#cgo darwin,amd64 LDFLAGS: -L/usr/local/opt/jpeg-turbo/lib
#include "turbo.h"
*/
import "C"

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"

	"github.com/reprint/reprint/imageops/internal/raster"
)

// Library names the JPEG library in use, and reports whether it is the fast one.
func Library() (name string, fast bool) {
	return "libjpeg-turbo " + C.GoString(C.turbo_version()), true
}

// job is the state shared with C, and the pins on the Go memory that it points to.
type job struct {
	c    *C.turbo_job
	pins runtime.Pinner
}

func newJob() *job { return &job{c: new(C.turbo_job)} }

func (j *job) attach(i int, plane raster.Plane) {
	j.pins.Pin(&plane.Pix[0])
	p := &j.c.planes[i]
	p.pix, p.width, p.height, p.stride = (*C.uint8_t)(&plane.Pix[0]), C.int(plane.W), C.int(plane.H), C.int(plane.Stride)
}

// run makes one call into C, which it interrupts when ctx ends.
func (j *job) run(ctx context.Context, call func(*C.turbo_job) C.turbo_status) error {
	stop := context.AfterFunc(ctx, func() { atomic.StoreInt32((*int32)(&j.c.cancelled), 1) })
	defer stop()
	status := call(j.c)
	if err := ctx.Err(); err != nil {
		return err
	}
	switch message := C.GoString(&j.c.message[0]); status {
	case C.TURBO_OK:
		return nil
	case C.TURBO_CUT_SHORT:
		return raster.ErrCutShort
	case C.TURBO_UNSUPPORTED:
		return raster.UnsupportedError("a side of more than 65500 pixels")
	case C.TURBO_NO_MEMORY:
		return raster.ErrNoMemory
	default:
		return errors.New(message)
	}
}
