//go:build cgo

package jpegcodec

import (
	"bytes"
	"math"
	"slices"
)

// A span is a range of a file's bytes.
type span struct{ start, end int }

// scan is one pass of a progressive JPEG: a bit or more of some coefficients of some components.
type scan struct {
	span
	components  []int
	first, last int // Coefficients, in zigzag order.
	high        int // The bit above those that it refines, or 0 if it is the first for its coefficients.
}

// steps is a quantisation table in zigzag order.
type steps [coefficients]float64

// neededSpans gives a progressive file without the scans that would not show in a version of that quality.
// Those are scans of detail finer than the version's pixels, and of last bits far below its own rounding.
func (l layout) neededSpans(data []byte, quality int) []span {
	scans, tables, ok := readScans(data, len(l.components))
	if !ok {
		return []span{{0, len(data)}}
	}
	losses := make([]loss, len(l.components))
	for i, c := range l.components {
		losses[i] = loss{steps: tables[i], visible: c.visible()}
	}
	spans, end := []span(nil), len(data)
	for _, s := range slices.Backward(scans) {
		skip := !slices.ContainsFunc(s.components, func(c int) bool { return losses[c].without(s).total() > tolerance(quality) })
		for _, c := range s.components {
			if skip {
				losses[c] = losses[c].without(s)
			} else {
				losses[c].keep(s)
			}
		}
		if skip {
			spans, end = append(spans, span{s.end, end}), s.start
		}
	}
	spans = append(spans, span{0, end})
	slices.Reverse(spans)
	return slices.DeleteFunc(spans, func(s span) bool { return s.start == s.end })
}

// tolerance is the mean squared error that skipping may add to a plane. It follows the square of the encoder's
// steps, up to their size at quality 80. At 0, which means lossless, nothing is skipped.
func tolerance(quality int) float64 {
	if quality == 0 {
		return -1
	}
	coarseness := min(float64(100-quality)/20, 1)
	return 0.5 * coarseness * coarseness
}

// visible gives, for each coefficient in zigzag order, the share of it that outlasts the shrink.
// A reduced decode ignores the higher frequencies altogether.
func (c component) visible() (shares [coefficients]float64) {
	share := func(frequency int, cell float64) float64 {
		if frequency >= blockSide/c.reduction {
			return 0
		}
		const leak = 0.1
		return min(max(blockSide*cell/max(c.shrink, 1)+0.5-float64(frequency), leak), 1)
	}
	k := 0
	for diagonal := range 2*blockSide - 1 {
		for i := max(diagonal-blockSide+1, 0); i <= min(diagonal, blockSide-1); i++ {
			across, down := i, diagonal-i
			if diagonal%2 == 1 {
				across, down = down, across
			}
			shares[k] = share(across, c.cellW) * share(down, c.cellH)
			k++
		}
	}
	shares[0] = 1
	return shares
}

// loss is what one component suffers from skipped scans, which are weighed from the last to the first.
type loss struct {
	steps   steps
	visible [coefficients]float64
	errors  [coefficients]float64
	refined [coefficients]bool // A later scan that is kept builds on the coefficient.
}

func (l *loss) keep(s scan) {
	for k := s.first; k <= s.last; k++ {
		l.refined[k] = true
	}
}

func (l loss) without(s scan) loss {
	// The lost bits hold a number below n, whose mean square this is.
	n := float64(int(1) << s.high)
	meanSquare := (n - 1) * (2*n - 1) / 6
	for k := s.first; k <= s.last; k++ {
		l.errors[k] = l.visible[k] * meanSquare * l.steps[k] * l.steps[k] / coefficients
		if l.refined[k] || s.high == 0 && l.visible[k] > 0 {
			l.errors[k] = math.Inf(1)
		}
	}
	return l
}

func (l loss) total() (sum float64) {
	for _, e := range l.errors {
		sum += e
	}
	return sum
}

// readScans finds the scans, and the table of each component. It is not ok where anything is out of
// the ordinary, such as a file that is cut short: the library must then see all of it.
func readScans(data []byte, components int) (scans []scan, tables []steps, ok bool) {
	const markerDQT, markerSOF2, markerSOF10 = 0xdb, 0xc2, 0xca
	var (
		defined  [4]steps
		ids      []byte
		selected []byte
	)
	for rest := data; ; {
		marker, payload, next, found := nextSegment(rest)
		if !found {
			end := bytes.Index(rest, []byte{0xff, markerEOI})
			if end < 0 || len(scans) == 0 {
				return nil, nil, false
			}
			endScan(scans, len(data)-len(rest)+end)
			break
		}
		rest = next
		const markerAndLength = 4
		start := len(data) - len(rest) - len(payload) - markerAndLength
		endScan(scans, start)
		switch marker {
		case markerDQT:
			if len(scans) > 0 || !readTables(payload, &defined) {
				return nil, nil, false
			}
		case markerSOF2, markerSOF10:
			for i := 6; i+2 < len(payload); i += 3 {
				ids, selected = append(ids, payload[i]), append(selected, payload[i+2]%4)
			}
		case markerSOS:
			s, valid := readScan(payload, ids)
			if !valid || len(ids) != components {
				return nil, nil, false
			}
			s.start = start
			scans = append(scans, s)
		}
	}
	for _, table := range selected {
		tables = append(tables, defined[table])
	}
	return scans, tables, len(tables) == components
}

func endScan(scans []scan, at int) {
	if n := len(scans); n > 0 && scans[n-1].end == 0 {
		scans[n-1].end = at
	}
}

func readScan(header, ids []byte) (s scan, ok bool) {
	if len(header) == 0 || header[0] == 0 || len(header) != 4+2*int(header[0]) {
		return s, false
	}
	for header = header[1:]; len(header) > 3; header = header[2:] {
		s.components = append(s.components, bytes.IndexByte(ids, header[0]))
	}
	s.first, s.last, s.high = int(header[0]), int(header[1]), int(header[2]>>4)
	// Components that share an id cannot be told apart.
	distinct := len(slices.Compact(slices.Sorted(slices.Values(ids)))) == len(ids)
	return s, distinct && !slices.Contains(s.components, -1) && s.first <= s.last && s.last < coefficients
}

func readTables(payload []byte, tables *[4]steps) bool {
	for len(payload) > 0 {
		size, table := 1+int(payload[0]>>4), &tables[payload[0]%4]
		if payload = payload[1:]; size > 2 || len(payload) < size*coefficients {
			return false
		}
		for k := range table {
			table[k] = float64(payload[size-1]) + float64((size-1)*int(payload[0])<<8)
			payload = payload[size:]
		}
	}
	return true
}
