package imageops

import (
	"errors"
	"fmt"
	"strings"

	"github.com/reprint/reprint/imageops/internal/jpegcodec"
)

// Chroma is how finely a JPEG stores colour.
type Chroma string

// The samplings. The zero Chroma halves colour both ways.
const (
	Chroma420 Chroma = ""
	Chroma422 Chroma = "4:2:2"
	Chroma444 Chroma = "4:4:4"
)

func parseChroma(text string) (Chroma, error) {
	switch strings.NewReplacer(":", "", " ", "").Replace(text) {
	case "420":
		return Chroma420, nil
	case "422":
		return Chroma422, needsTurbo("chroma 4:2:2")
	case "444":
		return Chroma444, needsTurbo("chroma 4:4:4")
	}
	return "", fmt.Errorf("chroma %q is not known: use 4:2:0, 4:2:2 or 4:4:4", text)
}

func parseProgressive(text string) (bool, error) {
	on, err := parseSwitch("progressive", text)
	if on {
		err = needsTurbo("progressive")
	}
	return on, err
}

// needsTurbo refuses an option that Go's own JPEG encoder lacks, in a build that has no other.
func needsTurbo(option string) error {
	if _, turbo := jpegcodec.Library(); !turbo {
		return errors.New(option + " needs libjpeg-turbo: build reprint with CGO_ENABLED=1, or leave the option out")
	}
	return nil
}

func (v Version) jpegOptions() jpegcodec.Options {
	options := jpegcodec.Options{Quality: v.quality(), Progressive: v.Progressive}
	switch v.Chroma {
	case Chroma420:
	case Chroma422:
		options.Chroma = jpegcodec.Chroma422
	case Chroma444:
		options.Chroma = jpegcodec.Chroma444
	}
	return options
}
