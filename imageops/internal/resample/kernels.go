package resample

// kernels is one set of the inner loops. Every set gives the same bytes.
type kernels struct {
	name      string
	filter    func(dst []byte, dstStride int, src []byte, srcStride, width int, t table)
	transpose func(dst []byte, dstStride int, src []byte, srcStride, width, height int)
}

// available lists the sets that this processor runs, best first.
func available() []kernels {
	return append(vectorised(), kernels{"portable Go", filterGo, transposeGo})
}

// Kernel names the inner loops in use, and reports whether they are vectorised.
func Kernel() (name string, fast bool) {
	all := available()
	return all[0].name, len(all) > 1
}

// filterGo writes a row of dst for each output of t, blending rows of src. width is a multiple of block.
// It defines the bytes that every assembly twin must give.
func filterGo(dst []byte, dstStride int, src []byte, srcStride, width int, t table) {
	for i, start := range t.starts {
		weights := t.weights[i*t.taps:][:t.taps]
		for x := 0; x < width; x += 4 {
			const half = 1 << (weightBits - 1)
			var a, b, c, d int32 = half, half, half, half
			at := int(start)*srcStride + x
			for _, weight := range weights {
				in, w := src[at:at+4:at+4], int32(weight)
				a, b, c, d = a+w*int32(in[0]), b+w*int32(in[1]), c+w*int32(in[2]), d+w*int32(in[3])
				at += srcStride
			}
			*(*[4]byte)(dst[i*dstStride+x:]) = [4]byte{sample(a), sample(b), sample(c), sample(d)}
		}
	}
}

func sample(sum int32) byte { return byte(min(max(sum>>weightBits, 0), 255)) }

// transposeGo writes the columns of src as the rows of dst. width and height, those of src, are multiples of block.
func transposeGo(dst []byte, dstStride int, src []byte, srcStride, width, height int) {
	for y := range height {
		for x, value := range src[y*srcStride:][:width] {
			dst[x*dstStride+y] = value
		}
	}
}
