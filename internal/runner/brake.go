package runner

import (
	"fmt"
	"strings"

	"github.com/reprint/reprint/db"
)

// The brake trips when more than mostFailures of blockSize consecutive rows fail for the first time.
const (
	blockSize    = 200
	mostFailures = 120
	shownKeys    = 5
)

// brake stops a run whose job is wrong. It groups rows in the order they begin,
// since failures end sooner than successes and would otherwise look denser than they are.
type brake struct {
	current *block
	tripped bool
}

type block struct {
	size   int
	failed []*row
}

// admit returns the block of the next row.
func (b *brake) admit() *block {
	if b.current == nil || b.current.size == blockSize {
		b.current = &block{}
	}
	b.current.size++
	return b.current
}

// fail counts a failed row, and reports whether the brake has tripped.
func (b *brake) fail(r *row) bool {
	r.block.failed = append(r.block.failed, r)
	b.tripped = len(r.block.failed) > mostFailures
	return b.tripped
}

func (b *block) explain() *MassFailureError {
	e := &MassFailureError{Failed: len(b.failed), Of: b.size}
	for _, r := range b.failed[:shownKeys] {
		e.Examples = append(e.Examples, r.failures[0])
	}
	return e
}

// MassFailureError stops a run in which most of the recent images have failed.
type MassFailureError struct {
	Failed, Of int
	Examples   []db.Failure
}

func (e *MassFailureError) Error() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%d of the last %d images failed, so the job is probably wrong. These are some of the keys that were tried:\n\n", e.Failed, e.Of)
	for _, failure := range e.Examples {
		fmt.Fprintf(&text, "  %s\n", failure.Describe())
	}
	text.WriteString("\nCheck from, keys.original and the credentials, and run again. If these images really are bad, add --keep-going.")
	return text.String()
}
