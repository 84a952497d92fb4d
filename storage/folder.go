package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// stateDir holds a run's checkpoint, and is no part of the store.
const stateDir = ".reprint"

// folder is a Store in a directory. Its memos are all bounded.
type folder struct {
	root      string      // absolute, free of symbolic links, ending in a slash
	identity  fs.FileInfo // of the root when it was opened
	foldsCase bool
	mostNames int // of one directory in a listing; zero means the default
	log       *slog.Logger
	throttle  *Throttle

	realDirs    memo[string]   // directory -> the same without symbolic links
	durableDirs memo[struct{}] // directories known to survive a power cut
	walks       memo[*walk]    // last key of a page -> the listing that goes on from it
	warned      memo[struct{}] // links that listings have reported
}

func openFolder(dir string, options Options) (Store, error) {
	if dir == "" {
		return nil, errors.New("the location is empty: give s3://bucket[/prefix] or a folder")
	}
	if options.Writable {
		if err := makeRoot(dir); err != nil {
			return nil, fmt.Errorf("cannot create the folder %s; check the path and its permissions: %w", dir, err)
		}
	}
	root, err := realPath(dir)
	if errors.Is(err, fs.ErrNotExist) && options.MayBeMissing {
		return openUnmade(dir)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the folder %s does not exist; check the path, or write s3://bucket for a bucket", dir)
	}
	var identity fs.FileInfo
	if err == nil {
		identity, err = os.Stat(root + "/.") // fails unless the folder can be entered
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open %s as a folder; check the path and its permissions: %w", dir, err)
	}
	f := &folder{root: withSlash(root), identity: identity, log: options.Retry.Log, throttle: options.Throttle}
	f.walks.limit = 8
	if options.Writable {
		probe := f.root + tempPrefix + "probe" + tempSuffix
		file, err := openLocked(probe, lockOrWait)
		if err != nil {
			return nil, fmt.Errorf("cannot write in the folder %s; change its permissions or choose another: %w", dir, err)
		}
		defer discard(file)
	}
	f.foldsCase = foldsCase(root)
	return f, nil
}

// realPath resolves links before anything else, since link/.. is not the directory that holds link.
func realPath(dir string) (string, error) {
	if !filepath.IsAbs(dir) {
		current, err := os.Getwd()
		if err != nil {
			return "", err
		}
		dir = current + "/" + dir
	}
	return filepath.EvalSymlinks(dir)
}

func withSlash(dir string) string { return strings.TrimSuffix(dir, "/") + "/" }

// path returns the file of a key, which must stay inside the folder.
func (f *folder) path(key string) (string, error) {
	parts := strings.Split(key, "/")
	switch name := parts[len(parts)-1]; {
	case strings.HasPrefix(key, "/") || slices.Contains(parts, ".."):
		return "", badKey(key, "the key leads out of the folder: it may not begin with / or contain ..")
	case name == "" || name == "." || strings.ContainsRune(key, 0):
		return "", badKey(key, "the key is not a file name")
	case isTemp(name) || slices.ContainsFunc(parts, isStateDir):
		return "", badKey(key, "the name is reserved for reprint's own files")
	}
	return f.root + key, nil
}

func isStateDir(name string) bool { return strings.EqualFold(name, stateDir) }

func (f *folder) Get(ctx context.Context, key string, reserve func(int64) ([]byte, error)) ([]byte, error) {
	object, err := f.Stat(ctx, key)
	if err != nil {
		return nil, err
	}
	file, err := os.Open(f.root + key)
	if err != nil {
		return nil, f.readError(key, err)
	}
	defer file.Close()
	// The name may have passed to another file since Stat.
	if info, err := file.Stat(); err == nil {
		object.Size = info.Size()
	}
	data, err := reserve(object.Size)
	if err != nil {
		return nil, err
	}
	if err := f.throttle.awaitBytes(ctx, len(data)); err != nil {
		return nil, err
	}
	if _, err := io.ReadFull(file, data); err != nil {
		return nil, f.readError(key, err)
	}
	return data, nil
}

func (f *folder) Stat(ctx context.Context, key string) (Object, error) {
	if err := f.throttle.awaitRequest(ctx); err != nil {
		return Object{}, err
	}
	path, err := f.path(key)
	if err != nil {
		return Object{}, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return Object{}, f.readError(key, err)
	}
	if !info.Mode().IsRegular() {
		return Object{}, badKey(key, "this is a directory or a device, not a file")
	}
	return Object{Key: key, Size: info.Size(), Modified: info.ModTime()}, nil
}

func (f *folder) Close() error { return nil }

// checkRoot notices a folder that was removed or unmounted, in which every file would look missing.
func (f *folder) checkRoot() error {
	if info, err := os.Stat(f.root + "."); err != nil || !os.SameFile(info, f.identity) {
		return fmt.Errorf("the folder %s was removed, replaced or unmounted; put it back and run the same command again", f.root)
	}
	return nil
}

func (f *folder) readError(key string, err error) error {
	if gone := f.checkRoot(); gone != nil {
		return gone
	}
	switch {
	case isAny(err, fs.ErrNotExist, syscall.ENOTDIR):
		return missing(key)
	case errors.Is(err, fs.ErrPermission):
		return &ObjectError{Kind: Denied, Key: key, Err: err}
	case isBadName(err):
		return &ObjectError{Kind: BadKey, Key: key, Err: err}
	case isAny(err, syscall.EIO, io.EOF, io.ErrUnexpectedEOF):
		return &ObjectError{Kind: Unreadable, Key: key, Err: err}
	}
	return fmt.Errorf("cannot read from the folder %s: %w", f.root, err)
}

func isBadName(err error) bool {
	return isAny(err, syscall.ENAMETOOLONG, syscall.ELOOP, syscall.EILSEQ, syscall.EINVAL)
}

func isAny(err error, targets ...error) bool {
	return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
}
