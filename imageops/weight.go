package imageops

import (
	"fmt"
	"math"

	"github.com/dustin/go-humanize"

	"github.com/reprint/reprint/imageops/internal/deflate"
)

// minMaxBytes catches a limit that was meant in kilobytes.
const minMaxBytes = 1000

func parseMaxBytes(text string) (int, error) {
	n, err := humanize.ParseBytes(text)
	if err != nil || n < minMaxBytes || n > math.MaxInt32 {
		return 0, fmt.Errorf("max_bytes %q must be a size from 1kB to 2GB, such as 200kB", text)
	}
	return int(n), nil
}

// setting is what can be given up to make a file lighter.
type setting struct {
	quality int
	colours int // Of a palette; 0 is for none.
	effort  deflate.Level
}

const (
	maxColours = 256
	// A palette gives up colours to stay within its original's weight only down to this many.
	fairColours = 16
)

// best is the setting that a version has unless it proves too heavy.
func (t target) best() setting {
	s := setting{quality: t.quality(), effort: deflate.Normal}
	if t.Format == GIF || t.keepsPalette() {
		s.colours = maxColours
	}
	return s
}

func (t target) keepsPalette() bool {
	return t.Format == PNG && t.original.Format == PNG && t.original.facts.Palette > 0 && !t.Lossless
}

// ladder lists settings from the best to the lightest.
func (t target) ladder(fewestColours int) []setting {
	rungs := []setting{t.best()}
	switch {
	case t.Format == GIF || t.Format == PNG && !t.Lossless:
		for n := maxColours; n >= fewestColours; n /= 2 {
			if t.Format == PNG || n < maxColours {
				rungs = append(rungs, setting{colours: n, effort: deflate.Smallest})
			}
		}
	case t.Format == JPEG || t.Format == AVIF || !t.Lossless:
		for quality := t.quality() - 1; quality > 0; quality-- {
			rungs = append(rungs, setting{quality: quality})
		}
	}
	return rungs
}

// lighten gives the file at the best setting that is within max_bytes. A palette PNG that only shrinks
// is also held to its original's weight, as far as that leaves it looking right.
func (t target) lighten(encode func(setting) ([]byte, error)) ([]byte, error) {
	file, err := encode(t.best())
	onlyShrinks := t.shrink() >= 1 && !t.padded() && t.Blur == 0 && len(t.marks) == 0
	if err == nil && t.keepsPalette() && onlyShrinks && len(file) > t.original.fileSize {
		file, err = firstWithin(t.original.fileSize, file, t.ladder(min(max(t.original.facts.Palette, 2), fairColours)), encode)
	}
	if err != nil || t.MaxBytes == 0 || len(file) <= t.MaxBytes {
		return file, err
	}
	file, err = firstWithin(t.MaxBytes, file, t.ladder(2), encode)
	if err == nil && len(file) > t.MaxBytes {
		return nil, errorf(TooLarge, "the %dx%d %s version weighs %d bytes at its lightest, over its max_bytes of %d: raise that, or choose a smaller size or a lossy format",
			t.canvas.X, t.canvas.Y, t.Format.title(), len(file), t.MaxBytes)
	}
	return file, err
}

// firstWithin bisects a ladder whose first rung gave the heavy file. If no rung will do, it gives the lightest file seen.
func firstWithin(limit int, heavy []byte, ladder []setting, encode func(setting) ([]byte, error)) ([]byte, error) {
	chosen := heavy
	for low, high := 1, len(ladder); low < high; {
		middle := (low + high) / 2
		file, err := encode(ladder[middle])
		if err != nil {
			return nil, err
		}
		if len(file) <= limit {
			high = middle
		} else {
			low = middle + 1
		}
		if len(file) <= limit || len(file) < len(chosen) {
			chosen = file
		}
	}
	return chosen, nil
}
