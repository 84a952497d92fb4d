//go:build !purego

package resample

import "golang.org/x/sys/cpu"

//go:generate go run -C avo . -out ../avx_amd64.s -stubs ../avx_amd64.go -pkg resample

func vectorised() (sets []kernels) {
	if cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VL && cpu.X86.HasAVX512VNNI {
		sets = append(sets, checked("AVX-512", filterAVX512, transposeAVX512))
	}
	if cpu.X86.HasAVX2 {
		sets = append(sets, checked("AVX2", filterAVX2, transposeAVX2))
	}
	return sets
}
