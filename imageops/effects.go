package imageops

import (
	"fmt"
	"strconv"
	"strings"
)

// Sigmas, in pixels. The defaults are what "true" means.
const (
	defaultBlur    = 2
	defaultSharpen = 0.75
	maxSigma       = 100
)

// parseSigma reads a number, a switch, or ImageMagick's RADIUSxSIGMA.
func parseSigma(option, text string, whenOn float64) (float64, error) {
	sigma, err := strconv.ParseFloat(text[strings.IndexByte(text, 'x')+1:], 64)
	if err == nil && sigma >= 0 && sigma <= maxSigma {
		return sigma, nil
	}
	switch on, err := parseSwitch(option, text); {
	case err != nil:
		return 0, fmt.Errorf("%s %q must be true, false or a sigma from 0 to %d pixels", option, text, maxSigma)
	case on:
		return whenOn, nil
	}
	return 0, nil
}
