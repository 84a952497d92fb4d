package colour

import (
	"math"

	"github.com/reprint/reprint/imageops/internal/raster"
)

// fromTags maps the primaries and transfer curve of ITU-T H.273. Values that it does not know count as sRGB.
func fromTags(coding raster.Coding) mapping {
	toSRGB, toLinear := primaries(coding.Primaries), transfer(coding.Transfer)
	return newShaper(func(channel int, level float64) [3]float64 {
		light := toLinear(level)
		return [3]float64{toSRGB[0][channel] * light, toSRGB[1][channel] * light, toSRGB[2][channel] * light}
	})
}

// primaries is the matrix to linear sRGB. Those of standard-definition video are near enough to sRGB's own.
func primaries(tag int) [3][3]float64 {
	const bt2020, cinemaP3, displayP3 = 9, 11, 12
	switch tag {
	case bt2020:
		return [3][3]float64{{1.6605, -0.5876, -0.0729}, {-0.1246, 1.1329, -0.0083}, {-0.0182, -0.1006, 1.1188}}
	case cinemaP3:
		return [3][3]float64{{1.1575, -0.1550, -0.0025}, {-0.0415, 1.0456, -0.0041}, {-0.0180, -0.0786, 1.0966}}
	case displayP3:
		return [3][3]float64{{1.2249, -0.2249, 0}, {-0.0421, 1.0421, 0}, {-0.0196, -0.0786, 1.0982}}
	}
	return [3][3]float64{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}
}

// transfer is the curve to linear light. As in browsers, the curves of ordinary video count as sRGB's.
func transfer(tag int) func(float64) float64 {
	const gamma22, gamma28, linear, pq, hlg = 4, 5, 8, 16, 18
	gamma := func(g float64) func(float64) float64 { return func(v float64) float64 { return math.Pow(v, g) } }
	switch tag {
	case gamma22:
		return gamma(2.2)
	case gamma28:
		return gamma(2.8)
	case linear:
		return gamma(1)
	case pq:
		return func(v float64) float64 { return toneMap(nitsOfPQ(v)) }
	case hlg:
		return func(v float64) float64 { return toneMap(nitsOfHLG(v)) }
	}
	return decodeSRGB
}

// toneMap puts HDR's reference white (ITU-R BT.2408) near sRGB's white, and rolls the highlights off above half of it.
func toneMap(nits float64) float64 {
	const referenceWhite, knee = 203, 0.5
	v := nits / referenceWhite
	if v <= knee {
		return v
	}
	return knee + (1-knee)*math.Tanh((v-knee)/(1-knee))
}

// nitsOfPQ and nitsOfHLG follow ITU-R BT.2100, the second for a display of 1000 nits.
func nitsOfPQ(v float64) float64 {
	const m1, m2, c1, c2, c3 = 2610.0 / 16384, 2523.0 / 32, 3424.0 / 4096, 2413.0 / 128, 2392.0 / 128
	p := math.Pow(v, 1/m2)
	return 10000 * math.Pow(max(p-c1, 0)/(c2-c3*p), 1/m1)
}

func nitsOfHLG(v float64) float64 {
	const a, b, c, systemGamma = 0.17883277, 0.28466892, 0.55991073, 1.2
	scene := v * v / 3
	if v > 0.5 {
		scene = (math.Exp((v-c)/a) + b) / 12
	}
	return 1000 * math.Pow(scene, systemGamma)
}
