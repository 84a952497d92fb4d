package storage_test

import (
	"fmt"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/reprint/reprint/internal/testenv"
	"github.com/reprint/reprint/storage"
)

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkImageTraffic reports the client's CPU time for one original and three versions.
func BenchmarkImageTraffic(b *testing.B) {
	bucket := testenv.S3(b)
	bucket.Setenv()
	original := noise(2 << 20)
	bucket.Put("original", original)
	store := open(b, bucket.URL(), writable)
	before := cpuTime(b)
	for b.Loop() {
		_, err := store.Get(b.Context(), "original", func(int64) ([]byte, error) { return original, nil })
		must(b, err)
		for _, size := range []int{180_000, 50_000, 8_000} {
			must(b, store.Put(b.Context(), "version", original[:size], "image/jpeg"))
		}
	}
	b.ReportMetric((cpuTime(b)-before).Seconds()*1000/float64(b.N), "cpu-ms/op")
}

// BenchmarkFolderPaging should report about the same time for a file at every size.
func BenchmarkFolderPaging(b *testing.B) {
	for _, files := range []int{10_000, 200_000} {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			dir := b.TempDir()
			for i := range files {
				must(b, os.WriteFile(fmt.Sprintf("%s/%d.jpg", dir, i), nil, 0o644))
			}
			store := open(b, dir, storage.Options{})
			for b.Loop() {
				listAll(b, store, "", 1000)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*files), "ns/file")
		})
	}
}
