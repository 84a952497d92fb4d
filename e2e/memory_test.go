package e2e

import (
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"io"
	"os"
	"runtime"
	"syscall"
	"testing"

	"github.com/reprint/reprint/internal/samples"
)

// tiled repeats a small picture, so that making a huge file takes little memory. That matters, since
// Linux counts the peak of the process that starts another as the other's too.
type tiled struct {
	tile []color.Color
	side int
}

const tileSide = 512

func newTiled(side int, opaque bool) tiled {
	t, landscape := tiled{side: side}, samples.Landscape(1, tileSide, tileSide)
	for i := range tileSide * tileSide {
		pixel := landscape.NRGBAAt(i%tileSide, i/tileSide)
		if !opaque {
			pixel.A = uint8(i)
		}
		t.tile = append(t.tile, pixel)
	}
	return t
}

func (t tiled) ColorModel() color.Model { return color.NRGBAModel }
func (t tiled) Bounds() image.Rectangle { return image.Rect(0, 0, t.side, t.side) }
func (t tiled) At(x, y int) color.Color { return t.tile[y%tileSide*tileSide+x%tileSide] }

// BenchmarkMemory reports the peak resident memory of a run with --memory 1GiB, as a multiple of
// that budget, on 60 pictures of 12 megapixels mixed with 12 of 100.
func BenchmarkMemory(b *testing.B) {
	const budget, side = 1 << 30, 10_000
	sh := newShell(b)
	quickPNG := png.Encoder{CompressionLevel: png.BestSpeed}
	fine := &jpeg.Options{Quality: 95}
	kinds := []struct {
		name   string
		every  int
		encode func(io.Writer) error
	}{
		{"photo.jpg", 1, func(w io.Writer) error { return jpeg.Encode(w, newTiled(3464, true), fine) }},
		{"baseline.jpg", 20, func(w io.Writer) error { return jpeg.Encode(w, newTiled(side, true), fine) }},
		{"opaque.png", 20, func(w io.Writer) error { return quickPNG.Encode(w, newTiled(side, true)) }},
		{"transparent.png", 20, func(w io.Writer) error { return quickPNG.Encode(w, newTiled(side, false)) }},
		{"progressive.jpg", 20, func(w io.Writer) error { _, err := w.Write(flatJPEG(side, side, 3, 6)); return err }},
	}
	must(b, os.Mkdir(sh.path("photos"), 0o755))
	for _, kind := range kinds {
		file, err := os.Create(sh.path(kind.name))
		must(b, err)
		must(b, kind.encode(file))
		must(b, file.Close())
		for i := 0; i < 60; i += kind.every {
			must(b, os.Link(file.Name(), sh.path(fmt.Sprintf("photos/%03d-%s", i, kind.name))))
		}
	}
	for _, large := range []string{"limit:1200x900", "limit:4000x4000"} {
		for _, workers := range []string{"2", "16"} {
			b.Run(large+"/workers="+workers, func(b *testing.B) {
				sh := &shell{t: b, dir: sh.dir, env: sh.env}
				var peak int64
				for b.Loop() {
					p := sh.start("run", "--from", "photos", "--to", b.TempDir(), "--json", "--memory", "1GiB", "--process-workers", workers,
						"--size", "large="+large, "--size", "card=fill:600x400", "--size", "thumb=fill:200x150")
					<-p.ended
					p.wait(0).counted(counts{Done: 72})
					peak = max(peak, peakMemory(p))
				}
				b.ReportMetric(float64(peak)/budget, "x-budget")
			})
		}
	}
}

// BenchmarkMemoryByRows reports the peak of a run whose keys must all be indexed for conflicts
// before its one image is made.
func BenchmarkMemoryByRows(b *testing.B) {
	for _, rows := range []int{100_000, 2_700_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			s := newSite(b, 0)
			s.write("photos/1.jpg", photo(1))
			s.write("job.yaml", []byte(`{from: photos, to: out, rows: {postgres: '${DATABASE_URL}', table: images},
  versions: {large: 'limit:1200x900', card: 'fill:600x400', thumb: 'fill:200x150'}}`))
			s.sql("INSERT INTO images SELECT n, n || '.jpg' FROM generate_series(1, $1::int) n", rows)
			s.sql("ANALYZE images")
			var peak int64
			for b.Loop() {
				p := s.startJob("run", "--limit", "1", "--restart")
				<-p.ended
				p.wait(0).counted(counts{Done: 1})
				peak = max(peak, peakMemory(p))
			}
			b.ReportMetric(float64(peak)/(1<<20), "MiB")
		})
	}
}

func peakMemory(p *process) int64 {
	peak := p.cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak << 10
}
