package pipeline

import (
	"cmp"
	"runtime"
	"time"

	"github.com/reprint/reprint/imageops"
)

// Defaults of Config.
const (
	DefaultMemory          = 1 << 30
	DefaultMaxOriginalSize = 200_000_000
	DefaultImageTimeout    = 2 * time.Minute
	DefaultMinTransfers    = 8
	DefaultMaxTransfers    = 256
)

// Workers bounds a pool, which tunes itself between the two counts.
type Workers struct {
	Min, Max int
	// Start is the first size. Zero suits S3's usual latency.
	Start int
}

// Config describes a pipeline. Only From and To are required.
type Config struct {
	From Getter
	To   Putter
	// Processor defaults to an imageops.Processor with the default limits.
	Processor Processor
	Guard     Guard

	Download Workers
	Upload   Workers
	// Process defaults to one worker for each CPU.
	Process int

	// Memory is the budget in bytes for originals, pixels and versions in
	// flight. An image that needs more than all of it runs alone.
	Memory int64
	// MaxOriginalSize fails a larger original before its body is read.
	MaxOriginalSize int64
	// ImageTimeout fails an image that is still being processed after this long.
	ImageTimeout time.Duration
}

func (c Config) withDefaults() Config {
	if c.Processor == nil {
		c.Processor = imageops.NewProcessor(imageops.Limits{})
	}
	transfers := Workers{Min: DefaultMinTransfers, Max: DefaultMaxTransfers}
	c.Download = cmp.Or(c.Download, transfers)
	c.Upload = cmp.Or(c.Upload, transfers)
	c.Process = cmp.Or(c.Process, runtime.GOMAXPROCS(0))
	c.Memory = cmp.Or(c.Memory, DefaultMemory)
	c.MaxOriginalSize = cmp.Or(c.MaxOriginalSize, DefaultMaxOriginalSize)
	c.ImageTimeout = cmp.Or(c.ImageTimeout, DefaultImageTimeout)
	return c
}
