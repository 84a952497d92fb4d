// Package samples draws landscapes, so that demos and tests need no photographs.
package samples

import (
	"bytes"
	"image"
	"image/jpeg"
	"image/png"
	"path"
)

// Picture is an encoded image and its file name.
type Picture struct {
	Name string
	Data []byte
}

// Gallery returns JPEGs and PNGs of several shapes, one with transparency, some with awkward names.
// It is the same on every call.
func Gallery() ([]Picture, error) {
	plans := []struct {
		name          string
		width, height int
		badge         bool
	}{
		{name: "dawn.jpg", width: 2400, height: 1600},
		{name: "noon on the lake.jpg", width: 2000, height: 1500},
		{name: "crépuscule.jpg", width: 1400, height: 2100},
		{name: "moon+lake.jpg", width: 2700, height: 900},
		{name: "100% morning.png", width: 1300, height: 1000},
		{name: "badge.png", width: 800, height: 800, badge: true},
	}
	pictures := make([]Picture, len(plans))
	for i, plan := range plans {
		pixels := Landscape(uint64(i), plan.width, plan.height)
		if plan.badge {
			cutCircle(pixels)
		}
		data, err := encode(pixels, plan.name)
		if err != nil {
			return nil, err
		}
		pictures[i] = Picture{Name: plan.name, Data: data}
	}
	return pictures, nil
}

func encode(pixels image.Image, name string) ([]byte, error) {
	var out bytes.Buffer
	var err error
	if path.Ext(name) == ".png" {
		err = png.Encode(&out, pixels)
	} else {
		err = jpeg.Encode(&out, pixels, &jpeg.Options{Quality: 92})
	}
	return out.Bytes(), err
}
