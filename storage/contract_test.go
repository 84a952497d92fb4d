package storage_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"
	"golang.org/x/sync/errgroup"

	"github.com/reprint/reprint/internal/testenv"
	"github.com/reprint/reprint/storage"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func allocate(size int64) ([]byte, error) { return make([]byte, size), nil }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tryOpen(t testing.TB, where string, options storage.Options) (storage.Store, error) {
	t.Helper()
	location, err := storage.ParseLocation(where)
	must(t, err)
	store, err := storage.Open(t.Context(), location, options)
	if err == nil {
		t.Cleanup(func() { must(t, store.Close()) })
	}
	return store, err
}

func open(t testing.TB, where string, options storage.Options) storage.Store {
	t.Helper()
	store, err := tryOpen(t, where, options)
	must(t, err)
	return store
}

// fill stores each key with itself as content.
func fill(t testing.TB, store storage.Store, keys ...string) {
	t.Helper()
	var group errgroup.Group
	group.SetLimit(8)
	for _, key := range keys {
		group.Go(func() error { return store.Put(t.Context(), key, []byte(key), "image/jpeg") })
	}
	must(t, group.Wait())
}

func listAll(t testing.TB, store storage.Store, after string, limit int) []string {
	t.Helper()
	var keys []string
	for {
		page, err := store.List(t.Context(), after, limit)
		must(t, err)
		for _, object := range page {
			keys, after = append(keys, object.Key), object.Key
		}
		if len(page) < limit {
			return keys
		}
	}
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func wantKind(t *testing.T, err error, kind storage.Kind) {
	t.Helper()
	if fault, ok := errors.AsType[*storage.ObjectError](err); !ok || fault.Kind != kind {
		t.Errorf("got %v, want an object error of the kind %s", err, kind)
	}
	if errors.Is(err, storage.ErrNotFound) != (kind == storage.Missing) {
		t.Errorf("%v: only a missing object should match ErrNotFound", err)
	}
}

// wantStop checks for an error that stops the run and says the given words.
func wantStop(t *testing.T, err error, words string) {
	t.Helper()
	if _, ok := errors.AsType[*storage.ObjectError](err); ok || err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v (%T), want an error that stops the run and says %q", err, err, words)
	}
}

func TestContract(t *testing.T) {
	inBucket := func(b *testenv.Bucket) string {
		b.Setenv()
		b.Put("pre fix+", nil) // neighbours that the store must not see
		b.Put("pre fix0/a.jpg", nil)
		b.Put("pre fix/marker/", nil)
		return b.URL() + "/pre fix/"
	}
	places := map[string]func(t *testing.T) string{
		"folder": func(t *testing.T) string { return t.TempDir() + "/new/folder" },
		"http":   func(t *testing.T) string { return inBucket(testenv.S3(t)) },
		"https":  func(t *testing.T) string { return inBucket(testenv.S3OverHTTPS(t)) },
	}
	clauses := map[string]func(*testing.T, storage.Store){
		"keys": keysSurvive, "sizes": sizesSurvive, "order": listsInByteOrder, "errors": errorsAreTyped,
	}
	for place, locate := range places {
		for clause, check := range clauses {
			t.Run(place+"/"+clause, func(t *testing.T) { check(t, open(t, locate(t), storage.Options{Writable: true})) })
		}
	}
}

func keysSurvive(t *testing.T, store storage.Store) {
	keys := []string{
		"a b.jpg", "a+b.jpg", "a%20b.jpg", "100%.jpg", "été/çà.jpg", "写真.jpg", "q?x=1&y#z.jpg", "<'\">.jpg",
		" lead/trail .jpg", "tab\t\x01.jpg", "..dots/.hidden", strings.Repeat("n", 255),
	}
	slices.Sort(keys)
	before := store.Address(keys[0])
	fill(t, store, keys...)
	if after := store.Address(keys[0]); after != before || !strings.HasPrefix(after, store.Address("")) {
		t.Errorf("the address went from %q to %q, under %q", before, after, store.Address(""))
	}
	listed, err := store.List(t.Context(), "", 100)
	must(t, err)
	if len(listed) != len(keys) {
		t.Fatalf("listed %v", listed)
	}
	for i, key := range keys {
		data, err := store.Get(t.Context(), key, allocate)
		must(t, err)
		object, err := store.Stat(t.Context(), key)
		must(t, err)
		if string(data) != key || object.Size != int64(len(key)) || time.Since(object.Modified).Abs() > time.Hour {
			t.Errorf("%q came back as %q, %+v", key, data, object)
		}
		if listed[i].Key != key || listed[i].Size != object.Size || !listed[i].Modified.Equal(object.Modified) {
			t.Errorf("listed %+v, but Stat gives %+v", listed[i], object)
		}
	}
	wanted := slices.Clone(keys)
	for i := range 20 {
		wanted = append(wanted, fmt.Sprint("absent ", i))
	}
	found, err := storage.StatMany(t.Context(), store, wanted)
	must(t, err)
	if got := slices.Sorted(maps.Keys(found)); !slices.Equal(got, keys) {
		t.Errorf("StatMany found %q", got)
	}
}

func sizesSurvive(t *testing.T, store storage.Store) {
	for _, size := range []int{17 << 20, 1, 0} {
		want := noise(size)
		must(t, store.Put(t.Context(), "same key", want, ""))
		got, err := store.Get(t.Context(), "same key", allocate)
		must(t, err)
		if !bytes.Equal(got, want) {
			t.Errorf("%d bytes came back as %d others", size, len(got))
		}
	}
}

func listsInByteOrder(t *testing.T, store storage.Store) {
	keys := []string{"1/x", "10/x", "2/x", "Z", "a b", "a-b/c", "a.jpg", "a/b.jpg", "a/b/c", "a/b0", "a0", "é"}
	fill(t, store, keys...)
	for _, after := range append([]string{"", "a", "a/", "a/b/", "a/b/d", "zz", "ÿ"}, keys...) {
		want := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return key <= after })
		for _, limit := range []int{1, 5} {
			if got := listAll(t, store, after, limit); !slices.Equal(got, want) {
				t.Errorf("after %q by %d: got %q, want %q", after, limit, got, want)
			}
		}
	}
}

func errorsAreTyped(t *testing.T, store storage.Store) {
	fill(t, store, "there")
	for _, key := range []string{"absent", "there/below"} {
		_, err := store.Get(t.Context(), key, allocate)
		wantKind(t, err, storage.Missing)
		_, err = store.Stat(t.Context(), key)
		wantKind(t, err, storage.Missing)
	}
	for _, key := range []string{"", "../out", "a/../../out", strings.Repeat("n", 1100)} {
		wantKind(t, store.Put(t.Context(), key, nil, ""), storage.BadKey)
		_, err := store.Get(t.Context(), key, allocate)
		wantKind(t, err, storage.BadKey)
	}

	calls := 0
	_, err := store.Get(t.Context(), "there", func(int64) ([]byte, error) {
		calls++
		return nil, context.DeadlineExceeded // which would be retried if it came from the network
	})
	if err != context.DeadlineExceeded || calls != 1 { //nolint:errorlint // It must not even be wrapped.
		t.Errorf("reserve's error came back as %v after %d calls", err, calls)
	}

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := store.Put(ctx, "late", nil, ""); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled Put gave %v", err)
	}
}
