//go:build !(amd64 || arm64) || purego

package resample

func vectorised() []kernels { return nil }
