package storage_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sync/errgroup"
	"pgregory.net/rapid"

	"github.com/reprint/reprint/storage"
)

var writable = storage.Options{Writable: true}

func TestFolderOpen(t *testing.T) {
	dir := t.TempDir()
	_, err := tryOpen(t, dir+"/absent", storage.Options{})
	wantStop(t, err, "does not exist")
	must(t, os.WriteFile(dir+"/file", nil, 0o644))
	_, err = tryOpen(t, dir+"/file", storage.Options{})
	wantStop(t, err, "as a folder")
	open(t, dir, writable)
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("opening left %v", entries)
	}
}

func TestFolderThatMayBeMissing(t *testing.T) {
	dir := t.TempDir()
	must(t, os.Symlink(".", dir+"/link"))
	unmade := open(t, dir+"/link/new/out", storage.Options{MayBeMissing: true})
	_, err := unmade.Get(t.Context(), "a", allocate)
	wantKind(t, err, storage.Missing)
	wantStop(t, unmade.Put(t.Context(), "a", nil, ""), "does not exist")
	if entries, _ := os.ReadDir(dir); len(entries) != 1 || listAll(t, unmade, "", 10) != nil {
		t.Errorf("opening left %v", entries)
	}
	if before, after := unmade.Address("b/c"), open(t, dir+"/new/out", writable).Address("b/c"); before != after {
		t.Errorf("the address went from %q to %q", before, after)
	}
}

func TestFolderPermissions(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("permissions do not bind root")
	}
	dir := t.TempDir()
	store := open(t, dir, writable)
	must(t, os.WriteFile(dir+"/private", nil, 0))
	must(t, os.Chmod(dir, 0o555))
	defer func() { must(t, os.Chmod(dir, 0o755)) }()
	_, err := store.Get(t.Context(), "private", allocate)
	wantKind(t, err, storage.Denied)
	wantStop(t, store.Put(t.Context(), "new", nil, ""), "permissions")
	_, err = tryOpen(t, dir, writable)
	wantStop(t, err, "cannot write")
}

func TestFolderRefusesKeys(t *testing.T) {
	dir := t.TempDir()
	store := open(t, dir, writable)
	fill(t, store, "dir/file")
	for _, key := range []string{dir + "/absolute", "dir", "dir/", "dir/file/below", "nul\x00", ".reprint/state.db"} {
		wantKind(t, store.Put(t.Context(), key, nil, ""), storage.BadKey)
	}
	must(t, syscall.Mkfifo(dir+"/pipe", 0o644))
	_, err := store.Get(t.Context(), "pipe", allocate)
	wantKind(t, err, storage.BadKey)
}

func TestFolderThatVanishesStopsTheRun(t *testing.T) {
	dir := t.TempDir() + "/photos"
	store := open(t, dir, writable)
	fill(t, store, "a/b/c")
	must(t, os.RemoveAll(dir+"/a"))
	fill(t, store, "a/b/c")

	must(t, os.Rename(dir, dir+"-moved"))
	must(t, os.Mkdir(dir, 0o755)) // as an unmounted disk leaves it
	_, err := store.Get(t.Context(), "a/b/c", allocate)
	wantStop(t, err, "unmounted")
	_, err = store.List(t.Context(), "", 10)
	wantStop(t, err, "unmounted")
	wantStop(t, store.Put(t.Context(), "a/b/c", nil, ""), "unmounted")
}

func TestFolderTakesOverLeftovers(t *testing.T) {
	dir := t.TempDir()
	store := open(t, dir, writable)
	must(t, os.WriteFile(storage.TempPath(dir+"/a.jpg"), []byte("half of a longer file"), 0o644))
	if keys := listAll(t, store, "", 10); len(keys) > 0 {
		t.Errorf("listed %q", keys)
	}
	fill(t, store, "a.jpg")
	data, err := os.ReadFile(dir + "/a.jpg")
	if entries, _ := os.ReadDir(dir); err != nil || string(data) != "a.jpg" || len(entries) != 1 {
		t.Errorf("got %q, %v, in %v", data, err, entries)
	}
}

func TestFolderWritersOfOneKeyNeverMix(t *testing.T) {
	dir := t.TempDir()
	var group errgroup.Group
	for writer := 1; writer <= 6; writer++ {
		store := open(t, dir, writable)
		group.Go(func() error {
			for range 10 {
				if err := store.Put(t.Context(), "d/key", bytes.Repeat([]byte{byte(writer)}, writer<<14), ""); err != nil {
					return err
				}
				data, err := store.Get(t.Context(), "d/key", allocate)
				if err != nil {
					return err
				}
				if len(data) == 0 || len(data) != int(data[0])<<14 || bytes.Count(data, data[:1]) != len(data) {
					return fmt.Errorf("read a mixture of %d bytes", len(data))
				}
			}
			return nil
		})
	}
	must(t, group.Wait())
}

func TestFolderLinks(t *testing.T) {
	dir := t.TempDir()
	store := open(t, dir+"/real", writable)
	fill(t, store, "sub/a.jpg")
	for link, target := range map[string]string{
		"alias": "real", "real/link.jpg": "sub/a.jpg", "real/loop": ".", "real/early.jpg": "../alias/new/b.jpg", "real/self": "self",
	} {
		must(t, os.Symlink(target, filepath.Join(dir, link)))
	}
	must(t, os.MkdirAll(dir+"/real/.reprint", 0o755))
	must(t, os.WriteFile(dir+"/real/.reprint/state.db", nil, 0o644))
	if got := listAll(t, store, "", 10); !slices.Equal(got, []string{"link.jpg", "sub/a.jpg"}) {
		t.Errorf("listed %q", got)
	}

	t.Chdir(dir)
	other := open(t, "./alias//sub/", storage.Options{})
	for _, same := range [][2]string{
		{other.Address("a.jpg"), store.Address("sub/a.jpg")},
		{other.Address("a.jpg"), store.Address("link.jpg")},
		{other.Address("a.jpg"), store.Address("loop/./sub//a.jpg")},
		{other.Address(""), store.Address("") + "sub/"},
		{store.Address("early.jpg"), store.Address("new/b.jpg")},
		{store.Address("self"), store.Address("") + "self"},
	} {
		if same[0] != same[1] {
			t.Errorf("%q and %q should be one address", same[0], same[1])
		}
	}
	_, err := os.Stat(dir + "/real/sub/A.JPG")
	if same := other.Address("A.JPG") == other.Address("a.jpg"); same != (err == nil) {
		t.Errorf("addresses ignore case: %t, unlike the file system", same)
	}
}

func TestFolderPagesLikeASortedList(t *testing.T) {
	base := t.TempDir()
	rapid.Check(t, func(r *rapid.T) {
		dir, err := os.MkdirTemp(base, "") //nolint:usetesting // rapid.T has no TempDir.
		must(t, err)
		// Directories end in d and files in f, so that no key is in another's way.
		keys := rapid.SliceOfNDistinct(rapid.StringMatching(`([-df0]{0,2}d/){0,2}[-df0]{0,2}f`), 0, 12, rapid.ID).Draw(r, "keys")
		for _, key := range keys {
			must(t, os.MkdirAll(filepath.Dir(dir+"/"+key), 0o755))
			must(t, os.WriteFile(dir+"/"+key, nil, 0o644))
		}
		after := rapid.StringMatching(`[-df0/]{0,4}`).Draw(r, "after")
		want := slices.DeleteFunc(slices.Sorted(slices.Values(keys)), func(key string) bool { return key <= after })
		store := open(t, dir, storage.Options{})
		storage.HoldNames(store, rapid.IntRange(0, 3).Draw(r, "names"))
		if got := listAll(t, store, after, rapid.IntRange(1, 5).Draw(r, "limit")); !slices.Equal(got, want) {
			r.Fatalf("got %q, want %q", got, want)
		}
	})
}

func FuzzParseLocation(f *testing.F) {
	for _, seed := range []string{"s3://b", "S3://b/p//q/", "photos", "gs://b", "s3:/b", "s3://u:p@host/b", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		location, err := storage.ParseLocation(text)
		if err != nil {
			return
		}
		if again, err := storage.ParseLocation(location.String()); err != nil || again != location {
			t.Errorf("%+v came back as %+v, %v", location, again, err)
		}
	})
}

func TestParseLocationRefuses(t *testing.T) {
	for _, text := range []string{"", "s3://", "s3:/b", "gs://b", "https://u:secret@host/b", "s3://u:secret@host/b"} {
		if _, err := storage.ParseLocation(text); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q gave %v", text, err)
		}
	}
}
