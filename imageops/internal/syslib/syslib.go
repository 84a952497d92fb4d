// Package syslib finds the system's codec libraries at run time, so that none is needed to build,
// and none is loaded until a picture needs it.
package syslib

import (
	"fmt"
	"runtime"
	"unsafe"
)

// Functions maps the names of C functions to pointers to the Go func variables that will call them,
// or to uintptr variables for their addresses.
type Functions map[string]any

// Load fills a T with the functions of the library called name, at the first of the ABI versions that is
// installed and has them all. It gives nil where there is none.
func Load[T any](name string, versions []int, functions func(api *T, version int) Functions) *T {
	for _, version := range versions {
		for _, path := range paths(name, version) {
			if api := new(T); bind(path, functions(api, version)) == nil {
				return api
			}
		}
	}
	return nil
}

func paths(name string, version int) []string {
	if runtime.GOOS == "darwin" {
		file := fmt.Sprintf("lib%s.%d.dylib", name, version)
		return []string{"/opt/homebrew/lib/" + file, "/usr/local/lib/" + file}
	}
	return []string{fmt.Sprintf("lib%s.so.%d", name, version)}
}

// StandIn names what runs a built-in codec. Unless the build has the nodynamic tag, such a codec looks for a system
// library of its own when the program starts, and runs its own copy only if that gave loadErr.
func StandIn(library string, loadErr error) string {
	if loadErr != nil {
		return "a built-in " + library
	}
	return "the system's " + library
}

// Text reads a C string.
func Text(start *byte) string {
	n := 0
	for start != nil && *(*byte)(unsafe.Add(unsafe.Pointer(start), n)) != 0 { //nolint:gosec // C strings end in a zero.
		n++
	}
	return string(Bytes(start, n))
}

// Bytes views n bytes that a library owns.
func Bytes(start *byte, n int) []byte { return unsafe.Slice(start, n) } //nolint:gosec // The library gave the length.
