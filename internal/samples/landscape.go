package samples

import (
	"image"
	"image/color"
	"math"
	"math/rand/v2"
)

// Lengths in a scene are fractions of the picture's height.
const (
	shore  = 0.72
	ridges = 5
)

type rgb [3]float64

func (c rgb) towards(other rgb, share float64) rgb {
	share = min(max(share, 0), 1)
	for i := range c {
		c[i] += (other[i] - c[i]) * share
	}
	return c
}

type palette struct{ zenith, horizon, sun, land rgb }

// Landscape draws mountains above a lake. The seed chooses their shape and the time of day.
func Landscape(seed uint64, width, height int) *image.NRGBA {
	palettes := []palette{
		{rgb{70, 100, 170}, rgb{255, 196, 150}, rgb{255, 246, 214}, rgb{38, 42, 78}},
		{rgb{48, 128, 214}, rgb{206, 234, 246}, rgb{255, 255, 240}, rgb{18, 72, 58}},
		{rgb{52, 30, 98}, rgb{252, 134, 92}, rgb{255, 226, 150}, rgb{36, 16, 52}},
		{rgb{8, 14, 44}, rgb{70, 104, 152}, rgb{232, 238, 250}, rgb{6, 12, 26}},
	}
	random := rand.New(rand.NewPCG(seed, 1))
	s := scene{palette: palettes[seed%uint64(len(palettes))], pixel: 1 / float64(height)}
	s.sunX, s.sunY = (0.3+0.4*random.Float64())*float64(width)*s.pixel, 0.2+0.1*random.Float64()
	s.crests = make([][ridges]float64, width)
	for ridge := range ridges {
		s.raise(ridge, random)
	}
	pixels := image.NewNRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			c := s.at(x, float64(y)*s.pixel)
			pixels.SetNRGBA(x, y, color.NRGBA{uint8(c[0]), uint8(c[1]), uint8(c[2]), 255})
		}
	}
	return pixels
}

type scene struct {
	palette
	pixel      float64
	sunX, sunY float64
	crests     [][ridges]float64 // for each column, from the farthest ridge to the nearest
}

// raise shapes a ridge as a sum of ever finer waves.
func (s *scene) raise(ridge int, random *rand.Rand) {
	for x := range s.crests {
		s.crests[x][ridge] = 0.42 + 0.06*float64(ridge)
	}
	size, frequency := 0.06-0.009*float64(ridge), 3+2*random.Float64()
	for range 8 {
		phase := 2 * math.Pi * random.Float64()
		for x := range s.crests {
			s.crests[x][ridge] += size * math.Sin(frequency*float64(x)*s.pixel+phase)
		}
		size, frequency = size*0.48, frequency*2.1
	}
}

func (s *scene) at(column int, y float64) rgb {
	if depth := y - shore; depth > 0 {
		ripple := 0.03 * depth * math.Sin(60/(depth+0.15)+2*math.Sin(9*float64(column)*s.pixel))
		return s.at(column, shore-1.9*depth+ripple).towards(s.zenith, 0.15+depth).towards(s.land, 0.15)
	}
	fromSun := math.Hypot(float64(column)*s.pixel-s.sunX, y-s.sunY)
	c := s.zenith.towards(s.horizon, y/0.5).
		towards(s.sun, 0.7/(1+120*fromSun*fromSun)).
		towards(s.sun, (0.045-fromSun)/s.pixel)
	for ridge, crest := range s.crests[column] {
		if below := y - crest; below > 0 {
			misty := s.horizon.towards(s.land, float64(ridge+1)/ridges-0.6*below+0.1)
			c = c.towards(misty, below/s.pixel)
		}
	}
	return c
}

// cutCircle makes everything outside the largest centred circle transparent.
func cutCircle(pixels *image.NRGBA) {
	width, height := pixels.Rect.Dx(), pixels.Rect.Dy()
	for y := range height {
		for x := range width {
			inside := float64(min(width, height))/2 - math.Hypot(float64(x-width/2), float64(y-height/2))
			pixels.Pix[pixels.PixOffset(x, y)+3] = uint8(255 * min(max(inside, 0), 1))
		}
	}
}
