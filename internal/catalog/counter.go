package catalog

import (
	"log/slog"
	"time"

	"golang.org/x/time/rate"
)

// LogRows returns a function that takes the count of rows of a long walk, and logs it every few seconds.
func LogRows(log *slog.Logger, doing string) func(rows int64) {
	lines := &rate.Sometimes{Interval: 5 * time.Second}
	lines.Do(func() {}) // The first line waits its turn too.
	return func(rows int64) { lines.Do(func() { log.Info(doing, "rows", rows) }) }
}
