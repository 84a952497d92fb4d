package storage_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/reprint/reprint/storage"
)

// putAll stores each key as its own contents.
func putAll(ctx context.Context, store storage.Store, keys ...string) error {
	var contents [][]byte
	for _, key := range keys {
		contents = append(contents, []byte(key))
	}
	return store.(interface {
		PutAll(ctx context.Context, keys []string, contents [][]byte) error
	}).PutAll(ctx, keys, contents)
}

func TestFolderPutsManyFilesAtOnce(t *testing.T) {
	dir := t.TempDir()
	var keys []string
	for i := range 20 {
		keys = append(keys, fmt.Sprintf("%d/%d", i%3, i))
	}
	keys = slices.Insert(keys, 1, keys[0]) // It must not wait for its own lock.
	must(t, putAll(t.Context(), open(t, dir, writable), keys...))
	for _, key := range keys {
		if data, err := os.ReadFile(filepath.Join(dir, key)); err != nil || string(data) != key {
			t.Errorf("%s holds %q, %v", key, data, err)
		}
	}
}

func TestFolderWritersInOppositeOrdersBothFinish(t *testing.T) {
	store := open(t, t.TempDir(), writable)
	var group errgroup.Group
	for _, keys := range slices.Repeat([][]string{{"a", "b", "c"}, {"c", "b", "a"}}, 10) {
		group.Go(func() error { return putAll(t.Context(), store, keys...) })
	}
	must(t, group.Wait())
}

func TestFolderLeavesNoDraftAfterABadKey(t *testing.T) {
	for _, bad := range []string{"dir", "../out"} {
		dir := t.TempDir()
		store := open(t, dir, writable)
		fill(t, store, "dir/file")
		wantKind(t, putAll(t.Context(), store, "a", bad, "z"), storage.BadKey)
		if left, _ := filepath.Glob(dir + "/*"); !slices.Equal(left, []string{dir + "/a", dir + "/dir"}) {
			t.Errorf("%s left %q", bad, left)
		}
	}
}
