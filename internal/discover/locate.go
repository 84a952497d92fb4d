package discover

import (
	"cmp"
	"context"
	"slices"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/storage"
)

// probedRows is how many rows every guess is tried on. Only those with a hit are tried on all.
const probedRows = 6

// original is a row's first file, which exists.
type original struct {
	row db.Row
	storage.Object
}

// trial is a guess with the files that it led to.
type trial struct {
	*guess
	originals []original
}

func (t trial) meanSize() (size int64) {
	for _, o := range t.originals {
		size += o.Size / int64(len(t.originals))
	}
	return size
}

// locate finds the guess that leads to an attachment's originals and to the most versions.
func (e *explorer) locate(ctx context.Context, a *Attachment) error {
	all := guesses(a.column, e.atlas)
	// From both ends, since a copy of the files may lack the newest.
	probed := a.rows
	if len(probed) > probedRows {
		probed = slices.Concat(probed[:probedRows/2], probed[len(probed)-probedRows/2:])
	}
	trials, err := e.try(ctx, all, probed)
	if err != nil || len(trials) == 0 {
		return err
	}
	all = all[:0]
	for _, t := range trials {
		all = append(all, t.guess)
	}
	if trials, err = e.try(ctx, all, a.rows); err != nil || len(trials) == 0 {
		return err
	}
	a.originals = likeliest(trials).originals
	best := -1
	for _, t := range trials {
		if !slices.EqualFunc(t.originals, a.originals, func(x, y original) bool { return x.Key == y.Key }) {
			continue
		}
		versions, err := e.findVersions(ctx, t)
		if err != nil {
			return err
		}
		if score := t.score(versions); score > best {
			best, a.guess, a.versions = score, t.guess, versions
		}
	}
	return nil
}

// score ranks the guesses that lead to the same originals. A library is named only on some evidence.
func (t trial) score(versions []*version) int {
	files := 0
	for _, v := range versions {
		files += len(v.files)
	}
	switch {
	case t.isTelling():
		return 4*files + 3
	case t.layout.Name == "":
		return 4*files + 1
	case files > 0:
		return 4*files + 2
	}
	return 0
}

// likeliest picks among the guesses that found about the most. A folder of versions has the
// originals' names too, so where no library's own way fits it takes the largest files.
func likeliest(trials []trial) trial {
	most := slices.MaxFunc(trials, func(a, b trial) int { return cmp.Compare(len(a.originals), len(b.originals)) })
	near := slices.DeleteFunc(slices.Clone(trials), func(t trial) bool { return 4*len(t.originals) < 3*len(most.originals) })
	if i := slices.IndexFunc(near, func(t trial) bool { return t.isTelling() && !t.drawn && t.prefix == "" }); i >= 0 {
		return near[i]
	}
	return slices.MaxFunc(near, func(a, b trial) int { return cmp.Compare(a.meanSize(), b.meanSize()) })
}

// try returns the guesses that lead to a file for any of the rows.
func (e *explorer) try(ctx context.Context, all []*guess, rows []db.Row) ([]trial, error) {
	var wanted []string
	for _, g := range all {
		for _, row := range rows {
			if key := g.key(row); key != "" {
				wanted = append(wanted, key)
			}
		}
	}
	stored, err := storage.StatMany(ctx, e.store, wanted)
	var trials []trial
	for _, g := range all {
		t := trial{guess: g}
		for _, row := range rows {
			if object, exists := stored[g.key(row)]; exists {
				t.originals = append(t.originals, original{row, object})
			}
		}
		if len(t.originals) > 0 {
			trials = append(trials, t)
		}
	}
	return trials, err
}
