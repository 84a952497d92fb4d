package colour

import "math"

// FromLab gives the sRGB of a CIE L*a*b* colour under D50.
func FromLab(l, a, b float64) (rgb [3]byte) {
	expand := func(t float64) float64 {
		const knee = 6.0 / 29
		if t > knee {
			return t * t * t
		}
		return 3 * knee * knee * (t - 4.0/29)
	}
	y := (l + 16) / 116
	for c, light := range linearFromD50(0.9642*expand(y+a/500), expand(y), 0.8249*expand(y-b/200)) {
		if light > 0.0031308 {
			rgb[c] = toByte(1.055*math.Pow(light, 1/2.4) - 0.055)
		} else {
			rgb[c] = toByte(12.92 * light)
		}
	}
	return rgb
}
