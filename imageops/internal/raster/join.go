package raster

import (
	"image"
	"image/color"
)

// RGBA lends an interleaved picture of w by h arbitrary pixels.
func (a *Arena) RGBA(w, h int) *image.RGBA {
	return &image.RGBA{Pix: a.Bytes(4 * w * h), Stride: 4 * w, Rect: image.Rect(0, 0, w, h)}
}

// Join interleaves planes of one size as premultiplied RGB. Inks are converted plainly, with no profile.
func (img *Image) Join(arena *Arena) *image.RGBA {
	dst := arena.RGBA(img.Planes[0].W, img.Planes[0].H)
	for y := range dst.Rect.Dy() {
		var rows [4][]byte
		for c := range rows {
			rows[c] = img.Planes[min(c, len(img.Planes)-1)].Row(y)
		}
		joinRow(dst.Pix[y*dst.Stride:], img.Model, rows[0], rows[1], rows[2], rows[3])
	}
	return dst
}

func joinRow(dst []byte, model Model, c0, c1, c2, c3 []byte) {
	set := func(x int, r, g, b, a byte) { *(*[4]byte)(dst[4*x:]) = [4]byte{r, g, b, a} }
	switch model {
	case Gray, RGB:
		for x := range c0 {
			set(x, c0[x], c1[x], c2[x], 255)
		}
	case YCbCr:
		for x := range c0 {
			r, g, b := color.YCbCrToRGB(c0[x], c1[x], c2[x])
			set(x, r, g, b, 255)
		}
	case RGBA:
		// The filter's overshoot can lift a colour above its alpha.
		for x, a := range c3 {
			set(x, min(c0[x], a), min(c1[x], a), min(c2[x], a), a)
		}
	case CMYK:
		for x, k := range c3 {
			r, g, b := color.CMYKToRGB(^c0[x], ^c1[x], ^c2[x], ^k)
			set(x, r, g, b, 255)
		}
	case YCCK:
		for x, k := range c3 {
			c, m, y := color.YCbCrToRGB(c0[x], c1[x], c2[x])
			r, g, b := color.CMYKToRGB(c, m, y, ^k)
			set(x, r, g, b, 255)
		}
	}
}
