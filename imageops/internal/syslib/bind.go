//go:build (linux || darwin) && (amd64 || arm64) && cgo

package syslib

import "github.com/ebitengine/purego"

func bind(path string, functions Functions) error {
	library, err := purego.Dlopen(path, purego.RTLD_LAZY|purego.RTLD_LOCAL)
	if err != nil {
		return err
	}
	for name, variable := range functions {
		address, err := purego.Dlsym(library, name)
		if err != nil {
			return err
		}
		if pointer, ok := variable.(*uintptr); ok {
			*pointer = address
		} else {
			purego.RegisterFunc(variable, address)
		}
	}
	return nil
}

// Callback makes a C function pointer. It is never freed, and a process can have only about 2000.
func Callback(function any) uintptr { return purego.NewCallback(function) }
