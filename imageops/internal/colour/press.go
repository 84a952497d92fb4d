package colour

import _ "embed"

// pressProfile stands in for a missing CMYK profile. It is the one that libvips and sharp assume: "Chemical proof",
// which Graeme W. Gill released into the public domain, without its measurements and its tables for printing.
//
//go:embed press.icc
var pressProfile []byte

func defaultInks() mapping { return fromProfile(pressProfile, 4) }
