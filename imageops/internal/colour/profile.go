package colour

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/kovidgoyal/imaging/prism/meta/icc"

	"github.com/reprint/reprint/imageops/internal/scanline"
)

const profileHeader = 128

// channelsOf is the number of channels that a profile describes, or 0.
func channelsOf(profile []byte) int {
	if len(profile) < profileHeader+4 || len(profile) > MaxProfile {
		return 0
	}
	switch string(profile[16:20]) {
	case "GRAY":
		return 1
	case "RGB ":
		return 3
	case "CMYK":
		return 4
	}
	return 0
}

// fromProfile gives nil for a damaged profile.
func fromProfile(data []byte, channels int) (m mapping) {
	defer func() {
		if recover() != nil { // The library indexes by what the profile says.
			m = nil
		}
	}()
	if !sizesAreSound(data) {
		return nil
	}
	profile, err := icc.DecodeProfile(bytes.NewReader(data))
	if err != nil {
		return nil
	}
	if channels == 3 && !profile.TagTable.Has(icc.AToB0TagSignature) {
		if m := shaperOf(profile); m != nil {
			return m
		}
	}
	// Black point compensation, as in browsers and libvips, takes the darkest ink to black.
	const compensate, clamp, mapGamut, optimise = true, true, false, true
	pipeline, err := profile.CreateTransformerToSRGB(icc.PerceptualRenderingIntent, compensate, channels, clamp, mapGamut, optimise)
	if err != nil {
		return nil
	}
	in, out := make([]float64, 4), make([]float64, 4)
	convert := func(device [4]float64) [3]float64 {
		for c, v := range device {
			if in[c] = v; channels == 4 {
				in[c] = 1 - v
			}
		}
		pipeline.TransformGeneral(out, in)
		return [3]float64(out)
	}
	if channels == 1 {
		return newCurve(convert)
	}
	return newGrid(channels, convert)
}

func shaperOf(profile *icc.Profile) mapping {
	toXYZ, err := profile.CreateTransformerToPCS(icc.PerceptualRenderingIntent, 3, true)
	if err != nil {
		return nil
	}
	x0, y0, z0 := toXYZ.Transform(0, 0, 0)
	return newShaper(func(channel int, level float64) [3]float64 {
		var rgb [3]float64
		rgb[channel] = level
		x, y, z := toXYZ.Transform(rgb[0], rgb[1], rgb[2])
		return linearFromD50(x-x0, y-y0, z-z0)
	})
}

// linearFromD50 takes the XYZ of profiles to linear sRGB. It inverts the colorants of the standard sRGB profile.
func linearFromD50(x, y, z float64) [3]float64 {
	return [3]float64{
		3.134186*x - 1.617209*y - 0.490694*z,
		-0.978749*x + 1.916130*y + 0.033433*z,
		0.071964*x - 0.228994*y + 1.405754*z,
	}
}

// sizesAreSound checks the sizes by which the library allocates before it looks at the data.
func sizesAreSound(profile []byte) bool {
	const entrySize = 12
	number := func(b []byte, at int) int {
		if at+4 > len(b) {
			return 0
		}
		return int(binary.BigEndian.Uint32(b[at:]))
	}
	tags := number(profile, profileHeader)
	if profileHeader+4+tags*entrySize > len(profile) {
		return false
	}
	for i := range tags {
		entry := profileHeader + 4 + i*entrySize
		start, size := number(profile, entry+4), number(profile, entry+8)
		if start+size > len(profile) {
			return false
		}
		if tag := profile[start:][:size]; bytes.HasPrefix(tag, []byte("mAB ")) || bytes.HasPrefix(tag, []byte("mBA ")) {
			if table := number(tag, 24); table != 0 && number(tag, table+16)>>24 == 0 {
				return false // Its samples have no bytes.
			}
		}
	}
	for _, curve, found := bytes.Cut(profile, []byte("curv")); found; _, curve, found = bytes.Cut(curve, []byte("curv")) {
		// In a description, such as "sRGB curves", the letters are followed by more text.
		if isText := len(curve) > 0 && curve[0] >= ' '; !isText && 2*number(curve, 4) > len(curve) {
			return false
		}
	}
	return true
}

// curve maps a grey space, in which each row is converted alike.
type curve [256]byte

func newCurve(convert func([4]float64) [3]float64) mapping {
	c := new(curve)
	for level := range c {
		c[level] = toByte(convert([4]float64{float64(level) / 255})[1])
	}
	return c
}

func (c *curve) apply(dst, src [][]byte) {
	for i := range 3 {
		scanline.Lookup(dst[i], src[i], (*[256]byte)(c))
	}
}

func toByte(v float64) byte { return byte(math.Round(255 * min(max(v, 0), 1))) }
