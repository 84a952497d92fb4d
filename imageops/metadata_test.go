package imageops

import (
	"bytes"
	"encoding/binary"
	"testing"

	"github.com/reprint/reprint/imageops/internal/credit"
	"github.com/reprint/reprint/imageops/internal/heifcodec"
)

const (
	xmpPrefix = "http://ns.adobe.com/xap/1.0/\x00"
	xmpPacket = `<x xmlns:dc="http://purl.org/dc/elements/1.1/"><city>secret</city>
		<dc:creator><Seq><li>Zoë</li></Seq></dc:creator><dc:rights><Alt><li>© Studio</li><li>© Atelier</li></Alt></dc:rights></x>`
)

// credited holds a picture for each place where its author may be named, beside something private.
func credited() map[string][]byte {
	jpeg, png := asJPEG(quadrants(16, 16)), asPNG(quadrants(16, 16))
	exif := tiffOf(binary.LittleEndian, nil, field{tag: 0x010e, bytes: "secret\x00"}, field{tag: 0x013b, bytes: "Zo\xeb\x00"}, field{tag: 0x8298, bytes: "© Studio\x00"})
	iptc := "\x1c\x02\x5a\x00\x06secret\x1c\x02\x50\x00\x04Zoë\x1c\x02\x74\x00\x08\xa9 Studio"
	return map[string][]byte{
		"EXIF": withSegment(withSegment(jpeg, 0xfe, "secret"), 0xe1, "Exif\x00\x00"+string(exif)),
		"XMP":  withSegment(jpeg, 0xe1, xmpPrefix+xmpPacket),
		"IPTC": withSegment(jpeg, 0xed, "Photoshop 3.0\x008BIM\x04\x04\x00\x00\x00\x00\x00\x21"+iptc),
		"PNG":  withChunk(withChunk(withChunk(png, "tEXt", "Comment\x00secret"), "tEXt", "Author\x00Zo\xeb"), "iTXt", "Copyright\x00\x00\x00en\x00\x00© Studio"),
	}
}

func TestOnlyTheCreditIsEverKept(t *testing.T) {
	_, systemAVIF := heifcodec.EncoderLibrary()
	for place, file := range credited() {
		for _, format := range []Format{JPEG, PNG, GIF, WebP, AVIF} {
			if bare := process(t, file, Version{Format: format}).Data; bytes.Contains(bare, []byte("secret")) || bytes.Contains(bare, []byte("Studio")) {
				t.Errorf("%s to %s: metadata was kept by default", place, format)
			}
			if format == AVIF && !systemAVIF {
				continue
			}
			out := process(t, file, Version{Format: format, KeepCopyright: true})
			view(t, out)
			got := credit.Read(must(NewProcessor(Limits{}).Inspect(out.Data)).facts.Metadata)
			named := got == credit.Credit{Author: "Zoë", Copyright: "© Studio"} || format == GIF && bytes.Contains(out.Data, []byte("Zoë\n© Studio"))
			if !named || bytes.Contains(out.Data, []byte("secret")) {
				t.Errorf("%s to %s: the credit is %q, or more was kept", place, format, got)
			}
		}
	}
}

func TestNoLocationLeaks(t *testing.T) {
	for _, name := range []string{"jpeg/gps-iphone6s.jpg", "png/exif-gps.png", "webp/lossy-exif.webp", "avif/icc-exif-xmp.avif"} {
		out := process(t, shared(t, name), recipe(t, "limit:32x32"))
		for _, sign := range []string{"Exif", "eXIf", "EXIF", "xmpmeta", "tEXt", "iTXt", "\xff\xd8\xff"} {
			if bytes.Contains(out.Data[1:], []byte(sign)) {
				t.Errorf("the version of %s holds %q", name, sign)
			}
		}
	}
}
