package job

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/reprint/reprint/internal/suggest"
	"github.com/reprint/reprint/pipeline"
)

const (
	mostWorkers = 4096
	leastMemory = 16 << 20
)

// into makes a setter of a parser.
func into[T any](target *T, parse func(string) (T, error)) func(string) error {
	return func(text string) (err error) {
		*target, err = parse(text)
		return err
	}
}

func setText(target *string) func(string) error {
	return into(target, func(text string) (string, error) { return text, nil })
}

// choice makes a field that takes one of a few words, in any letter case.
func choice[T ~string](name, help string, target *T, words []T) field {
	f := field{name: name, help: help}
	for _, word := range words {
		f.choices = append(f.choices, string(word))
	}
	f.set = into(target, func(text string) (T, error) {
		if word := T(strings.ToLower(text)); slices.Contains(words, word) {
			return word, nil
		}
		return "", fmt.Errorf("%q is not known; %s", text, suggest.Nearest(text, f.choices))
	})
	return f
}

func parseNot(text string) (bool, error) {
	value, err := parseBool(text)
	return !value, err
}

func parseRate(text string) (float64, error) {
	rate, err := strconv.ParseFloat(text, 64)
	if err != nil || !(rate > 0 && rate <= 1e9) {
		return 0, fmt.Errorf("%q must be a number above 0, such as 500", text)
	}
	return rate, nil
}

func parseBool(text string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "t", "yes", "y", "on", "1":
		return true, nil
	case "false", "f", "no", "n", "off", "0":
		return false, nil
	}
	return false, fmt.Errorf("%q must be true or false", text)
}

func parseCount(text string) (int, error) {
	count, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || count < 1 {
		return 0, fmt.Errorf("%q must be a whole number of 1 or more", text)
	}
	return count, nil
}

func parseWorkerCount(text string) (int, error) {
	count, err := parseCount(text)
	if count > mostWorkers {
		return 0, fmt.Errorf("%d workers are too many; the most is %d", count, mostWorkers)
	}
	return count, err
}

func parseWorkers(text string) (workers pipeline.Workers, err error) {
	least, most, isRange := strings.Cut(text, "..")
	if !isRange {
		most = least
	}
	if workers.Min, err = parseWorkerCount(least); err == nil {
		workers.Max, err = parseWorkerCount(most)
	}
	if err != nil {
		return workers, fmt.Errorf("%w; give a count such as 32 or a range such as 8..256", err)
	}
	if workers.Min > workers.Max {
		return workers, fmt.Errorf("%q runs backwards; put the smaller count first", text)
	}
	return workers, nil
}

func parseBytes(text string) (int64, error) {
	// humanize drops commas, and would read 1,5GB as fifteen.
	size, err := humanize.ParseBytes(text)
	if err != nil || size == 0 || size > math.MaxInt64/2 || strings.Contains(text, ",") {
		return 0, fmt.Errorf("%q is not a size; write it as 500MB or 1.5GiB", text)
	}
	return int64(size), nil
}

func parseMemory(text string) (int64, error) {
	size, err := parseBytes(text)
	if err == nil && size < leastMemory {
		return 0, fmt.Errorf("%q is less than the least budget, 16MiB; give a unit, as in 512MiB or 2GiB", text)
	}
	return size, err
}

func parseMegapixels(text string) (int64, error) {
	megapixels, err := strconv.ParseFloat(text, 64)
	if err != nil || !(megapixels >= 1e-6 && megapixels <= 1e6) {
		return 0, fmt.Errorf("%q must be a number of megapixels, such as 256", text)
	}
	return int64(megapixels * 1e6), nil
}

func parseDuration(text string) (time.Duration, error) {
	duration, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
	if err != nil || duration <= 0 {
		return 0, fmt.Errorf("%q is not a length of time; write it as 90s, 10m or 2h", text)
	}
	return duration, nil
}
