//go:build !((linux || darwin) && (amd64 || arm64) && cgo)

package syslib

import "errors"

// bind loads nothing, which lets a build without cgo be a static program.
func bind(string, Functions) error { return errors.ErrUnsupported }

// Callback is never reached where no library loads.
func Callback(any) uintptr { return 0 }
