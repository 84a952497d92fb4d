package colour

// coatedPaper stands in for a missing CMYK profile. It is Neugebauer's model of a press: a colour is the
// mean of the sixteen solid overprints, weighted by the area that each covers. The numbers are a
// least-squares fit to how libvips shows untagged CMYK. Overprints outside sRGB are clipped only after mixing.
func coatedPaper() mapping {
	// Bit 0 of the index is cyan, then come magenta, yellow and black.
	overprints := [16][3]float64{
		{255, 255, 255}, {-134, 147, 214}, {221, 2, 127}, {27, 17, 124}, {246, 219, -10}, {-63, 142, 51}, {223, 16, 33}, {25, 20, 39},
		{9, -2, 13}, {3, 10, 24}, {17, 6, 18}, {-9, -11, 14}, {15, 10, 16}, {-5, 6, 10}, {15, -2, 10}, {-6, -10, 16},
	}
	dotGain := [4][3]float64{{-0.37, 0.23, 0.84}, {0.71, -0.38, 0.19}, {0.61, 1.18, -0.29}, {-0.32, -0.41, -0.33}}
	return newGrid(4, func(paper [4]float64) (rgb [3]float64) {
		for c := range rgb {
			var mix [16]float64
			for i := range mix {
				mix[i] = overprints[i][c]
			}
			for ink := 3; ink >= 0; ink-- {
				cover := (1 - paper[ink]) * (1 + dotGain[ink][c]*paper[ink])
				for i := range 1 << ink {
					mix[i] += cover * (mix[i+1<<ink] - mix[i])
				}
			}
			rgb[c] = mix[0] / 255
		}
		return rgb
	})
}
