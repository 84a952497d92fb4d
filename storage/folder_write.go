package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

const (
	tempPrefix = ".reprint-"
	tempSuffix = ".tmp"

	// The umask narrows these, as it does for any other program's files.
	fileMode = 0o666
	dirMode  = 0o777

	lockOrWait = syscall.LOCK_EX
	lockOrFail = syscall.LOCK_EX | syscall.LOCK_NB

	// mostDrafts bounds the files that one writer holds open.
	mostDrafts = 8
)

func isTemp(name string) bool {
	return strings.HasPrefix(name, tempPrefix) && strings.HasSuffix(name, tempSuffix)
}

// tempPath is always the same for one path. What a killed run leaves behind is thus taken over by
// the run that resumes it, and nobody has to search the tree for leftovers.
func tempPath(path string) string {
	dir, name := filepath.Split(path)
	hash := fnv.New64a()
	hash.Write([]byte(name))
	return fmt.Sprintf("%s%s%016x%s", dir, tempPrefix, hash.Sum64(), tempSuffix)
}

func (f *folder) Put(ctx context.Context, key string, data []byte, _ string) error {
	return f.PutAll(ctx, []string{key}, [][]byte{data})
}

// PutAll is a Put of each key, in which the files share their waits for the disk.
func (f *folder) PutAll(ctx context.Context, keys []string, contents [][]byte) error {
	for _, data := range contents {
		if err := f.throttle.awaitRequest(ctx); err != nil {
			return err
		}
		if err := f.throttle.awaitBytes(ctx, len(data)); err != nil {
			return err
		}
	}
	if err := f.checkRoot(); err != nil {
		return err
	}
	for len(keys) > 0 {
		drafts, err := f.writeDrafts(keys[:min(len(keys), mostDrafts)], contents)
		if err := cmp.Or(f.publish(drafts), err); err != nil {
			return err
		}
		keys, contents = keys[len(drafts):], contents[len(drafts):]
	}
	return nil
}

// A draft is a locked temporary file that holds the contents of path.
type draft struct {
	key, path string
	file      *os.File
}

// writeDrafts stops early at a file that another writer has: to wait for it while holding others could deadlock.
func (f *folder) writeDrafts(keys []string, contents [][]byte) (drafts []draft, _ error) {
	for i, key := range keys {
		path, err := f.path(key)
		if err != nil {
			return drafts, err
		}
		lock := lockOrWait
		if i > 0 {
			lock = lockOrFail
		}
		file, err := f.openTemp(path, lock)
		if i > 0 && errors.Is(err, syscall.EWOULDBLOCK) {
			break
		}
		if err != nil {
			return drafts, f.writeError(key, err)
		}
		if _, err := file.Write(contents[i]); err != nil {
			discard(file)
			return drafts, f.writeError(key, err)
		}
		drafts = append(drafts, draft{key, path, file})
	}
	return drafts, nil
}

func (f *folder) openTemp(path string, lock int) (*os.File, error) {
	open := func() (*os.File, error) {
		if err := f.makeDir(filepath.Dir(path)); err != nil {
			return nil, err
		}
		return openLocked(tempPath(path), lock)
	}
	file, err := open()
	if !errors.Is(err, fs.ErrNotExist) {
		return file, err
	}
	// Someone removed a directory that we remember.
	for dir := filepath.Dir(path); len(dir) > len(f.root); dir = filepath.Dir(dir) {
		f.durableDirs.take(dir)
	}
	return open()
}

// publish makes the contents durable before they get their names, and then the names. It closes every draft.
func (f *folder) publish(drafts []draft) error {
	renamed := 0
	defer func() {
		for _, d := range drafts[renamed:] {
			discard(d.file)
		}
	}()
	for _, d := range drafts {
		startWriteback(d.file)
	}
	for _, d := range drafts {
		if err := d.file.Sync(); err != nil {
			return f.writeError(d.key, err)
		}
	}
	for _, d := range drafts {
		if err := os.Rename(d.file.Name(), d.path); err != nil {
			return f.writeError(d.key, err)
		}
		renamed++
		if err := d.file.Close(); err != nil {
			return f.writeError(d.key, err)
		}
	}
	synced := ""
	for _, d := range drafts {
		if dir := filepath.Dir(d.path); dir != synced {
			if err := syncDir(dir); err != nil {
				return f.writeError(d.key, err)
			}
			synced = dir
		}
	}
	return nil
}

func (f *folder) writeError(key string, err error) error {
	if gone := f.checkRoot(); gone != nil {
		return gone
	}
	switch {
	case isAny(err, syscall.ENOSPC, syscall.EDQUOT):
		return fmt.Errorf("the disk that holds %s is full; free some space and run the same command again: %w", f.root, err)
	case isAny(err, syscall.EISDIR, syscall.ENOTDIR, fs.ErrExist):
		return badKey(key, "a directory is in the way of this file, or a file in the way of its directory")
	case isBadName(err):
		return &ObjectError{Kind: BadKey, Key: key, Err: err}
	}
	return fmt.Errorf("cannot write in the folder %s; check its permissions and its disk: %w", filepath.Dir(f.root+key), err)
}

// makeDir makes a directory under the root and its parents durable. One that exists is synced too,
// since whoever made it may not have done so yet.
func (f *folder) makeDir(dir string) error {
	if _, known := f.durableDirs.get(dir); known || len(dir) <= len(f.root) {
		return nil
	}
	parent := filepath.Dir(dir)
	if err := f.makeDir(parent); err != nil {
		return err
	}
	if err := mkdirDurably(dir); err != nil {
		return err
	}
	f.durableDirs.set(dir, struct{}{})
	return nil
}

func makeRoot(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	dir = filepath.Clean(dir)
	if parent := filepath.Dir(dir); parent != dir {
		if err := makeRoot(parent); err != nil {
			return err
		}
	}
	return mkdirDurably(dir)
}

func mkdirDurably(dir string) error {
	if err := os.Mkdir(dir, dirMode); err != nil && !errors.Is(err, fs.ErrExist) { //nolint:gosec // A web server reads versions; the umask decides.
		return err
	}
	return syncDir(filepath.Dir(dir))
}

// openLocked returns an empty file at path that no other writer, in any process, has.
// The lock lasts until the file is closed or its process dies.
func openLocked(path string, lock int) (*os.File, error) {
	for {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|syscall.O_NOFOLLOW, fileMode) //nolint:gosec // A web server reads versions; the umask decides.
		if err != nil {
			return nil, err
		}
		ours, err := claim(file, lock)
		if ours && err == nil {
			return file, nil
		}
		_ = file.Close()
		if err != nil && !errors.Is(err, syscall.EINTR) {
			return nil, err
		}
	}
}

// claim locks and empties a file. It reports false if the writer it waited for renamed the file.
func claim(file *os.File, lock int) (bool, error) {
	if err := syscall.Flock(int(file.Fd()), lock); err != nil {
		return false, fmt.Errorf("locking %s: %w", file.Name(), err)
	}
	held, err := file.Stat()
	if err != nil {
		return false, err
	}
	named, err := os.Lstat(file.Name())
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil || !os.SameFile(held, named) {
		return false, err
	}
	if held.Size() > 0 {
		return true, file.Truncate(0)
	}
	return true, nil
}

// discard removes a temporary file while its lock is still held.
func discard(file *os.File) {
	_ = os.Remove(file.Name())
	_ = file.Close()
}

func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	// Some network file systems cannot sync a directory, and commit its changes at once instead.
	if err := dir.Sync(); err != nil && !isAny(err, syscall.EINVAL, errors.ErrUnsupported) {
		return err
	}
	return nil
}
