package imageops

import (
	"github.com/reprint/reprint/imageops/internal/jpegcodec"
	"github.com/reprint/reprint/imageops/internal/resample"
)

// Codec says what does one part of the work in this build, on this machine.
type Codec struct {
	Name, Library string
	Slow          bool // A fallback is in use.
}

// Codecs lists the codecs and the resampler.
func Codecs() []Codec {
	jpeg, fastJPEG := jpegcodec.Library()
	kernel, fastKernel := resample.Kernel()
	return []Codec{
		{Name: string(JPEG), Library: jpeg, Slow: !fastJPEG},
		{Name: string(PNG), Library: "Go image/png"},
		{Name: "resampler", Library: kernel, Slow: !fastKernel},
	}
}
