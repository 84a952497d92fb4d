// Package deflate reads and writes whole zlib streams: through the system's libdeflate where there is one, and else in Go.
package deflate

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zlib"

	"github.com/reprint/reprint/imageops/internal/raster"
	"github.com/reprint/reprint/imageops/internal/syslib"
)

// MaxRatio is the most that deflate can shrink anything.
const MaxRatio = 1032

// Level trades time for size, on libdeflate's scale.
type Level int32

// The levels in use.
const (
	Quickest Level = 1
	Quick    Level = 3
	Normal   Level = 6
	Smallest Level = 10
)

// Memory bounds the working memory at a level.
func (l Level) Memory() int64 {
	if l == Smallest {
		return 10 << 20
	}
	return 2 << 20
}

// libdeflate cannot be interrupted, so it gets only what it finishes in a second or two.
const (
	maxInflate  = 512 << 20
	maxCompress = 128 << 20
	maxSmallest = 2 << 20
)

type api struct {
	newDecompressor  func() uintptr
	decompress       func(d uintptr, src *byte, srcLen int, dst *byte, dstLen int, written *int) int32
	freeDecompressor func(uintptr)
	newCompressor    func(Level) uintptr
	compress         func(c uintptr, src *byte, srcLen int, dst *byte, dstLen int) int
	freeCompressor   func(uintptr)
}

var system = sync.OnceValue(func() *api {
	return syslib.Load("deflate", []int{0}, func(a *api, _ int) syslib.Functions {
		return syslib.Functions{
			"libdeflate_alloc_decompressor": &a.newDecompressor,
			"libdeflate_deflate_decompress": &a.decompress,
			"libdeflate_free_decompressor":  &a.freeDecompressor,
			"libdeflate_alloc_compressor":   &a.newCompressor,
			"libdeflate_zlib_compress":      &a.compress,
			"libdeflate_free_compressor":    &a.freeCompressor,
		}
	})
})

// Library names the library in use, and reports whether it is the fast one.
func Library() (name string, fast bool) {
	if system() != nil {
		return "libdeflate", true
	}
	return "Go klauspost/compress", false
}

// Inflate fills dst from the start of a stream. Like browsers, it ignores the checksum and any excess.
func Inflate(ctx context.Context, dst, stream []byte) error {
	const header = 2
	if len(stream) <= header {
		return raster.ErrCutShort
	}
	stream = stream[header:]
	if lib := system(); lib != nil && len(dst) <= maxInflate {
		d := lib.newDecompressor()
		if d == 0 {
			return raster.ErrNoMemory
		}
		defer lib.freeDecompressor(d)
		// It fails alike for excess, a cut and damage, which the Go reader tells apart.
		if lib.decompress(d, &stream[0], len(stream), &dst[0], len(dst), nil) == 0 {
			return nil
		}
	}
	return raster.ReadFull(raster.Interruptible(ctx, flate.NewReader(bytes.NewReader(stream))), dst)
}

// InflateUpTo reads a stream of unknown length. It gives nil for one that is damaged or longer than limit.
func InflateUpTo(stream []byte, limit int) []byte {
	reader, err := zlib.NewReader(bytes.NewReader(stream))
	if err != nil {
		return nil
	}
	data, err := io.ReadAll(io.LimitReader(reader, int64(limit)+1))
	if len(data) > limit || err != nil && !errors.Is(err, zlib.ErrChecksum) {
		return nil
	}
	return data
}

// Bound is the most that n bytes compress to.
func Bound(n int) int { return n + n/512 + 64 }

// Compress gives a stream in memory from arena.
func Compress(ctx context.Context, data []byte, level Level, arena *raster.Arena) ([]byte, error) {
	stream := arena.Bytes(Bound(len(data)))
	if len(data) > maxSmallest {
		level = min(level, Normal)
	}
	if lib := system(); lib != nil && len(data) <= maxCompress {
		c := lib.newCompressor(level)
		if c == 0 {
			return nil, raster.ErrNoMemory
		}
		defer lib.freeCompressor(c)
		if n := lib.compress(c, &data[0], len(data), &stream[0], len(stream)); n > 0 {
			return stream[:n], ctx.Err()
		}
	}
	return compressInGo(ctx, stream, data, min(int(level)+2, zlib.BestCompression))
}

// CompressResiduals compresses quickly what a predictor has left of a picture. In a photograph that is noise,
// where the search for repeats takes most of the time and finds nothing, so a sample decides whether to search.
func CompressResiduals(ctx context.Context, data []byte, arena *raster.Arena) ([]byte, error) {
	const pieces, share, worthSampling = 8, 16, 256 << 10
	if len(data) < worthSampling {
		return Compress(ctx, data, Quick, arena)
	}
	scratch, stride := arena.Scratch(), len(data)/pieces
	defer scratch.Release()
	sample := scratch.Bytes(len(data) / share)[:0]
	for i := range pieces {
		sample = append(sample, data[i*stride+stride/2:][:stride/share]...)
	}
	searched, err := Compress(ctx, sample, Quickest, scratch)
	if err != nil {
		return nil, err
	}
	plain, err := compressInGo(ctx, scratch.Bytes(Bound(len(sample))), sample, zlib.HuffmanOnly)
	if err != nil {
		return nil, err
	}
	if saved := len(plain) - len(searched); saved > len(plain)/32 {
		return Compress(ctx, data, Quickest, arena)
	}
	return compressInGo(ctx, arena.Bytes(Bound(len(data))), data, zlib.HuffmanOnly)
}

func compressInGo(ctx context.Context, room, data []byte, level int) ([]byte, error) {
	out := bytes.NewBuffer(room[:0])
	writer, err := zlib.NewWriterLevel(raster.InterruptibleWriter(ctx, out), level)
	if err != nil {
		return nil, err
	}
	if _, err := writer.Write(data); err != nil {
		return nil, err
	}
	err = writer.Close()
	return out.Bytes(), err
}
