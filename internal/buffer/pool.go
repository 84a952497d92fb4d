// Package buffer recycles byte slices, so that a steady stream of images allocates little.
package buffer

import (
	"math/bits"
	"sync"
)

const (
	minShift = 10 // The smallest class holds 1 KiB.
	maxShift = 26 // Buffers above 64 MiB are rare, and are left to the garbage collector.
	stepBits = 2  // Four classes per doubling waste at most a quarter.
	classes  = (maxShift-minShift)<<stepBits + 1

	// A request up to this size may take an idle buffer of up to twice its class. Photographs differ in size,
	// and filling every class with fresh pages would cost more than resizing the first hundred.
	mostBorrowing = 4 << 20

	// leastShared is the size from which a buffer is worth fetching from another processor.
	leastShared = 128 << 10
)

// A sync.Pool gives each processor one slot that the others cannot reach. A filler takes that slot, or every
// processor would keep a large buffer of every class to itself.
type filler struct{}

// Pool hands out byte slices by size class. The zero value is ready, and safe for concurrent use.
// Idle buffers are released by the garbage collector.
type Pool struct {
	classes [classes]sync.Pool
}

// Get returns a slice of length n and of at least Capacity(n). Its contents are arbitrary.
func (p *Pool) Get(n int) []byte {
	class, size := classOf(n)
	last := min(class, classes-1)
	if size <= mostBorrowing {
		last += 1 << stepBits
	}
	for ; class <= last; class++ {
		for idle := p.classes[class].Get(); idle != nil; idle = p.classes[class].Get() {
			if b, ok := idle.(*[]byte); ok {
				return (*b)[:n]
			}
		}
	}
	return make([]byte, n, size)
}

// Put offers b for reuse; the caller must not touch it again.
// A slice whose capacity is not that of a class, such as nil, is ignored.
func (p *Pool) Put(b []byte) {
	if class, size := classOf(cap(b)); class < classes && size == cap(b) {
		if size >= leastShared {
			p.classes[class].Put(new(filler))
		}
		p.classes[class].Put(&b)
	}
}

// Capacity is the memory that Get(n) allocates.
func Capacity(n int) int {
	_, size := classOf(n)
	return size
}

func classOf(n int) (class, size int) {
	switch {
	case n <= 1<<minShift:
		return 0, 1 << minShift
	case n > 1<<maxShift:
		return classes, n
	}
	top := bits.Len(uint(n-1)) - 1
	steps := (n-1)>>(top-stepBits) + 1
	return (top-minShift)<<stepBits + steps - 1<<stepBits, steps << (top - stepBits)
}
