package imageops

import (
	"github.com/reprint/reprint/imageops/internal/deflate"
	"github.com/reprint/reprint/imageops/internal/heifcodec"
	"github.com/reprint/reprint/imageops/internal/jpegcodec"
	"github.com/reprint/reprint/imageops/internal/resample"
	"github.com/reprint/reprint/imageops/internal/webpcodec"
)

// Codec says what does one part of the work in this build, on this machine.
type Codec struct {
	Name, Library string
	Slow          bool // A fallback is in use.
}

// Codecs lists the codecs and the resampler. It loads the system's libraries to find out,
// which processing does only when a picture needs one.
func Codecs() []Codec {
	return append(CoreCodecs(),
		newCodec("png", deflate.Library),
		newCodec("webp", webpcodec.Library),
		newCodec("heic", heifcodec.HEVCLibrary),
		newCodec("avif in", heifcodec.AV1Library),
		newCodec("avif out", heifcodec.EncoderLibrary),
	)
}

// CoreCodecs lists the JPEG codec and the resampler, and loads nothing.
func CoreCodecs() []Codec {
	return []Codec{newCodec("jpeg", jpegcodec.Library), newCodec("resampler", resample.Kernel)}
}

func newCodec(name string, library func() (name string, fast bool)) Codec {
	title, fast := library()
	return Codec{name, title, !fast}
}
