package jpegcodec

import (
	"bytes"
	"slices"
)

// mostScans bounds a script, since each scan gets a decoder. Encoders write a dozen or so.
const mostScans = 64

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

// A script is the scans of a progressive file in which nothing is out of the ordinary.
type script struct {
	scans  []scan
	tables []steps // One for each component.
}

// scriptReader gathers a script from a file's segments.
type scriptReader struct {
	scans         []scan
	defined       [4]steps
	ids, selected []byte // Of each component, and of its table.
	irregular     bool
}

// add takes the segment that begins at start.
func (r *scriptReader) add(marker byte, payload []byte, start int) {
	const markerDQT, markerSOF2, markerSOF10 = 0xdb, 0xc2, 0xca
	if r.irregular {
		return
	}
	r.endScan(start)
	switch marker {
	case markerDQT:
		r.irregular = len(r.scans) > 0 || !readTables(payload, &r.defined)
	case markerSOF2, markerSOF10:
		r.irregular = r.ids != nil
		for i := 6; i+2 < len(payload); i += 3 {
			r.ids, r.selected = append(r.ids, payload[i]), append(r.selected, payload[i+2]%4)
		}
	case markerSOS:
		s, ok := readScan(payload, r.ids)
		s.start = start
		r.scans = append(r.scans, s)
		r.irregular = !ok || len(r.scans) > mostScans
	}
}

func (r *scriptReader) endScan(at int) {
	if n := len(r.scans); n > 0 && r.scans[n-1].end == 0 {
		r.scans[n-1].end = at
	}
}

// finish takes what follows the last segment, from start on. It gives nil where anything is amiss,
// such as a file that is cut short: the library must then see all of it.
func (r *scriptReader) finish(rest []byte, start int) *script {
	end := bytes.Index(rest, []byte{0xff, markerEOI})
	if r.irregular || end < 0 {
		return nil
	}
	r.endScan(start + end)
	whole := &script{scans: r.scans}
	for c, table := range r.selected {
		if !slices.ContainsFunc(r.scans, func(s scan) bool { return s.first == 0 && s.high == 0 && slices.Contains(s.components, c) }) {
			return nil
		}
		whole.tables = append(whole.tables, r.defined[table])
	}
	return whole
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
