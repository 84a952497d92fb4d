package raster

import (
	"context"
	"image"
	"image/color"
	"image/draw"
)

// Split copies a decoded picture into planes: Gray, RGB, or RGBA where it has transparency.
func Split(ctx context.Context, src image.Image, arena *Arena) (*Image, error) {
	bounds := src.Bounds()
	w, h := bounds.Dx(), bounds.Dy()
	img := &Image{Model: modelOf(src)}
	for range img.Model.Channels() {
		img.Planes = append(img.Planes, arena.Plane(w, h, Box{0, 0, float64(w), float64(h)}))
	}
	readRow := rowReader(src)
	for y := range h {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if gray, ok := src.(*image.Gray); ok {
			copy(img.Planes[0].Row(y), gray.Pix[y*gray.Stride:])
			continue
		}
		pixels := readRow(y)
		for c, plane := range img.Planes {
			row := plane.Row(y)
			for x := range row {
				row[x] = pixels[4*x+c]
			}
		}
	}
	return img, nil
}

func modelOf(src image.Image) Model {
	switch src := src.(type) {
	case *image.Gray, *image.Gray16:
		return Gray
	case interface{ Opaque() bool }:
		if src.Opaque() {
			return RGB
		}
	}
	return RGBA
}

// rowReader gives rows as premultiplied RGBA, each valid until the next call.
func rowReader(src image.Image) func(y int) []byte {
	bounds := src.Bounds()
	row := image.NewRGBA(image.Rect(0, 0, bounds.Dx(), 1))
	switch src := src.(type) {
	case *image.RGBA:
		return func(y int) []byte { return src.Pix[y*src.Stride:] }
	case *image.Paletted:
		var palette [256][4]byte
		for i, entry := range src.Palette[:min(len(src.Palette), len(palette))] {
			c, _ := color.RGBAModel.Convert(entry).(color.RGBA)
			palette[i] = [4]byte{c.R, c.G, c.B, c.A}
		}
		return func(y int) []byte {
			for x, index := range src.Pix[y*src.Stride:][:bounds.Dx()] {
				*(*[4]byte)(row.Pix[4*x:]) = palette[index]
			}
			return row.Pix
		}
	}
	return func(y int) []byte {
		draw.Draw(row, row.Rect, src, bounds.Min.Add(image.Pt(0, y)), draw.Src)
		return row.Pix
	}
}
