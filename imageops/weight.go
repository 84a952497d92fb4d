package imageops

import (
	"fmt"
	"math"

	"github.com/dustin/go-humanize"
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
