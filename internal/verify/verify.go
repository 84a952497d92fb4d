// Package verify checks that a job's versions are in place. It writes nothing.
package verify

import (
	"cmp"
	"context"
	"errors"
	"log/slog"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/catalog"
	"github.com/reprint/reprint/internal/conflict"
	"github.com/reprint/reprint/internal/runner"
)

// The causes that verifying adds to those of a failed image.
const (
	Missing     = "missing"
	WrongSize   = "wrong-size"
	WrongFormat = "wrong-format"
)

// Options say what to check.
type Options struct {
	runner.Narrowing
	// Deep downloads and decodes each version, and holds its size to what its original calls for.
	Deep bool
	// Found is called for each problem, from the caller's goroutine.
	Found func(Problem)
	Log   *slog.Logger
}

// Problem is a version that is not as it should be. Key is the original's if Version is empty.
type Problem struct {
	RowID   string `json:"id"`
	Version string `json:"version"`
	Key     string `json:"key"`
	Cause   string `json:"cause"`
	Reason  string `json:"reason"`
}

// Result counts what was checked.
type Result struct {
	Originals int64 `json:"originals"`
	Versions  int64 `json:"versions"`
	Problems  int64 `json:"problems"`
	// Stale versions are older than their original. That may only mean that it was copied, so they are no problem.
	Stale int64 `json:"stale"`
	// Caveat says why the files in place may not be this job's work.
	Caveat string `json:"caveat,omitempty"`
}

// verifier is one walk over the rows.
type verifier struct {
	catalog *catalog.Catalog
	options Options
	result  Result
}

// Run checks the versions of a job's rows.
func Run(ctx context.Context, c *catalog.Catalog, options Options) (_ Result, err error) {
	versions, err := c.Job.Select(options.Only)
	if err != nil {
		return Result{}, err
	}
	doubt, err := caveat(ctx, c, versions, options) // It also names the server, by which the record of written files goes.
	if err != nil && c.Listed {
		return Result{}, err
	} else if err != nil {
		doubt = "the job's state cannot be read"
	}
	source := c.Source
	if c.Listed { // Only the conflict check can tell a listing's originals from its versions.
		state, err := c.Databases().State(ctx, db.ReadOnly)
		if err != nil && !errors.Is(err, db.ErrNoState) {
			return Result{}, err
		}
		checker, err := conflict.Open(ctx, c, state, catalog.LogRows(options.Log, "telling originals from versions"))
		if err != nil {
			return Result{}, err
		}
		defer func() { _ = checker.Close() }() // It only removes a temporary file.
		source = checker.Source
	}
	source, span, err := options.Narrow(ctx, c, source)
	if err != nil {
		return Result{}, err
	}
	v, checked := &verifier{catalog: c, options: options, result: Result{Caveat: doubt}}, catalog.LogRows(options.Log, "verifying")
	for rows, err := range catalog.Pages(ctx, source, span) {
		if err == nil {
			err = v.page(ctx, c.Expand(rows, versions))
		}
		if err != nil {
			return v.result, cmp.Or(ctx.Err(), err)
		}
		checked(v.result.Originals)
	}
	return v.result, nil
}

func (v *verifier) page(ctx context.Context, entries []catalog.Entry) error {
	stock, err := v.catalog.TakeStock(ctx, entries, func(string, catalog.Target) bool { return false })
	if err != nil {
		return err
	}
	for _, entry := range entries {
		for i := range entry.Originals {
			v.keepStored(entry.ID, &entry.Originals[i], stock)
		}
	}
	if v.options.Deep {
		return v.decode(ctx, entries)
	}
	return nil
}

// keepStored reports an original's absent versions, and leaves it with the others.
func (v *verifier) keepStored(id string, original *catalog.Original, stock catalog.Stock) {
	v.result.Originals++
	if failure := original.Failure; failure != nil {
		v.found(Problem{RowID: id, Key: original.Key, Cause: string(failure.Cause), Reason: failure.Error()})
		return
	}
	var stored []catalog.Target
	for _, target := range original.Targets {
		v.result.Versions++
		switch stock.Of(*original, target) {
		case catalog.Absent:
			v.found(Problem{RowID: id, Version: target.Name, Key: target.Key, Cause: Missing, Reason: "no such object"})
			continue
		case catalog.Stale:
			v.result.Stale++
		case catalog.Current:
		}
		stored = append(stored, target)
	}
	original.Targets = stored
}

func (v *verifier) found(problem Problem) {
	v.result.Problems++
	v.options.Found(problem)
}
