package conflict

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/catalog"
	"github.com/reprint/reprint/storage"
)

// mixed looks after a listing whose versions land among its originals. Only the
// record of what reprint wrote tells them apart, since names and dates can lie.
type mixed struct {
	catalog          *catalog.Catalog
	fromRoot, toRoot string
	written          *db.Written // nil where nothing has run
}

func newMixed(c *catalog.Catalog, state *db.State) *mixed {
	m := &mixed{catalog: c, fromRoot: c.From.Address(""), toRoot: c.To.Address("")}
	if !c.Listed || (!strings.HasPrefix(m.fromRoot, m.toRoot) && !strings.HasPrefix(m.toRoot, m.fromRoot)) {
		return nil
	}
	if state != nil {
		m.written = state.Written(c.Job.Destination())
	}
	return m
}

// names returns, for the keys that lie in both from and to, the names that the record knows them by.
func (m *mixed) names(store storage.Store, keys []string) map[string]string {
	names := map[string]string{}
	for _, key := range keys {
		address := store.Address(key)
		if name, inTo := strings.CutPrefix(address, m.toRoot); inTo && strings.HasPrefix(address, m.fromRoot) {
			names[key] = name
		}
	}
	return names
}

func (m *mixed) recorded(ctx context.Context, names map[string]string) (map[string]bool, error) {
	if m.written == nil {
		return map[string]bool{}, nil
	}
	return m.written.Among(ctx, slices.Collect(maps.Values(names)))
}

func (m *mixed) withoutWritten(ctx context.Context, page []db.Row) ([]db.Row, error) {
	files := make([]string, len(page))
	for i, row := range page {
		files[i] = row.File
	}
	names := m.names(m.catalog.From, files)
	written, err := m.recorded(ctx, names)
	return slices.DeleteFunc(page, func(row db.Row) bool { return written[names[row.File]] }), err
}

// check fails the originals that have, at a version's key, a file which reprint did not write.
func (m *mixed) check(ctx context.Context, entries []catalog.Entry) error {
	if m.catalog.Job.Replace {
		return nil
	}
	names := m.names(m.catalog.To, catalog.TargetKeys(entries))
	written, err := m.recorded(ctx, names)
	if err != nil {
		return err
	}
	maps.DeleteFunc(names, func(_, name string) bool { return written[name] })
	strangers, err := storage.StatMany(ctx, m.catalog.To, slices.Collect(maps.Keys(names)))
	catalog.Each(entries, func(_ string, original *catalog.Original) {
		for _, target := range original.Targets {
			if _, exists := strangers[target.Key]; exists {
				fail(original, fmt.Errorf("%q is already where version %s belongs, and may be an original; if such files are old versions, "+
					"set replace: true or pass --replace, and otherwise send the versions elsewhere with to", target.Key, target.Name))
			}
		}
	})
	return err
}

func (m *mixed) claim(ctx context.Context, entries []catalog.Entry) error {
	return m.written.Add(ctx, slices.Collect(maps.Values(m.names(m.catalog.To, catalog.TargetKeys(entries)))))
}
