// Package imageops turns the bytes of an original image into encoded versions. It does no I/O.
package imageops

import "context"

// Limits bound the originals that are accepted. Zero fields mean the defaults.
type Limits struct {
	MaxPixels           int64
	MaxScans, MaxFrames int
}

// Processor makes versions. It is safe for concurrent use.
type Processor struct{ limits Limits }

// NewProcessor returns a Processor that refuses originals beyond the limits.
func NewProcessor(limits Limits) *Processor { return &Processor{limits} }

// Info is what an original's header says.
type Info struct {
	Format        Format
	Width, Height int // As displayed.
}

// Memory estimates the peak bytes that Process needs.
func (i Info) Memory([]Version) int64 { return int64(i.Width) * int64(i.Height) * 4 }

// Output is an encoded version.
type Output struct {
	Data          []byte
	Format        Format
	Width, Height int
}

// Codec describes a library or kernel in use.
type Codec struct {
	Name, Library string
	Slow          bool
}

// Codecs lists what this build uses.
func Codecs() []Codec { return nil }

// Inspect reads an original's header.
func (p *Processor) Inspect([]byte) (Info, error) {
	return Info{}, errorf(Unsupported, "this build has no decoders")
}

// Process makes every version of an original.
func (p *Processor) Process(_ context.Context, data []byte, _ []Version) ([]Output, error) {
	_, err := p.Inspect(data)
	return nil, err
}
