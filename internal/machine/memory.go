// Package machine fits a run's memory to the machine or container that it is on.
package machine

import (
	"cmp"
	"math"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/reprint/reprint/pipeline"
)

const (
	mostPerCPU = 1 << 30
	// overhead is the heap outside the budget: pages of rows, connections and the runtime's own.
	overhead = 50 << 20
	// ballast is how much more garbage may gather between collections.
	ballast = 24 << 20
)

// Fit gives an unset budget its default, and has the collector keep garbage within it, unless
// GOMEMLIMIT is lower. A tenth is left for codecs, whose memory Go does not see.
func Fit(budget *int64) {
	*budget = cmp.Or(*budget, defaultMemory())
	debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), *budget/10*9+overhead+ballast))
	// With small images the heap is so small that it would be collected many times a second.
	// Fresh pages count as live and take no memory. Go clears a block that holds any used page, so these are small.
	weight := make([][]byte, ballast>>20)
	for i := range weight {
		weight[i] = make([]byte, 1<<20)
	}
	time.AfterFunc(math.MaxInt64, func() { runtime.KeepAlive(weight) })
}

// defaultMemory is half of what the machine or its cgroup has, up to what its CPUs can use.
func defaultMemory() int64 {
	var available uint64 = math.MaxInt64
	for _, provider := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if limit, err := provider(); err == nil && limit > 0 {
			available = min(available, limit)
		}
	}
	if available == math.MaxInt64 {
		return pipeline.DefaultMemory
	}
	return min(int64(available/2), mostPerCPU*int64(runtime.GOMAXPROCS(0)))
}
