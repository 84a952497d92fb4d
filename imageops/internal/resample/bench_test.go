package resample

import (
	"fmt"
	"testing"
)

func BenchmarkResize(b *testing.B) {
	for _, k := range available() {
		for _, width := range []int{2016, 1280} {
			for _, rough := range []bool{false, true} {
				b.Run(fmt.Sprintf("%s/%d to 1200/rough=%v", k.name, width, rough), func(b *testing.B) {
					r := &Resampler{kernels: k, curve: newCurve()}
					src, dst := plane(width, width*3/4, whole(1, 1), 1), plane(1200, 900, whole(1, 1), 2)
					for b.Loop() {
						if err := r.resize(b.Context(), dst, src, 0, rough); err != nil {
							b.Fatal(err)
						}
					}
				})
			}
		}
	}
}
