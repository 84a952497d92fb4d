package writeback

import (
	"crypto/md5" //nolint:gosec // It is the checksum that Active Storage keeps.
	"encoding/base64"
	"strconv"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/imageops"
)

// The facts that are worked out only on request.
const (
	factThumbHash = "thumbhash"
	factColor     = "color"
	factMD5       = "md5"
)

// Version is one stored version, as a statement sees it. Its JSON is an entry of @versions.
type Version struct {
	Key    string `json:"key"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
	Bytes  int    `json:"bytes"`
	Type   string `json:"type"`

	thumbHash, color, md5 string
}

// Describe takes what the statement needs from a stored version, and keeps no reference to its data.
func (s *Statement) Describe(name, key string, output imageops.Output) Version {
	v := Version{
		Key: key, Width: output.Width, Height: output.Height, Bytes: len(output.Data), Type: output.Format.ContentType(),
		thumbHash: output.ThumbHash, color: output.DominantColor,
	}
	if s.asks(name, factMD5) {
		sum := md5.Sum(output.Data) //nolint:gosec // See the import.
		v.md5 = base64.StdEncoding.EncodeToString(sum[:])
	}
	return v
}

// fact is the end of a parameter's name, as width is in @thumb_width.
type fact struct {
	name string
	kind db.ParameterType
	of   func(Version) string
}

func facts() []fact {
	return []fact{
		{"key", db.Text, func(v Version) string { return v.Key }},
		{"width", db.Integer, func(v Version) string { return strconv.Itoa(v.Width) }},
		{"height", db.Integer, func(v Version) string { return strconv.Itoa(v.Height) }},
		{"bytes", db.Integer, func(v Version) string { return strconv.Itoa(v.Bytes) }},
		{"type", db.Text, func(v Version) string { return v.Type }},
		{factThumbHash, db.Text, func(v Version) string { return v.thumbHash }},
		{factColor, db.Text, func(v Version) string { return v.color }},
		{factMD5, db.Text, func(v Version) string { return v.md5 }},
	}
}
