package discover

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/reprint/reprint/imageops"
	"github.com/reprint/reprint/internal/keys"
	"github.com/reprint/reprint/internal/layout"
	"github.com/reprint/reprint/storage"
)

const (
	// neighbours is how many keys are listed where an original's versions would be.
	neighbours = 100
	// usualNames are tried where that place cannot be listed.
	usualNames = "thumb thumbnail tiny mini icon small medium large big xlarge full square preview avatar card cover banner hero normal standard"
	// blank stands for the version's name while a key is taken apart.
	blank = "\x00"
)

var versionName = regexp.MustCompile(`^[\pL\pN_][\pL\pN_@-]*$`)

// version is one that the application has stored.
type version struct {
	name string
	// format is as the job should spell it, and empty where the version keeps the original's.
	format string
	// files has its key for each original that has it, by the original's key.
	files map[string]string
	// rare marks one that most originals lack.
	rare bool
	// sizing is zero until it is measured, or if that fails.
	sizing
}

func (v *version) isUsable() bool { return !v.rare && v.measured > 0 }

func (v *version) storedKeys() []string { return slices.Collect(maps.Values(v.files)) }

// versionKey returns the key that the guess gives a version of an original, and the format to write there.
func (g *guess) versionKey(o original, name, format string) (string, imageops.Format) {
	format = cmp.Or(format, g.layout.Format)
	written, _ := imageops.FormatOfExt(format)
	key, written, _ := g.scheme.Version(keys.Template{}, format).Version(g.values(o.row), o.Key[len(g.prefix):], name, written) // A key that fails is no file's.
	return g.prefix + key, written
}

// findVersions returns, by name, the versions that several of a trial's originals have.
func (e *explorer) findVersions(ctx context.Context, t trial) ([]*version, error) {
	if t.layout.Files == layout.ShrineData {
		return t.keep(derivatives(t)), nil
	}
	// Each spelling is a name and a format that some stored key suggests.
	type spelling struct{ name, format string }
	spellings, stored := map[spelling]bool{}, map[string]storage.Object{}
	for _, o := range t.originals {
		pattern, _ := t.versionKey(o, blank, "")
		before, after, _ := strings.Cut(pattern, blank)
		page, err := e.listUnder(ctx, before)
		if err != nil {
			return nil, err
		}
		t.crowded = t.crowded || len(page) == neighbours
		for _, object := range page {
			stored[object.Key] = object
			name, fits := strings.CutSuffix(withoutExt(object.Key[len(before):]), withoutExt(after))
			if fits && versionName.MatchString(name) {
				spellings[spelling{name, ""}], spellings[spelling{name, strings.TrimPrefix(path.Ext(object.Key), ".")}] = true, true
			}
		}
	}
	if t.crowded || e.atlas.unlisted {
		for name := range strings.FieldsSeq(usualNames) {
			for _, format := range []string{"", "jpg", "png", "webp"} {
				spellings[spelling{name, format}] = true
			}
		}
	}
	// The plainest spelling comes first, and another must fit more files to win.
	ordered := slices.SortedFunc(maps.Keys(spellings), func(a, b spelling) int { return cmp.Compare(a.format, b.format) })
	found := map[string]*version{}
	for _, s := range ordered {
		if _, writable := imageops.FormatOfExt(s.format); s.format != "" && !writable {
			continue
		}
		v := &version{name: s.name, format: s.format}
		var err error
		if v.files, err = e.filesOf(ctx, t, v, stored); err != nil {
			return nil, err
		}
		if found[s.name] == nil || len(v.files) > len(found[s.name].files) {
			found[s.name] = v
		}
	}
	return t.keep(found), nil
}

// filesOf returns the keys of a version that exist. It asks the store only where the listing cannot tell.
func (e *explorer) filesOf(ctx context.Context, t trial, v *version, listed map[string]storage.Object) (map[string]string, error) {
	for _, originals := range [][]original{t.originals[:min(probedRows, len(t.originals))], t.originals} {
		v.files = map[string]string{}
		for _, o := range originals {
			if key, _ := t.versionKey(o, v.name, v.format); key != o.Key {
				v.files[o.Key] = key
			}
		}
		if t.crowded || e.atlas.unlisted {
			var err error
			if listed, err = storage.StatMany(ctx, e.store, v.storedKeys()); err != nil || len(listed) == 0 {
				return nil, err
			}
		}
	}
	maps.DeleteFunc(v.files, func(_, key string) bool { _, exists := listed[key]; return !exists })
	return v.files, nil
}

// keep drops what only one of several originals has, which is more likely a chance likeness of names.
func (t trial) keep(found map[string]*version) []*version {
	var kept []*version
	for _, name := range slices.Sorted(maps.Keys(found)) {
		if v := found[name]; len(v.files) >= min(2, len(t.originals)) {
			v.rare = 2*len(v.files) < len(t.originals)
			kept = append(kept, v)
		}
	}
	return kept
}

// listUnder returns the first keys that start with a prefix.
func (e *explorer) listUnder(ctx context.Context, prefix string) ([]storage.Object, error) {
	page, known := e.pages[prefix]
	if known || e.atlas.unlisted {
		return page, nil
	}
	page, err := e.store.List(ctx, prefix, neighbours)
	e.pages[prefix] = slices.DeleteFunc(page, func(o storage.Object) bool { return !strings.HasPrefix(o.Key, prefix) })
	return e.pages[prefix], err
}

func withoutExt(key string) string { return strings.TrimSuffix(key, path.Ext(key)) }

// derivatives reads Shrine's versions from its rows, since their keys are random.
func derivatives(t trial) map[string]*version {
	found := map[string]*version{}
	for _, o := range t.originals {
		var data struct {
			Derivatives map[string]struct{ ID string }
		}
		_ = json.Unmarshal([]byte(o.row.File), &data) // Nested derivatives do not fit, and are left out.
		for name, file := range data.Derivatives {
			if file.ID == "" || !versionName.MatchString(name) {
				continue
			}
			if found[name] == nil {
				found[name] = &version{name: name, files: map[string]string{}}
			}
			found[name].files[o.Key] = t.prefix + file.ID
		}
	}
	return found
}
