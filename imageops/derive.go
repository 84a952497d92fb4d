package imageops

import (
	"image"
	"math"

	"github.com/reprint/reprint/imageops/internal/raster"
)

// target works the version out for an original of that size, folding in the versions that it is made from.
func (v Version) target(original image.Point, findSubject subjectFinder) target {
	if v.From == nil {
		l := v.place(original, findSubject)
		return target{Version: v, layout: l, marks: v.Watermark.place(l.canvas)}
	}
	parent := v.From.target(original, findSubject)
	own := v.place(parent.canvas, func(window, room raster.Box) raster.Box {
		return parent.toCanvas(findSubject(parent.toSource(window), parent.toSource(room)))
	})

	t := target{Version: v, layout: own.after(parent.layout)}
	t.Grayscale = v.Grayscale || parent.Grayscale
	t.Blur = min(math.Hypot(v.Blur, parent.Blur/own.shrink()), maxSigma)
	if !v.Background.Valid {
		t.Background = parent.Background
	}
	for _, m := range parent.marks {
		m.box, m.clip = own.toCanvas(m.box), pixelsOf(own.toCanvas(boxOf(m.clip))).Intersect(own.picture)
		t.marks = append(t.marks, m)
	}
	t.marks = append(t.marks, v.Watermark.place(own.canvas)...)
	return t
}

// after restates a layout of the parent's canvas as one of the parent's source.
func (l layout) after(parent layout) layout {
	picture := pixelsOf(l.toCanvas(boxOf(parent.picture))).Intersect(l.picture)
	crop := parent.toSource(l.toSource(boxOf(picture))).Intersect(parent.crop)
	if l.missed || parent.missed {
		return layout{parent.crop, l.picture, l.canvas, true}
	}
	if picture.Empty() || crop.Empty() {
		// All that is left is the parent's padding, and perhaps less than a pixel of its picture.
		return layout{parent.crop, image.Rectangle{l.picture.Min, l.picture.Min.Add(image.Pt(1, 1))}, l.canvas, true}
	}
	return layout{crop, picture, l.canvas, false}
}
