package imageops

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// fuzzFiles checks that any file gives versions or a named refusal. It adds the small real files that match
// the patterns to the seeds, and mends each input first, if mend is given.
func fuzzFiles(f *testing.F, seeds [][]byte, patterns []string, mend func([]byte) []byte) {
	for _, pattern := range patterns {
		for _, path := range must(filepath.Glob(filepath.Join(sharedFormats, pattern))) {
			if must(os.Stat(path)).Size() < 30_000 {
				seeds = append(seeds, must(os.ReadFile(path)))
			}
		}
	}
	for _, seed := range seeds {
		f.Add(seed)
	}
	p := NewProcessor(Limits{MaxPixels: 300_000, MaxFrames: 8})
	versions := []Version{recipe(f, "fill:9x7 format=jpeg metadata=copyright"), recipe(f, "limit:6x6 format=gif")}
	f.Fuzz(func(t *testing.T, file []byte) {
		if mend != nil {
			file = mend(file)
		}
		if info, err := p.Inspect(file); err == nil && info.Memory(versions) < 0 {
			t.Fatal("the memory estimate overflowed")
		}
		_, err := p.Process(t.Context(), file, versions)
		if _, named := errors.AsType[*Error](err); err != nil && !named {
			t.Fatal(err)
		}
	})
}

// mendChecksums lets changes to a PNG's chunks reach the code behind its checksums.
func mendChecksums(file []byte) []byte {
	file = append([]byte(nil), file...)
	for rest := file; strings.HasPrefix(string(file), "\x89PNG") && len(rest) >= 20; {
		end := 16 + int(binary.BigEndian.Uint32(rest[8:]))
		if end+4 > len(rest) {
			break
		}
		binary.BigEndian.PutUint32(rest[end:], crc32.ChecksumIEEE(rest[12:end]))
		rest = rest[end-4:]
	}
	return file
}

// FuzzPNGAndJPEG also reaches the readers of EXIF, XMP, IPTC and colour profiles.
func FuzzPNGAndJPEG(f *testing.F) {
	seeds := [][]byte{withProfile(asJPEG(scene(8, 8)), displayP3()), withChunk(asPNG(translucent(5, 5)), "cICP", "\x09\x10\x00\x01")}
	for _, file := range credited() {
		seeds = append(seeds, file)
	}
	fuzzFiles(f, seeds, []string{"pngsuite/basi[0346]???.png", "pngsuite/tb[bw]n*", "png/display-p3.png", "jpeg/*xyb.jpg", "jpeg/dci-p3.jpg"}, mendChecksums)
}

func FuzzGIFAndWebP(f *testing.F) {
	seeds := [][]byte{asGIF(blinker())}
	for _, text := range []string{"", "lossless=true", "animated=false", "animated=false background=red"} {
		seeds = append(seeds, must(NewProcessor(Limits{}).Process(f.Context(), seeds[0], []Version{recipe(f, "format=webp "+text)}))[0].Data)
	}
	fuzzFiles(f, seeds, []string{"gif/*", "orientation/*.webp"}, nil)
}

func FuzzTIFFAndBMP(f *testing.F) {
	seeds := [][]byte{tiffOf(binary.BigEndian, []byte{0xfd, 7, 3, 1, 2, 3, 4}, number(256, 2), number(257, 2), number(258, 8), number(259, 32773),
		number(262, 1), number(277, 2), number(284, 2), number(322, 2), number(323, 2), number(324, 8, 10), number(325, 2, 5), number(317, 2))}
	for _, file := range bmps() {
		seeds = append(seeds, file)
	}
	fuzzFiles(f, seeds, []string{"tiff/*", "orientation/*.tif", "bmp/top-down.bmp"}, nil)
}

func FuzzHEIF(f *testing.F) {
	fuzzFiles(f, [][]byte{must(os.ReadFile("testdata/quadrants.heic")), must(os.ReadFile("testdata/grid.avif"))}, []string{"avif/animated-alpha.avif"}, nil)
}

// FuzzOptions checks that whatever Set accepts is valid, has a size, and is spelt in a way that reads back the same.
func FuzzOptions(f *testing.F) {
	for i, value := range []string{"fill:6x4", "north", "jpg", "75", "#abc", "no", "420", "on", "off", "9 kB", "copyright", "3x4+1-2", "(1px,2%)", "1", "0x2", "true", "centre", "2%", "0.2", "50%"} {
		f.Add(byte(i), value)
	}
	f.Add(byte(0), "12.5%")
	f.Add(byte(0), `10x\>`)
	f.Fuzz(func(t *testing.T, which byte, value string) {
		o := options()[int(which)%len(options())]
		var v, again Version
		if v.Set(o.Name, value) != nil {
			return
		}
		if err := v.Validate(); err != nil && !strings.HasPrefix(o.Name, "watermark") {
			t.Fatal(err)
		}
		if w, h := v.Size(300, 200); w < 1 || h < 1 {
			t.Fatalf("the size is %dx%d", w, h)
		}
		if text := o.text(&v); text != "" && (again.Set(o.Name, text) != nil || again != v) {
			t.Fatalf("%q reads back as %q", text, o.text(&again))
		}
	})
}
