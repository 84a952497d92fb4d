// Package credit carries a picture's author and copyright notice, and nothing else, from an original to a version.
package credit

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/xml"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/reprint/reprint/imageops/internal/exif"
	"github.com/reprint/reprint/imageops/internal/raster"
)

const (
	artistTag    = 0x013b
	copyrightTag = 0x8298
	maxText      = 2000    // Bytes of each field.
	maxXMP       = 4 << 20 // Editing histories can run to far more, after the fields that matter.
)

// Credit names whose picture it is, in UTF-8.
type Credit struct{ Author, Copyright string }

// Read takes each field from the first block that has it. XMP is first, since only it is sure of its encoding.
func Read(m raster.Metadata) Credit {
	const iptcByline, iptcCopyright = 80, 116
	fromXMP, directory := readXMP(m.XMP), exif.Read(m.EXIF)
	return Credit{
		cmp.Or(fromXMP.Author, text(directory.Field(artistTag).Bytes), text(readIPTC(m.IPTC, iptcByline)), text(m.Author)),
		cmp.Or(fromXMP.Copyright, text(directory.Field(copyrightTag).Bytes), text(readIPTC(m.IPTC, iptcCopyright)), text(m.Copyright)),
	}
}

// text reads UTF-8, or else Windows Latin. EXIF parts the photographer's notice from the editor's with a zero.
func text(field []byte) string {
	field = field[:min(len(field), 2*maxText)]
	if !utf8.Valid(field) {
		field, _ = charmap.Windows1252.NewDecoder().Bytes(field) // Every byte has a meaning.
	}
	plain := strings.Join(strings.Fields(strings.ReplaceAll(string(field), "\x00", " ")), " ")
	return strings.ToValidUTF8(plain[:min(len(plain), maxText)], "")
}

// readXMP takes every dc:creator, and the first language of dc:rights.
func readXMP(packet []byte) Credit {
	const dublinCore = "http://purl.org/dc/elements/1.1/"
	values, inside := map[string][]string{}, ""
	note := func(name string, value []byte) {
		if value := text(value); value != "" && (name == "creator" || name == "rights") {
			values[name] = append(values[name], value)
		}
	}
	decoder := xml.NewDecoder(bytes.NewReader(packet[:min(len(packet), maxXMP)]))
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		switch token := token.(type) {
		case xml.StartElement:
			if token.Name.Space == dublinCore {
				inside = token.Name.Local
			}
			for _, attribute := range token.Attr {
				if attribute.Name.Space == dublinCore {
					note(attribute.Name.Local, []byte(attribute.Value))
				}
			}
		case xml.EndElement:
			if token.Name.Space == dublinCore {
				inside = ""
			}
		case xml.CharData:
			note(inside, token)
		}
	}
	return Credit{text([]byte(strings.Join(values["creator"], "; "))), cmp.Or(values["rights"]...)}
}

// readIPTC finds a dataset of the application record, in bare IIM data or in Photoshop's resources.
func readIPTC(block []byte, dataset byte) []byte {
	const marker, applicationRecord, header = 0x1c, 2, 5
	if _, resource, ok := bytes.Cut(block, []byte("8BIM\x04\x04")); ok && len(resource) > 0 {
		paddedName := (int(resource[0]) + 2) &^ 1
		block = resource[min(paddedName+4, len(resource)):]
	}
	for len(block) >= header && block[0] == marker {
		end := header + int(binary.BigEndian.Uint16(block[3:]))
		if end > len(block) {
			break
		}
		if block[1] == applicationRecord && block[2] == dataset {
			return block[header:end]
		}
		block = block[end:]
	}
	return nil
}

// EXIF is a new block, without [exif.Prefix], that holds the two fields. It is nil where both are empty.
func (c Credit) EXIF() []byte {
	const typeText, header, entrySize = 2, 8, 12
	type field struct {
		tag  uint16
		text string
	}
	var fields []field
	for _, f := range []field{{artistTag, c.Author}, {copyrightTag, c.Copyright}} {
		if f.text != "" {
			fields = append(fields, field{f.tag, f.text + "\x00"})
		}
	}
	if fields == nil {
		return nil
	}
	order, texts := binary.BigEndian, []byte{0, 0, 0, 0} // No directory follows.
	block := order.AppendUint16([]byte("MM\x00*\x00\x00\x00\x08"), uint16(len(fields)))
	for _, f := range fields {
		block = order.AppendUint32(order.AppendUint16(order.AppendUint16(block, f.tag), typeText), uint32(len(f.text)))
		if len(f.text) <= 4 {
			block = append(block, (f.text + "\x00\x00")[:4]...)
			continue
		}
		block = order.AppendUint32(block, uint32(header+2+entrySize*len(fields)+len(texts)))
		texts = append(append(texts, f.text...), make([]byte, len(f.text)%2)...)
	}
	return append(block, texts...)
}

// String joins the fields, for a format that has only comments.
func (c Credit) String() string { return strings.TrimSpace(c.Author + "\n" + c.Copyright) }
