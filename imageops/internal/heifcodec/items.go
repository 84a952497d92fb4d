package heifcodec

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"github.com/reprint/reprint/imageops/internal/raster"
)

// maxMeta bounds the index of a file. One of 250 megapixels, with a colour profile, needs under 100 kB.
const maxMeta = 4 << 20

// item is a picture, a tile or a block of metadata.
type item struct {
	kind       string
	isXMP      bool
	extents    [][]byte
	cutShort   bool
	properties []box
	references map[string][]*item
}

// data is the item's bytes. It points into the file if they are in one piece.
func (it *item) data() []byte {
	if len(it.extents) == 1 {
		return it.extents[0]
	}
	return slices.Concat(it.extents...)
}

// property is the body of the item's first property of that name, or nil.
func (it *item) property(name string) []byte {
	for _, p := range it.properties {
		if p.name == name {
			return p.body
		}
	}
	return nil
}

func (it *item) refersTo(other *item, how string) bool {
	return slices.Contains(it.references[how], other)
}

// index holds the items of a file by their numbers.
type index struct {
	items   []*item
	byID    map[int]*item
	primary *item
}

func readIndex(file []byte) (*index, error) {
	meta := child(file, "meta")
	switch {
	case meta == nil && child(file, "moov") != nil:
		return nil, raster.UnsupportedError("a sequence with no still picture")
	case len(meta) < 4:
		return nil, raster.ErrCutShort
	}
	meta = meta[4:]
	idat := child(meta, "idat")
	if len(meta)-len(idat) > maxMeta {
		return nil, errors.New("its index is absurdly large")
	}
	x := &index{byID: map[int]*item{}}
	x.readKinds(child(meta, "iinf"))
	x.readReferences(child(meta, "iref"))
	if err := cmp.Or(x.readLocations(child(meta, "iloc"), file, idat), x.readProperties(child(meta, "iprp"))); err != nil {
		return nil, err
	}
	r, version, _ := openFull(child(meta, "pitm"))
	if x.primary = x.byID[r.wide(version > 0)]; x.primary == nil {
		return nil, errors.New("it names no main picture")
	}
	return x, nil
}

// find gives a spare item for a number that was never declared.
func (x *index) find(id int) *item {
	if it, ok := x.byID[id]; ok {
		return it
	}
	return new(item)
}

func (x *index) readKinds(iinf []byte) {
	list, version, _ := openFull(iinf)
	list.wide(version > 0)
	for entry := range boxes(list.rest) {
		r, version, _ := openFull(entry.body)
		id := r.wide(version > 2)
		r.take(2) // Protection.
		it := &item{kind: string(r.take(4))}
		it.isXMP = it.kind == "mime" && bytes.Contains(r.rest, []byte("application/rdf+xml"))
		x.byID[id], x.items = it, append(x.items, it)
	}
}

func (x *index) readReferences(iref []byte) {
	list, version, _ := openFull(iref)
	for entry := range boxes(list.rest) {
		r := reader{rest: entry.body}
		from := x.find(r.wide(version > 0))
		if from.references == nil {
			from.references = map[string][]*item{}
		}
		for count := r.number(2); count > 0 && r.err == nil; count-- {
			if to, ok := x.byID[r.wide(version > 0)]; ok {
				from.references[entry.name] = append(from.references[entry.name], to)
			}
		}
	}
}

func (x *index) readLocations(iloc, file, idat []byte) error {
	const inIdat = 1
	r, version, _ := openFull(iloc)
	sizes := r.number(2)
	offsetSize, lengthSize, baseSize, indexSize := sizes>>12, sizes>>8&15, sizes>>4&15, sizes&15*min(version, 1)
	for count := r.wide(version > 1); count > 0 && r.err == nil; count-- {
		it, source := x.find(r.wide(version > 1)), file
		if version > 0 && r.number(2)&15 == inIdat {
			source = idat
		}
		r.take(2) // The data reference.
		base, extents, room := r.number(baseSize), r.number(2), len(file)
		if offsetSize+lengthSize == 0 {
			extents = min(extents, 1)
		}
		for it.extents = nil; extents > 0 && r.err == nil; extents-- {
			r.take(indexSize)
			start := base + r.number(offsetSize)
			length := cmp.Or(r.number(lengthSize), len(source)-start)
			if room -= length; length < 0 || room < 0 || start+length > len(source) {
				it.cutShort = true
				continue
			}
			it.extents = append(it.extents, source[start:][:length])
		}
	}
	return r.err
}

func (x *index) readProperties(iprp []byte) error {
	all := slices.Collect(boxes(child(iprp, "ipco")))
	for ipma := range boxes(iprp) {
		if ipma.name != "ipma" {
			continue
		}
		r, version, flags := openFull(ipma.body)
		size := 1 + flags&1
		for count := r.number(4); count > 0 && r.err == nil; count-- {
			it := x.find(r.wide(version > 0))
			it.properties = nil
			for range r.number(1) {
				// The top bit marks a property as essential.
				if n := r.number(size) &^ (1 << (8*size - 1)); n > 0 && n <= len(all) {
					it.properties = append(it.properties, all[n-1])
				}
			}
		}
		if r.err != nil {
			return r.err
		}
	}
	return nil
}
