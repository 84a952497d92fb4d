package conflict

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/reprint/reprint/storage"
)

const (
	// Claims are spilled by the first bits of their address, so that each part sorts in memory.
	partBits   = 8
	spillBlock = 16 << 10
	// A lookup reads one sorted block, and memory holds a few bytes for each.
	sortedBlock = 2 << 10
	// Of an address that a million rows share, a few claims tell as much as all.
	mostClaims = 8
)

// index keeps claims in a temporary file, sorted by address. Every start of a job
// waits for it to be built, and SQLite takes several times as long over the same work.
type index struct {
	file  *os.File
	size  int64
	parts [1 << partBits]part
	// sorted is filled by sort. From then on, the index is safe for concurrent use.
	sorted []block

	mu sync.Mutex
	// late are the claims of rows that were added or changed after the scan.
	late map[uint64][]claim
}

type part struct {
	pending []byte
	spilled []block
}

// block is some encoded claims in the file.
type block struct {
	first  uint64 // the address of its first claim, if it is sorted
	offset int64
	length int
}

func openIndex() (*index, error) {
	file, err := storage.Scratch()
	return &index{file: file, late: map[uint64][]claim{}}, err
}

func (x *index) close() error { return x.file.Close() }

// load takes claims in any order. They count once sort has run.
func (x *index) load(claims []claim) error {
	for _, c := range claims {
		p := &x.parts[c.Address>>(64-partBits)]
		if p.pending = c.appendTo(p.pending); len(p.pending) < spillBlock {
			continue
		}
		p.spilled = append(p.spilled, block{offset: x.size, length: len(p.pending)})
		if err := x.write(p.pending); err != nil {
			return err
		}
		p.pending = p.pending[:0]
	}
	return nil
}

func (x *index) sort(ctx context.Context) error {
	var claims []claim
	var encoded []byte
	for i, p := range x.parts {
		var err error
		if claims, err = x.sortPart(slices.AppendSeq(claims[:0], decode(p.pending)), p.spilled); err != nil || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
		encoded, x.parts[i] = encoded[:0], part{}
		for next := 0; next < len(claims); {
			start, first := len(encoded), claims[next].Address
			for ; next < len(claims) && len(encoded)-start < sortedBlock; next++ {
				encoded = claims[next].appendTo(encoded)
			}
			x.sorted = append(x.sorted, block{first: first, offset: x.size + int64(start), length: len(encoded) - start})
		}
		if err := x.write(encoded); err != nil {
			return err
		}
	}
	return nil
}

// sortPart drops repeats as it goes, so that a million rows with one placeholder picture take no memory.
func (x *index) sortPart(claims []claim, spilled []block) ([]claim, error) {
	tidy := func() int {
		slices.SortFunc(claims, compareClaims)
		claims = slices.CompactFunc(claims, claim.same)
		return len(claims)
	}
	const untidy = 100_000
	distinct := 0
	for _, b := range spilled {
		encoded, err := x.read(b)
		if err != nil {
			return nil, err
		}
		if claims = slices.AppendSeq(claims, decode(encoded)); len(claims) > 2*distinct+untidy {
			distinct = tidy()
		}
	}
	tidy()
	return claims, nil
}

// lookup returns the claims on an address, or the first few.
func (x *index) lookup(address uint64) (found []claim, _ error) {
	// They may begin in the block before the first that starts with the address.
	at := max(0, sort.Search(len(x.sorted), func(i int) bool { return x.sorted[i].first >= address })-1)
	for ; at < len(x.sorted) && x.sorted[at].first <= address && len(found) < mostClaims; at++ {
		encoded, err := x.read(x.sorted[at])
		if err != nil {
			return nil, err
		}
		for c := range decode(encoded) {
			if c.Address == address && len(found) < mostClaims {
				found = append(found, c)
			}
		}
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	return slices.Concat(found, x.late[address]), nil
}

// add takes, after sort, those of the claims that are not known.
func (x *index) add(claims []claim) error {
	for _, c := range claims {
		known, err := x.lookup(c.Address)
		if err != nil {
			return err
		}
		if len(known) < mostClaims && !slices.ContainsFunc(known, c.same) {
			c.Row = strings.Clone(c.Row) // It may be part of a whole page.
			x.mu.Lock()
			x.late[c.Address] = append(x.late[c.Address], c)
			x.mu.Unlock()
		}
	}
	return nil
}

func (x *index) write(encoded []byte) error {
	_, err := x.file.Write(encoded)
	x.size += int64(len(encoded))
	return explain(err)
}

func (x *index) read(b block) ([]byte, error) {
	encoded := make([]byte, b.length)
	_, err := x.file.ReadAt(encoded, b.offset)
	return encoded, explain(err)
}

func explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("checking keys for conflicts: %w; the check needs temporary disk space, so point TMPDIR at a writable folder with room", err)
}
