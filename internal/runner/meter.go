package runner

import (
	"sync"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/pipeline"
)

// Snapshot is how far an invocation has come.
type Snapshot struct {
	// Counts are the originals of this invocation.
	db.Counts
	// Blank counts the skipped rows that name no file.
	Blank int64
	// Checked counts the rows read for conflicts, before Working is set.
	Checked int64
	Working bool
	// Passed and Total are rows of the whole pass, whoever did them. Total is negative until they are counted.
	Passed, Total int64
	Retries       int64
	// Stages is empty until Working is set.
	Stages []pipeline.StageStats
}

// Meter holds an invocation's live figures. Its zero value is ready, and it is safe for concurrent use.
type Meter struct {
	mu       sync.Mutex
	now      Snapshot
	pipeline *pipeline.Pipeline
}

// Snapshot returns the current figures.
func (m *Meter) Snapshot() Snapshot {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := m.now
	if m.pipeline != nil {
		now.Working, now.Stages = true, m.pipeline.Stats()
	}
	return now
}

// SetPass records how far the whole pass has come.
func (m *Meter) SetPass(passed, total int64) {
	m.update(func(now *Snapshot) { now.Passed, now.Total = passed, total })
}

func (m *Meter) update(change func(now *Snapshot)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change(&m.now)
}

func (m *Meter) watch(p *pipeline.Pipeline) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.pipeline = p
}

func (m *Meter) retried(error) { m.update(func(now *Snapshot) { now.Retries++ }) }

func (m *Meter) slowDown() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.pipeline != nil {
		m.pipeline.SlowDown()
	}
}
