package colour

import "math"

// Linear light is held in 16-bit lanes, one for each channel of sRGB.
const (
	linearOne  = 1 << 13
	linearZero = 3 * linearOne // Each of the three terms of a sum is raised by one, so that none is negative.
)

// shaper maps a space whose channels each add their own light: a curve, a matrix, then sRGB's curve.
type shaper struct {
	light  [3][256]uint64 // What each level of each channel adds to the three lanes.
	encode [1 << 16]byte
}

// newShaper takes the linear sRGB that a level of one channel gives. It returns nil if that overflows a lane.
func newShaper(light func(channel int, level float64) [3]float64) mapping {
	s := new(shaper)
	var most [3]float64
	for channel := range s.light {
		var largest [3]float64
		for level := range s.light[channel] {
			for lane, amount := range light(channel, float64(level)/255) {
				if !(amount >= -1 && amount < 4) {
					return nil
				}
				largest[lane] = max(largest[lane], amount)
				s.light[channel][level] |= uint64(math.Round((amount+1)*linearOne)) << (16 * lane)
			}
		}
		for lane := range most {
			if most[lane] += largest[lane]; most[lane] > 4.9 {
				return nil
			}
		}
	}
	from := len(s.encode)
	for level := 255; level > 0; level-- {
		to := from
		from = linearZero + int(math.Ceil(linearOne*decodeSRGB((float64(level)-0.5)/255)))
		for i := from; i < to; i++ {
			s.encode[i] = byte(level)
		}
	}
	return s
}

func (s *shaper) apply(dst, src [][]byte) {
	red := dst[0]
	green, blue, r, g, b := dst[1][:len(red)], dst[2][:len(red)], src[0][:len(red)], src[1][:len(red)], src[2][:len(red)]
	for x := range red {
		sum := s.light[0][r[x]] + s.light[1][g[x]] + s.light[2][b[x]]
		red[x], green[x], blue[x] = s.encode[uint16(sum)], s.encode[uint16(sum>>16)], s.encode[uint16(sum>>32)]
	}
}

func decodeSRGB(v float64) float64 {
	if v <= 0.04045 {
		return v / 12.92
	}
	return math.Pow((v+0.055)/1.055, 2.4)
}
