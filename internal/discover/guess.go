package discover

import (
	"slices"
	"strings"

	"github.com/jinzhu/inflection"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/keys"
	"github.com/reprint/reprint/internal/layout"
)

// guess is one way in which a column's names might turn into keys.
type guess struct {
	// layout is zero for plain templates.
	layout  layout.Layout
	options layout.Options
	scheme  layout.Scheme
	// prefix is the folder that the job's from gains.
	prefix string
	// drawn marks a guess that is drawn from the listing, and is no library's own way.
	drawn bool
	// crowded is set once the place of its versions has proved too large to list.
	crowded bool
}

// values are those of a row's first file.
func (g *guess) values(row db.Row) keys.Values {
	return keys.Values{ID: row.ID, File: firstName(g.layout.Files, row.File)}
}

// key returns that of a row's first original, or "" if it has none.
func (g *guess) key(row db.Row) string {
	values := g.values(row)
	key, err := g.scheme.Original.Original(values)
	if err != nil || values.File == "" {
		return ""
	}
	return g.prefix + key
}

// isTelling reports whether the originals alone are a sign of the guess's library, with no version to bear it out.
func (g *guess) isTelling() bool {
	l := g.layout
	hasOwnColumn := l.Name != "" && l.Column != "<attachment>"
	return hasOwnColumn || (!g.drawn && l.Name != "" && l.Original != keys.DefaultOriginal)
}

// guesses lists the ways worth testing for a column: the libraries' own first, and then those that the listing suggests.
func guesses(c column, a *atlas) []*guess {
	var own, drawn []*guess
	for _, l := range append(layout.All(), layout.Layout{}) {
		names, fits := namesFor(l, c)
		if !fits || !c.holds(l.Files) {
			continue
		}
		for _, options := range ownWays(l, names) {
			for _, prefix := range a.prefixes() {
				g := build(l, options, guess{prefix: prefix})
				isCharted := func(row db.Row) bool { return slices.Contains(a.shapes, shapeOf(g.key(row))) }
				if g != nil && (prefix == "" || slices.ContainsFunc(c.rows, isCharted)) {
					own = append(own, g)
				}
			}
		}
		for _, shape := range a.shapes {
			for _, options := range waysInto(shape, l, names, c) {
				if g := build(l, options, guess{drawn: true}); g != nil {
					drawn = append(drawn, g)
				}
			}
		}
	}
	return append(own, drawn...)
}

// build returns nil where the options make no scheme, as Waffle's do with no path.
func build(l layout.Layout, options layout.Options, g guess) *guess {
	scheme, err := l.Build(options)
	if err != nil {
		return nil
	}
	g.layout, g.options, g.scheme = l, options, scheme
	return &g
}

// namesFor reads a model and an attachment from a column, if it is named as the layout's are.
func namesFor(l layout.Layout, c column) (layout.Options, bool) {
	suffix, isNamed := strings.CutPrefix(l.Column, "<attachment>")
	switch {
	case l.Name == "":
		return layout.Options{}, true
	case !isNamed:
		return layout.Options{}, c.table.Bare == l.Table && c.name == l.Column
	}
	attachment, fits := strings.CutSuffix(c.name, suffix)
	return layout.Options{Model: inflection.Singular(c.table.Bare), Attachment: attachment}, fits && attachment != ""
}

func ownWays(l layout.Layout, names layout.Options) []layout.Options {
	if l.Name == "" {
		return withVersionKeys(names)
	}
	ways := []layout.Options{names}
	for _, names.Path = range l.UsualPaths {
		ways = append(ways, names)
	}
	return ways
}

// waysInto lists the options that would put a column's originals into one kind of folder.
func waysInto(shape string, l layout.Layout, names layout.Options, c column) (ways []layout.Options) {
	takesPath := l.Original == ""
	if before, after, found := strings.Cut("/"+shape, "/original/"); found && takesPath {
		names.Path = strings.TrimPrefix(before+"/{version}/"+after, "/") + "{stem}{ext}"
		return []layout.Options{names}
	}
	hasID := strings.Contains(shape, "{")
	if takesPath && hasID {
		files := []string{"{version}_{stem}{ext}", "{stem}_{version}{ext}"}
		// A key without the file's name would fit any table's ids, unless its folder names this one.
		if strings.Contains(shape, inflection.Singular(c.table.Bare)) || strings.Contains(shape, c.table.Bare) {
			files = append(files, "{version}{ext}")
		}
		for _, file := range files {
			withPath := names
			withPath.Path = shape + file
			ways = append(ways, withPath)
		}
	}
	var err error
	switch names.Original, err = keys.ParseOriginal(shape + "{file}"); {
	case err != nil, l.Path != "", l.Original == keys.DefaultOriginal: // The last are found by their prefix.
	case !takesPath:
		ways = append(ways, names)
	case hasID || l.Name != "":
		ways = append(ways, withVersionKeys(names)...)
	}
	return ways
}

// withVersionKeys lists the usual ways in which an application names versions by itself.
func withVersionKeys(options layout.Options) (ways []layout.Options) {
	for _, text := range []string{keys.DefaultVersion, "{dir}/{stem}_{version}{ext}", "{dir}/{stem}-{version}{ext}", "{dir}/{version}/{stem}{ext}"} {
		var err error
		if options.Version, err = keys.ParseVersion(text); err == nil {
			ways = append(ways, options)
		}
	}
	return ways
}
