package pngcodec

import (
	"bytes"
	"context"
	"image"
	"image/png"
	"sync"

	"github.com/reprint/reprint/imageops/internal/raster"
)

// Encoder reuses its compressors. The zero value is ready, and safe for concurrent use.
type Encoder struct{ buffers bufferPool }

// Encode writes a picture with no metadata, and with no alpha channel if it is opaque.
func (e *Encoder) Encode(ctx context.Context, img image.Image) ([]byte, error) {
	var file bytes.Buffer
	encoder := png.Encoder{BufferPool: &e.buffers}
	err := encoder.Encode(raster.InterruptibleWriter(ctx, &file), img)
	return file.Bytes(), err
}

type bufferPool struct{ pool sync.Pool }

func (p *bufferPool) Get() *png.EncoderBuffer {
	b, _ := p.pool.Get().(*png.EncoderBuffer)
	return b
}

func (p *bufferPool) Put(b *png.EncoderBuffer) { p.pool.Put(b) }
