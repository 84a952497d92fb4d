package runner

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/schedule"
	"github.com/reprint/reprint/internal/shard"
	"github.com/reprint/reprint/storage"
)

// Narrowing is the part of a job that an invocation takes. Its zero value is all of it.
type Narrowing struct {
	// Only names some of the versions.
	Only []string
	IDs  db.Span
	// Limit takes the first rows that name a file.
	Limit int
	Shard shard.Shard
}

// Options shape one invocation. Log and Meter are required.
type Options struct {
	Narrowing
	// Missing makes only the versions that do not exist.
	Missing bool
	// Retry takes only the rows that have a recorded failure.
	Retry   bool
	Restart bool
	// FailFast stops at the first failed image, and KeepGoing not even when most fail.
	FailFast, KeepGoing bool
	// Shared admits the other workers of a cluster.
	Shared bool

	Log   *slog.Logger
	Meter *Meter
	// Store, if set, stands in for the job's from and to.
	Store storage.Store
}

// subset names the versions being made, and is empty when all are.
func (o Options) subset() string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(o.Only))), ",")
}

// scope names the run, so that the same flags find the same checkpoint. It is kept in the state.
func (o Options) scope() string {
	if o.Retry {
		return schedule.RetryScope
	}
	var flags []string
	if len(o.Only) > 0 {
		flags = append(flags, "--only "+o.subset())
	}
	if o.IDs != (db.Span{}) {
		flags = append(flags, fmt.Sprintf("--ids %s..%s", o.IDs.From, o.IDs.Through))
	}
	if o.Limit > 0 {
		flags = append(flags, fmt.Sprintf("--limit %d", o.Limit))
	}
	if o.Missing {
		flags = append(flags, "--missing")
	}
	return strings.Join(flags, " ")
}

// makesVersionsWhole reports whether a side run leaves nothing of its versions for the main run to remake.
func (o Options) makesVersionsWhole() bool {
	return len(o.Only) > 0 && o.IDs == (db.Span{}) && o.Limit == 0 && !o.Missing && !o.Retry
}
