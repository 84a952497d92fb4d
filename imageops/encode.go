package imageops

import (
	"context"
	"image"

	"github.com/reprint/reprint/imageops/internal/exif"
	"github.com/reprint/reprint/imageops/internal/gifcodec"
	"github.com/reprint/reprint/imageops/internal/heifcodec"
	"github.com/reprint/reprint/imageops/internal/jpegcodec"
	"github.com/reprint/reprint/imageops/internal/pngcodec"
	"github.com/reprint/reprint/imageops/internal/quantize"
	"github.com/reprint/reprint/imageops/internal/raster"
	"github.com/reprint/reprint/imageops/internal/webpcodec"
)

// encode writes a finished still picture.
func (p *Processor) encode(ctx context.Context, picture *raster.Image, t target, s setting) ([]byte, error) {
	arena := &raster.Arena{Pool: &p.buffers}
	defer arena.Release()
	switch t.Format {
	case PNG:
		return encodePNG(ctx, picture, t, s, arena)
	case GIF:
		encoder := &gifcodec.Encoder{Options: t.gifOptions(s)}
		if err := encoder.Add(ctx, raster.Frame{Image: picture}, arena); err != nil {
			return nil, err
		}
		return encoder.Finish(ctx, arena)
	case WebP:
		return webpcodec.Encode(ctx, picture, t.webpOptions(s), arena)
	case AVIF:
		return heifcodec.Encode(ctx, picture, heifcodec.Options{Quality: s.quality, EXIF: t.credit().EXIF()}, arena)
	default:
		return encodeJPEG(ctx, picture, t, s, arena)
	}
}

func encodeJPEG(ctx context.Context, picture *raster.Image, t target, s setting, arena *raster.Arena) ([]byte, error) {
	options := t.jpegOptions()
	options.Quality = s.quality
	if block := t.credit().EXIF(); block != nil {
		options.Segments = []jpegcodec.Segment{{App: 1, Payload: append([]byte(exif.Prefix), block...)}}
	}
	if picture.Model == raster.YCbCr || picture.Model == raster.Gray {
		return jpegcodec.EncodePlanes(ctx, picture, options, arena)
	}
	return jpegcodec.EncodeRGBA(ctx, (*image.RGBA)(picture.Join(arena)), options, arena) // It is opaque.
}

func encodePNG(ctx context.Context, picture *raster.Image, t target, s setting, arena *raster.Arena) ([]byte, error) {
	if s.colours == 0 {
		return pngcodec.Encode(ctx, picture, t.credit().EXIF(), arena)
	}
	reduced := new(quantize.Quantizer).Reduce(picture.Join(arena), s.colours, arena)
	return pngcodec.EncodePaletted(ctx, reduced, t.credit().EXIF(), s.effort, arena)
}

// gifOptions dithers only photographs: in an animation it would flicker, and a palette has had its own.
func (t target) gifOptions(s setting) gifcodec.Options {
	options := gifcodec.Options{Colours: s.colours, Plays: 1, Comment: t.credit().String()}
	if t.animated() {
		options.Plays = t.original.facts.Plays
	} else {
		options.Dither = t.original.facts.Palette == 0
	}
	return options
}

func (t target) webpOptions(s setting) webpcodec.Options {
	return webpcodec.Options{Quality: s.quality, Lossless: t.Lossless, Plays: t.original.facts.Plays, EXIF: t.credit().EXIF()}
}
