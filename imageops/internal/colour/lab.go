package colour

import "math"

// FromLab gives the sRGB of a CIE L*a*b* colour under D65, as libvips reads TIFF.
func FromLab(l, a, b float64) (rgb [3]byte) {
	expand := func(t float64) float64 {
		const knee = 6.0 / 29
		if t > knee {
			return t * t * t
		}
		return 3 * knee * knee * (t - 4.0/29)
	}
	y := (l + 16) / 116
	x, y, z := 0.95047*expand(y+a/500), expand(y), 1.08883*expand(y-b/200)
	for c, light := range [3]float64{3.2406*x - 1.5372*y - 0.4986*z, -0.9689*x + 1.8758*y + 0.0415*z, 0.0557*x - 0.2040*y + 1.0570*z} {
		if light > 0.0031308 {
			rgb[c] = toByte(1.055*math.Pow(light, 1/2.4) - 0.055)
		} else {
			rgb[c] = toByte(12.92 * light)
		}
	}
	return rgb
}
