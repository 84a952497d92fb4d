package report

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
)

// Bytes is a size such as "1.2 MB".
func Bytes(n int64) string { return humanize.Bytes(uint64(max(0, n))) }

// Duration is a time in the one unit that suits it, such as "45 s" or "3.2 h".
func Duration(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%.0f ms", 1000*d.Seconds())
	case d < 100*time.Second:
		return fmt.Sprintf("%.0f s", d.Seconds())
	case d < 100*time.Minute:
		return fmt.Sprintf("%.0f min", d.Minutes())
	case d < 10*time.Hour:
		return fmt.Sprintf("%.1f h", d.Hours())
	case d < 72*time.Hour:
		return fmt.Sprintf("%.0f h", d.Hours())
	}
	return fmt.Sprintf("%.1f days", d.Hours()/24)
}
