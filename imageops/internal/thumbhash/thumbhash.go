// Package thumbhash writes Evan Wallace's ThumbHash, about 25 bytes from which a page draws a blurred placeholder.
package thumbhash

import (
	"image"
	"math"
	"slices"
)

// channel is a picture's mean, and its first few cosine waves as shares of the strongest.
type channel struct {
	mean, scale float64
	waves       []float64
}

// Encode hashes a picture of at most 100 pixels a side.
func Encode(img *image.NRGBA) []byte {
	w, h := img.Rect.Dx(), img.Rect.Dy()
	planes, hasAlpha := separate(img)
	most := 7
	if hasAlpha {
		most = 5
	}
	across, down := max(level(float64(w)/float64(max(w, h)), most), 1), max(level(float64(h)/float64(max(w, h)), most), 1)
	channels := []channel{analyse(planes[0], w, max(across, 3), max(down, 3)), analyse(planes[1], w, 3, 3), analyse(planes[2], w, 3, 3)}
	light, yellow, red := channels[0], channels[1], channels[2]

	first := level(light.mean, 63) | level((1+yellow.mean)/2, 63)<<6 | level((1+red.mean)/2, 63)<<12 | level(light.scale, 31)<<18
	second := min(across, down) | level(yellow.scale, 63)<<3 | level(red.scale, 63)<<9
	if w > h {
		second |= 1 << 15
	}
	hash := []byte{byte(first), byte(first >> 8), byte(first >> 16), byte(second), byte(second >> 8)}
	if hasAlpha {
		alpha := analyse(planes[3], w, 5, 5)
		hash[2] |= 1 << 7
		hash, channels = append(hash, byte(level(alpha.mean, 15)|level(alpha.scale, 15)<<4)), append(channels, alpha)
	}
	var waves []float64
	for _, c := range channels {
		waves = append(waves, c.waves...)
	}
	for pair := range slices.Chunk(waves, 2) {
		hash = append(hash, 0)
		for i, wave := range pair {
			hash[len(hash)-1] |= byte(level(wave, 15) << (4 * i))
		}
	}
	return hash
}

func level(share float64, top int) int { return int(math.Floor(share*float64(top) + 0.5)) }

// separate gives lightness, yellow against blue, red against green, and alpha. The mean colour shows through transparency.
func separate(img *image.NRGBA) (planes [4][]float64, hasAlpha bool) {
	var sum [3]float64
	total := 0.0
	for pixel := range slices.Chunk(img.Pix, 4) {
		alpha := float64(pixel[3]) / 255
		for c := range sum {
			sum[c] += alpha * float64(pixel[c]) / 255
		}
		total, planes[3], hasAlpha = total+alpha, append(planes[3], alpha), hasAlpha || alpha < 1
	}
	for i, alpha := range planes[3] {
		var rgb [3]float64
		for c := range rgb {
			rgb[c] = alpha*float64(img.Pix[4*i+c])/255 + (1-alpha)*sum[c]/max(total, math.SmallestNonzeroFloat64)
		}
		r, g, b := rgb[0], rgb[1], rgb[2]
		planes[0], planes[1], planes[2] = append(planes[0], (r+g+b)/3), append(planes[1], (r+g)/2-b), append(planes[2], r-g)
	}
	return planes, hasAlpha
}

// analyse keeps the triangle of lowest frequencies.
func analyse(plane []float64, w, across, down int) (c channel) {
	h := len(plane) / w
	for v := range down {
		columns := make([]float64, w)
		for y := range h {
			weight := wave(v, y, h)
			for x := range columns {
				columns[x] += weight * plane[y*w+x]
			}
		}
		for u := 0; u*down < across*(down-v); u++ {
			amount := 0.0
			for x, column := range columns {
				amount += column * wave(u, x, w) / float64(len(plane))
			}
			if u+v == 0 {
				c.mean = amount
			} else {
				c.waves, c.scale = append(c.waves, amount), max(c.scale, math.Abs(amount))
			}
		}
	}
	for i := range c.waves {
		if c.scale > 0 {
			c.waves[i] = (1 + c.waves[i]/c.scale) / 2
		}
	}
	return c
}

func wave(frequency, at, length int) float64 {
	return math.Cos(math.Pi * float64(frequency) * (float64(at) + 0.5) / float64(length))
}
