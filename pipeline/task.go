package pipeline

import (
	"errors"
	"time"

	"github.com/reprint/reprint/imageops"
	"github.com/reprint/reprint/storage"
)

// Task is one original and the versions to make of it.
type Task struct {
	Original string
	Targets  []Target
	// Done, if set, is called once every version is stored or the image has
	// failed. All calls come from the goroutine that called Run.
	Done func(Result)
}

// Target is one version and the key to store it under.
type Target struct {
	Key     string
	Version imageops.Version
}

// Result is how a task ended.
type Result struct {
	// Outputs has one entry for each target, unless the image failed. Its
	// data is no longer under the memory budget, so do not keep it.
	Outputs []imageops.Output
	Failure *Failure
}

// Cause sorts failures into groups. The kinds of imageops.Error and
// storage.ObjectError are causes too.
type Cause string

// Causes that the pipeline itself finds.
const (
	TooLarge = Cause(imageops.TooLarge)
	Timeout  = Cause("timeout")
	Crash    = Cause("crash")
)

// Failure is a fault of one image, as opposed to one of the run.
type Failure struct { //nolint:errname // It is a task's result first, and an error second.
	Cause Cause
	Err   error
}

func (f *Failure) Error() string { return f.Err.Error() }
func (f *Failure) Unwrap() error { return f.Err }

// AsFailure returns the fault of one image that err stands for, or nil if it is not one.
func AsFailure(err error) *Failure {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure
	}
	if bad, ok := errors.AsType[*imageops.Error](err); ok {
		return &Failure{Cause: Cause(bad.Kind), Err: err}
	}
	if bad, ok := errors.AsType[*storage.ObjectError](err); ok {
		return &Failure{Cause: Cause(bad.Kind), Err: err}
	}
	return nil
}

// StageStats is a snapshot of one stage.
type StageStats struct {
	Name    string
	Workers int
	Queued  int
	// Load is the recent share of its workers that were working, from 0 to 1.
	// The slowest stage has the highest.
	Load float64
	// Images, Bytes and Busy are totals since the start. Busy adds up all workers.
	Images int64
	Bytes  int64
	Busy   time.Duration
}

// item is a task on its way through the stages, with what it holds.
type item struct {
	Task
	result   Result
	original []byte
	transfer reservation
	pixels   reservation
	// waited is the time in the current stage that went on waiting for memory.
	waited time.Duration
	// dropped marks a task that a drain took out before it began.
	dropped bool
}
