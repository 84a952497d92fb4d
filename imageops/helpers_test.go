package imageops

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/disintegration/imaging"
	"golang.org/x/image/webp"

	"github.com/reprint/reprint/imageops/internal/jpegcodec"
)

var (
	red    = color.NRGBA{255, 0, 0, 255}
	green  = color.NRGBA{0, 255, 0, 255}
	blue   = color.NRGBA{0, 0, 255, 255}
	yellow = color.NRGBA{255, 255, 0, 255}
	white  = color.NRGBA{255, 255, 255, 255}
	black  = color.NRGBA{0, 0, 0, 255}
)

// fataler is what tests, fuzz targets and property checks have in common.
type fataler interface {
	Helper()
	Fatalf(format string, args ...any)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// recipe reads a resize and options, as in "fill:60x40 format=png".
func recipe(t fataler, text string) (v Version) {
	t.Helper()
	for field := range strings.FieldsSeq(text) {
		name, value, named := strings.Cut(field, "=")
		if !named {
			name, value = "resize", field
		}
		if err := v.Set(name, value); err != nil {
			t.Fatalf("%v", err)
		}
	}
	return v
}

func process(t *testing.T, file []byte, v Version) Output {
	t.Helper()
	outputs, err := NewProcessor(Limits{}).Process(t.Context(), file, []Version{v})
	if err != nil {
		t.Fatal(err)
	}
	return outputs[0]
}

// render makes one version, and reads it back.
func render(t *testing.T, file []byte, text string) *image.NRGBA {
	t.Helper()
	return view(t, process(t, file, recipe(t, text)))
}

// view decodes with Go's own decoders, where they show the format rightly.
func view(t *testing.T, out Output) *image.NRGBA {
	t.Helper()
	if out.Format == AVIF || out.Format == WebP && !bytes.Contains(out.Data[:40], []byte("VP8L")) {
		return render(t, out.Data, "format=png")
	}
	decode := func() (image.Image, error) { return imaging.Decode(bytes.NewReader(out.Data)) }
	if out.Format == WebP {
		decode = func() (image.Image, error) { return webp.Decode(bytes.NewReader(out.Data)) }
	}
	img, err := decode()
	if err != nil || img.Bounds().Size() != image.Pt(out.Width, out.Height) {
		t.Fatalf("the %dx%d %s does not read back: %v", out.Width, out.Height, out.Format, err)
	}
	return imaging.Clone(img)
}

// wantRefusal checks the kind of the error, and words that its message must hold.
func wantRefusal(t *testing.T, err error, kind Kind, words string) {
	t.Helper()
	if bad, ok := errors.AsType[*Error](err); !ok || bad.Kind != kind || !strings.Contains(bad.Message, words) {
		t.Errorf("got %v, want a refusal as %s that says %q", err, kind, words)
	}
}

func failure(t *testing.T, file []byte, text string) error {
	t.Helper()
	_, err := NewProcessor(Limits{}).Process(t.Context(), file, []Version{recipe(t, text)})
	return err
}

const sharedFormats = "../../shared/images/formats"

func shared(t *testing.T, name string) []byte {
	t.Helper()
	if _, err := os.Stat(sharedFormats); err != nil {
		t.Skip("the real files of ../shared are absent")
	}
	return must(os.ReadFile(filepath.Join(sharedFormats, name)))
}

func needTurbo(t *testing.T) {
	t.Helper()
	if _, turbo := jpegcodec.Library(); !turbo {
		t.Skip("this needs libjpeg-turbo, and the build has no cgo")
	}
}

func fill(img *image.NRGBA, r image.Rectangle, c color.Color) *image.NRGBA {
	draw.Draw(img, r, image.NewUniform(c), image.Point{}, draw.Src)
	return img
}

// quadrants is red and green above blue and yellow.
func quadrants(w, h int) *image.NRGBA {
	img := fill(imaging.New(w, h, red), image.Rect(w/2, 0, w, h/2), green)
	return fill(fill(img, image.Rect(0, h/2, w/2, h), blue), image.Rect(w/2, h/2, w, h), yellow)
}

// scene has smooth colours and a little grain, like a photograph.
func scene(w, h int) *image.NRGBA {
	img, random := image.NewNRGBA(image.Rect(0, 0, w, h)), rand.New(rand.NewPCG(1, 2))
	for i := range w * h {
		x, y := float64(i%w)/float64(w), float64(i/w)/float64(h)
		level := func(wave float64) byte { return byte(124 + 100*math.Sin(wave) + 8*random.Float64()) }
		img.SetNRGBA(i%w, i/w, color.NRGBA{level(5 * x), level(4*y + 1), level(7*x*y + 2), 255})
	}
	return img
}

func asPNG(img image.Image) []byte {
	var file bytes.Buffer
	return must(&file, png.Encode(&file, img)).Bytes()
}

func asJPEG(img image.Image) []byte {
	var file bytes.Buffer
	return must(&file, jpeg.Encode(&file, img, &jpeg.Options{Quality: 95})).Bytes()
}

// withSegment puts a segment first in a JPEG.
func withSegment(file []byte, marker byte, payload string) []byte {
	return slices.Concat(file[:2], binary.BigEndian.AppendUint16([]byte{0xff, marker}, uint16(len(payload)+2)), []byte(payload), file[2:])
}

// withChunk puts a chunk after a PNG's header.
func withChunk(file []byte, name, payload string) []byte {
	const afterHeader = 33
	chunk := append(binary.BigEndian.AppendUint32(nil, uint32(len(payload))), name+payload...)
	return slices.Concat(file[:afterHeader], binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:])), file[afterHeader:])
}

// field is a TIFF tag with 16-bit numbers, or with bytes.
type field struct {
	tag     uint16
	numbers []int
	bytes   string
}

func number(tag uint16, numbers ...int) field { return field{tag: tag, numbers: numbers} }

// tiffOf lays out a TIFF or an EXIF block. The pixels start at byte 8.
func tiffOf(order binary.AppendByteOrder, pixels []byte, fields ...field) []byte {
	file := order.AppendUint16(order.AppendUint16(nil, map[bool]uint16{true: 'I' * 257, false: 'M' * 257}[order == binary.LittleEndian]), 42)
	file = order.AppendUint16(append(order.AppendUint32(file, uint32(8+len(pixels))), pixels...), uint16(len(fields)))
	values, start := []byte{0, 0, 0, 0}, len(file)+12*len(fields)
	for _, f := range fields {
		kind, count, value := 2, len(f.bytes), []byte(f.bytes)
		for _, n := range f.numbers {
			kind, count, value = 3, len(f.numbers), order.AppendUint16(value, uint16(n))
		}
		file = order.AppendUint32(order.AppendUint16(order.AppendUint16(file, f.tag), uint16(kind)), uint32(count))
		if len(value) <= 4 {
			file = append(file, append(value, 0, 0, 0, 0)[:4]...)
		} else {
			file, values = order.AppendUint32(file, uint32(start+len(values))), append(values, value...)
		}
	}
	return append(file, values...)
}

func withOrientation(file []byte, order binary.AppendByteOrder, orientation int) []byte {
	return withSegment(file, 0xe1, "Exif\x00\x00"+string(tiffOf(order, nil, number(0x010f, 1), number(0x0112, orientation))))
}

// meanError compares pictures as they look on grey.
func meanError(a, b image.Image) float64 {
	if a.Bounds().Size() != b.Bounds().Size() {
		return math.Inf(1)
	}
	onGrey := func(img image.Image) []byte {
		return imaging.Overlay(imaging.New(img.Bounds().Dx(), img.Bounds().Dy(), color.Gray{128}), img, image.Point{}, 1).Pix
	}
	x, y, sum := onGrey(a), onGrey(b), 0.0
	for i := range x {
		sum += math.Abs(float64(x[i]) - float64(y[i]))
	}
	return sum / float64(len(x)*3/4)
}

func wantAlike(t *testing.T, got, want image.Image, tolerance float64) {
	t.Helper()
	if e := meanError(got, want); e > tolerance {
		t.Errorf("the %v picture is %.2f levels from the %v one wanted; %g are allowed", got.Bounds().Size(), e, want.Bounds().Size(), tolerance)
	}
}

func wantColour(t *testing.T, img *image.NRGBA, x, y int, want color.NRGBA, tolerance byte) {
	t.Helper()
	got, far := img.NRGBAAt(x, y), func(a, b byte) bool { return max(a, b)-min(a, b) > tolerance }
	if far(got.A, want.A) || want.A > 0 && (far(got.R, want.R) || far(got.G, want.G) || far(got.B, want.B)) {
		t.Errorf("pixel %d,%d is %v, want %v", x, y, got, want)
	}
}
