package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"
)

// defaultMostNames bounds what a listing holds of one directory. A larger one is read again for each so many.
const defaultMostNames = 250_000

// walk is a listing in progress: the directories on the way to its last key.
type walk struct{ levels []level }

type level struct {
	dir string // relative to the root: empty, or ending in a slash
	// names are those still to visit. A directory's ends in a slash, so that they sort as keys do.
	names []string
	// last is the highest of them if there are more, for which the directory must be read again.
	last string
}

func (f *folder) List(ctx context.Context, after string, limit int) ([]Object, error) {
	w, resumed := f.walks.take(after)
	if !resumed {
		w = &walk{}
		if err := f.descend(w, level{}, after); err != nil {
			return nil, err
		}
	}
	var objects []Object
	for len(objects) < limit && len(w.levels) > 0 {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		top := &w.levels[len(w.levels)-1]
		if len(top.names) == 0 {
			w.levels = w.levels[:len(w.levels)-1]
			if top.last != "" {
				if err := f.descend(w, *top, after); err != nil {
					return nil, err
				}
			}
			continue
		}
		key := top.dir + top.names[0]
		top.names = top.names[1:]
		if strings.HasSuffix(key, "/") {
			if err := f.descend(w, level{dir: key}, after); err != nil {
				return nil, err
			}
			continue
		}
		switch info, err := os.Stat(f.root + key); {
		case isAny(err, fs.ErrNotExist, syscall.ELOOP, syscall.ENOTDIR): // removed since, or a broken link
		case err != nil:
			return nil, f.listError(err)
		case info.Mode().IsRegular():
			objects = append(objects, Object{Key: key, Size: info.Size(), Modified: info.ModTime()})
		case info.IsDir():
			f.warnOfLink(key)
		}
	}
	if err := f.checkRoot(); err != nil {
		return nil, err
	}
	if len(objects) > 0 && len(objects) == limit {
		f.walks.set(objects[limit-1].Key, w)
	}
	return objects, nil
}

// descend adds to the walk the next entries of a directory that can lead to a key beyond after.
func (f *folder) descend(w *walk, visited level, after string) error {
	dir := visited.dir
	file, err := os.Open(f.root + dir)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) && dir == "lost+found/" {
		return nil
	}
	if err != nil {
		return f.listError(err)
	}
	defer file.Close()
	from, inside := strings.CutPrefix(after, dir)
	most := cmp.Or(f.mostNames, defaultMostNames)
	var names []string
	var last string // the highest name that is kept, once some have been left out
	keepLowest := func() {
		if slices.Sort(names); len(names) > most {
			names = slices.Delete(names, most, len(names))
			last = names[len(names)-1]
		}
	}
	for err == nil {
		var entries []fs.DirEntry
		entries, err = file.ReadDir(4096)
		for _, entry := range entries {
			name := entry.Name()
			if isStateDir(name) || isTemp(name) {
				continue
			}
			if entry.IsDir() {
				name += "/"
			}
			if name <= visited.last || last != "" && name > last {
				continue
			}
			if !inside || name > from || entry.IsDir() && strings.HasPrefix(from, name) {
				names = append(names, name)
			}
		}
		if len(names) > 2*most {
			keepLowest()
		}
	}
	if !errors.Is(err, io.EOF) {
		return f.listError(err)
	}
	keepLowest()
	w.levels = append(w.levels, level{dir: dir, names: names, last: last})
	return nil
}

// warnOfLink names a linked directory. Following it could list a file twice, or for ever.
func (f *folder) warnOfLink(key string) {
	if _, done := f.warned.get(key); !done {
		f.warned.set(key, struct{}{})
		f.log.Warn("not listing a linked folder; to include it, run the job on that folder too", "link", f.root+key)
	}
}

func (f *folder) listError(err error) error {
	return fmt.Errorf("cannot list the folder %s; check its permissions: %w", f.root, err)
}
