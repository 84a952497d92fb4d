package storage

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

// unmadeFolder is an empty Store that has the addresses its folder will have once it is made.
type unmadeFolder struct{ future *folder }

func openUnmade(dir string) (Store, error) {
	path, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	future := &folder{}
	path = future.resolve(path, maxLinks)
	future.root = withSlash(path)
	for _, err := os.Stat(path); err != nil && path != "/"; _, err = os.Stat(path) {
		path = filepath.Dir(path)
	}
	future.foldsCase = foldsCase(path)
	return unmadeFolder{future}, nil
}

func (u unmadeFolder) Get(ctx context.Context, key string, _ func(int64) ([]byte, error)) ([]byte, error) {
	_, err := u.Stat(ctx, key)
	return nil, err
}

func (u unmadeFolder) Stat(_ context.Context, key string) (Object, error) {
	if _, err := u.future.path(key); err != nil {
		return Object{}, err
	}
	return Object{}, missing(key)
}

func (u unmadeFolder) Put(context.Context, string, []byte, string) error {
	return fmt.Errorf("the folder %s does not exist, and was not opened for writing", u.future.root)
}

func (unmadeFolder) List(context.Context, string, int) ([]Object, error) { return nil, nil }

func (u unmadeFolder) Address(key string) string { return u.future.Address(key) }

func (unmadeFolder) Close() error { return nil }
