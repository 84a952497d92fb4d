//go:build cgo

package jpegcodec

import "slices"

// A view is the parts of a file that one decoder is given.
type view []span

func wholeFile(size int) []view { return []view{{{0, size}}} }

// views gives each needed scan a decoder of its own, in a file of that size.
//
// A single decoder takes the scans in turn, and so holds every coefficient of the picture. Decoders that go
// abreast finish a band before they begin the next, so the coefficients stay in the cache.
func (all *script) views(size int, needed []scan) (views []view) {
	for _, own := range needed {
		// The tables between the scans all stay, since any of them may apply.
		v, start := make(view, 0, len(all.scans)), 0
		for _, other := range all.scans {
			if other.span != own.span {
				v, start = append(v, span{start, other.start}), other.end
			}
		}
		views = append(views, slices.DeleteFunc(append(v, span{start, size}), func(s span) bool { return s.start == s.end }))
	}
	return views
}
