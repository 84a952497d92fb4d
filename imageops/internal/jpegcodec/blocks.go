package jpegcodec

const (
	blockSide    = 8
	coefficients = blockSide * blockSide
)

// bands counts the rows of coding units.
func (h *Header) bands() int { return ceilDiv(h.Height, blockSide*h.densest().v) }

// blocks is the size of a component in blocks, out to whole coding units.
func (h *Header) blocks(s sampling) (across, down int) {
	return ceilDiv(h.Width, blockSide*h.densest().h) * s.h, h.bands() * s.v
}
