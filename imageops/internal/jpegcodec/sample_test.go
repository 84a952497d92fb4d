package jpegcodec

import (
	"bytes"
	"context"
	"math"
	"math/bits"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/reprint/reprint/imageops/internal/raster"
	"github.com/reprint/reprint/internal/buffer"
)

func newArena() *raster.Arena { return &raster.Arena{Pool: new(buffer.Pool)} }

// scene is a smooth picture, different in each channel, whose value is known at any point.
func scene(channel int, x, y float64) float64 {
	phase := float64(channel)
	return 128 + 50*math.Sin(x/60+phase) + 50*math.Cos(y/50+2*phase)
}

// sceneError is the furthest that a plane strays from the scene, at the places that its extent gives.
func sceneError(channel int, p raster.Plane) (worst float64) {
	for y := range p.H {
		for x, got := range p.Row(y) {
			want := scene(channel, p.Extent.X+(float64(x)+0.5)*p.Extent.W/float64(p.W), p.Extent.Y+(float64(y)+0.5)*p.Extent.H/float64(p.H))
			worst = max(worst, math.Abs(float64(got)-want))
		}
	}
	return worst
}

// picture is the scene as EncodePlanes takes it, with noise of up to grain levels.
func picture(model raster.Model, width, height int, chroma Chroma, grain float64) *raster.Image {
	img, random := &raster.Image{Model: model}, rand.New(rand.NewPCG(1, 2))
	for c := range model.Channels() {
		cellW, cellH := 1, 1
		if c > 0 {
			cellW, cellH = chroma.Cell()
		}
		p := newArena().Plane(ceilDiv(width, cellW), ceilDiv(height, cellH), raster.Box{})
		for y := range p.H {
			for x := range p.W {
				value := scene(c, (float64(x)+0.5)*float64(cellW), (float64(y)+0.5)*float64(cellH)) + grain*(2*random.Float64()-1)
				p.Row(y)[x] = byte(min(max(math.Round(value), 0), 255))
			}
		}
		img.Planes = append(img.Planes, p)
	}
	return img
}

func encoded(t rapid.TB, img *raster.Image, options Options) []byte {
	t.Helper()
	file, err := EncodePlanes(context.Background(), img, options, newArena())
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func decode(file []byte, need raster.Request) (*raster.Image, error) {
	h, err := ReadHeader(file)
	if err != nil {
		return nil, err
	}
	return h.Decode(context.Background(), file, need, newArena())
}

func decoded(t rapid.TB, file []byte, need raster.Request) *raster.Image {
	t.Helper()
	img, err := decode(file, need)
	if err != nil {
		t.Fatal(err)
	}
	return img
}

// meanSquaredError compares planes of one size.
func meanSquaredError(a, b raster.Plane) (sum float64) {
	for y := range a.H {
		for x, v := range a.Row(y) {
			sum += math.Pow(float64(v)-float64(b.Row(y)[x]), 2)
		}
	}
	return sum / float64(a.W*a.H)
}

func shared(t *testing.T, name string) []byte {
	t.Helper()
	file, err := os.ReadFile(filepath.Join("../../../../shared/images", name))
	if os.IsNotExist(err) {
		t.Skipf("../shared/images/%s is absent", name)
	}
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// variant writes the scene as kinds of baseline JPEG that no encoder at hand offers.
type variant struct {
	Width, Height int
	Model         raster.Model
	Sampling      []sampling
	SeparateScans bool
	Restart       int // Coding units between restart markers.
}

func segment(marker byte, payload ...byte) []byte {
	return append([]byte{0xff, marker, byte((len(payload) + 2) >> 8), byte(len(payload) + 2)}, payload...)
}

func (v variant) file() []byte {
	file := []byte{0xff, markerSOI}
	transform := map[raster.Model]byte{raster.YCbCr: 1, raster.YCCK: 2}[v.Model]
	file = append(file, segment(0xee, append([]byte("Adobe\x00\x64\x00\x00\x00\x00"), transform)...)...)
	file = append(file, segment(0xdb, append([]byte{0}, bytes.Repeat([]byte{1}, 64)...)...)...)
	frame := []byte{8, byte(v.Height >> 8), byte(v.Height), byte(v.Width >> 8), byte(v.Width), byte(len(v.Sampling))}
	var all []int
	for c, s := range v.Sampling {
		frame, all = append(frame, byte(c+1), byte(s.h<<4|s.v), 0), append(all, c)
	}
	file = append(file, segment(markerSOF0, frame...)...)
	// Every symbol is its own code of eight bits.
	for class, symbols := range []byte{12, 255} {
		table := []byte{0: byte(class << 4), 8: symbols, 16: 0}
		for symbol := range symbols {
			table = append(table, symbol)
		}
		file = append(file, segment(markerDHT, table...)...)
	}
	file = append(file, segment(0xdd, 0, byte(v.Restart))...)
	perScan := len(all)
	if v.SeparateScans {
		perScan = 1
	}
	for components := range slices.Chunk(all, perScan) {
		file = append(file, v.scan(components)...)
	}
	return append(file, 0xff, markerEOI)
}

func (v variant) scan(components []int) []byte {
	header := []byte{byte(len(components))}
	for _, c := range components {
		header = append(header, byte(c+1), 0)
	}
	w := bitWriter{out: segment(markerSOS, append(header, 0, 63, 0)...)}
	most := (&Header{sampling: v.Sampling}).densest()
	across, down := ceilDiv(v.Width, 8*most.h), ceilDiv(v.Height, 8*most.v)
	if s := v.Sampling[components[0]]; len(components) == 1 {
		across, down = ceilDiv(v.Width*s.h, 8*most.h), ceilDiv(v.Height*s.v, 8*most.v)
	}
	var previous [4]int
	for unit := range across * down {
		if v.Restart > 0 && unit > 0 && unit%v.Restart == 0 {
			w.flush()
			w.out, previous = append(w.out, 0xff, byte(markerRST0+(unit/v.Restart-1)%8)), [4]int{}
		}
		for _, c := range components {
			s, blocks := v.Sampling[c], v.Sampling[c]
			if len(components) == 1 {
				blocks = sampling{1, 1}
			}
			for b := range blocks.h * blocks.v {
				left, top := 8*(unit%across*blocks.h+b%blocks.h), 8*(unit/across*blocks.v+b/blocks.h)
				previous[c] = w.block(previous[c], func(x, y int) float64 {
					return scene(c, (float64(left+x)+0.5)*float64(most.h)/float64(s.h), (float64(top+y)+0.5)*float64(most.v)/float64(s.v))
				})
			}
		}
	}
	w.flush()
	return w.out
}

type bitWriter struct {
	out           []byte
	pending, held int
}

func (w *bitWriter) write(value, count int) {
	w.pending, w.held = w.pending<<count|value&(1<<count-1), w.held+count
	for ; w.held >= 8; w.held -= 8 {
		if w.out = append(w.out, byte(w.pending>>(w.held-8))); w.out[len(w.out)-1] == 0xff {
			w.out = append(w.out, 0)
		}
	}
}

func (w *bitWriter) flush() { w.write(-1, -w.held&7) }

func (w *bitWriter) coefficient(zeros, value int) {
	size := bits.Len(uint(max(value, -value)))
	w.write(zeros<<4|size, 8)
	if value < 0 {
		value--
	}
	w.write(value, size)
}

// block writes the first ten coefficients, which hold a smooth picture, and returns the first.
func (w *bitWriter) block(previous int, sample func(x, y int) float64) (dc int) {
	var samples [64]float64
	for i := range samples {
		samples[i] = sample(i%8, i/8) - 128
	}
	basis := func(frequency, at int) float64 {
		if frequency == 0 {
			return math.Sqrt(1.0 / 8)
		}
		return math.Cos(float64((2*at+1)*frequency)*math.Pi/16) / 2
	}
	zeros := 0
	for k, position := range []int{0, 1, 8, 16, 9, 2, 3, 10, 17, 24} {
		sum := 0.0
		for i, s := range samples {
			sum += s * basis(position%8, i%8) * basis(position/8, i/8)
		}
		switch value := int(math.Round(sum)); {
		case k == 0:
			dc = value
			w.coefficient(0, dc-previous)
		case value == 0:
			zeros++
		default:
			w.coefficient(zeros, value)
			zeros = 0
		}
	}
	w.write(0, 8)
	return dc
}
