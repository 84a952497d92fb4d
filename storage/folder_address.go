package storage

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/text/unicode/norm"
)

const maxLinks = 40 // as many as Linux follows

func (f *folder) Address(key string) string {
	address := f.root
	if key != "" {
		address = f.resolve(filepath.Clean(f.root+key), maxLinks)
	}
	if f.foldsCase {
		return norm.NFC.String(strings.ToLower(address))
	}
	return address
}

// resolve removes the symbolic links from a clean, absolute path. Unlike filepath.EvalSymlinks it
// accepts a path, or a link's target, that does not exist yet.
func (f *folder) resolve(path string, links int) string {
	dir, name := filepath.Split(path)
	if name == "" {
		return path
	}
	realDir, known := dir, dir == f.root
	if !known {
		if realDir, known = f.realDirs.get(dir); !known {
			realDir = withSlash(f.resolve(filepath.Clean(dir), links))
			f.realDirs.set(dir, realDir)
		}
	}
	target, err := os.Readlink(realDir + name)
	if err != nil || links == 0 {
		return realDir + name
	}
	if !filepath.IsAbs(target) {
		target = realDir + target
	}
	if existing, err := filepath.EvalSymlinks(target); err == nil {
		return existing
	}
	return f.resolve(filepath.Clean(target), links-1)
}

// foldsCase reports whether dir ignores the case of names. It tries a name in dir, or failing that
// in a parent on the same file system, and so writes nothing.
func foldsCase(dir string) bool {
	for _, name := range someNames(dir) {
		other := strings.Map(swapASCIICase, name)
		info, err := os.Lstat(filepath.Join(dir, name))
		if other == name || err != nil {
			continue
		}
		twin, err := os.Lstat(filepath.Join(dir, other))
		return err == nil && os.SameFile(info, twin)
	}
	parent := filepath.Dir(dir)
	return parent != dir && sameDevice(dir, parent) && foldsCase(parent)
}

func someNames(dir string) []string {
	file, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer file.Close()
	names, _ := file.Readdirnames(256)
	return names
}

func swapASCIICase(r rune) rune {
	if lower := r | 0x20; 'a' <= lower && lower <= 'z' {
		return r ^ 0x20
	}
	return r
}

func sameDevice(a, b string) bool {
	var first, second syscall.Stat_t
	return syscall.Stat(a, &first) == nil && syscall.Stat(b, &second) == nil && first.Dev == second.Dev
}
