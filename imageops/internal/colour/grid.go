package colour

import "math"

// A node holds sRGB in three lanes, with room for the levels' fractions and for weights of 8 bits.
const (
	laneBits     = 21
	fractionBits = 4
	weightOne    = 256
	offsetBits   = 20
	offsetMask   = 1<<offsetBits - 1
)

// grid maps any space of three or four channels by interpolating between samples, as colour engines do.
type grid struct {
	nodes []uint64
	// For each channel and level: the offset of the node below, and above that, the distance from it.
	steps   [4][256]uint32
	strides [4]uint32
	inks    bool
}

// newGrid samples convert, which takes and gives values from 0 to 1.
func newGrid(channels int, convert func(device [4]float64) [3]float64) mapping {
	g, side, count := &grid{inks: channels == 4}, 33, 1
	if g.inks {
		side = 17
	}
	for c := range channels {
		g.strides[c] = uint32(count)
		for level := range g.steps[c] {
			at := (level*(side-1)*weightOne + 127) / 255
			node := min(at/weightOne, side-2)
			g.steps[c][level] = uint32((at-node*weightOne)<<offsetBits | node*count)
		}
		count *= side
	}
	g.nodes = make([]uint64, count)
	for i := range g.nodes {
		var device [4]float64
		for c := range channels {
			device[c] = float64(i/int(g.strides[c])%side) / float64(side-1)
		}
		for lane, v := range convert(device) {
			if v > 0 {
				g.nodes[i] |= uint64(math.Round(min(v, 1)*(255<<fractionBits))) << (laneBits * lane)
			}
		}
	}
	return g
}

// apply walks from the node below to the node above, along the axes in order of distance.
func (g *grid) apply(dst, src [][]byte) {
	const shift, lanes = fractionBits + 8, 1 | 1<<laneBits | 1<<(2*laneBits)
	red := dst[0]
	green, blue, first, second, third := dst[1][:len(red)], dst[2][:len(red)], src[0][:len(red)], src[1][:len(red)], src[2][:len(red)]
	fourth := first // With no stride and no distance, it changes nothing.
	if g.inks {
		fourth = src[3][:len(red)]
	}
	nodes := g.nodes
	for x := range red {
		a, b, c, d := g.steps[0][first[x]], g.steps[1][second[x]], g.steps[2][third[x]], g.steps[3][fourth[x]]
		at := (a + b + c + d) & offsetMask
		a, b, c, d = a&^offsetMask|g.strides[0], b&^offsetMask|g.strides[1], c&^offsetMask|g.strides[2], d&^offsetMask|g.strides[3]
		a, b, c, d = max(a, b), min(a, b), max(c, d), min(c, d)
		a, c, b, d = max(a, c), min(a, c), max(b, d), min(b, d)
		b, c = max(b, c), min(b, c)

		sum := nodes[at]*uint64(weightOne-a>>offsetBits) + lanes<<(shift-1)
		at += a & offsetMask
		sum += nodes[at] * uint64(a>>offsetBits-b>>offsetBits)
		at += b & offsetMask
		sum += nodes[at] * uint64(b>>offsetBits-c>>offsetBits)
		at += c & offsetMask
		sum += nodes[at] * uint64(c>>offsetBits-d>>offsetBits)
		sum += nodes[at+d&offsetMask] * uint64(d>>offsetBits)
		red[x], green[x], blue[x] = byte(sum>>shift), byte(sum>>(laneBits+shift)), byte(sum>>(2*laneBits+shift))
	}
}
