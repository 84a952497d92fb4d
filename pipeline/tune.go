package pipeline

import (
	"context"
	"time"
)

const (
	sampleEvery = 20 * time.Millisecond
	// A window ends when each worker has finished about one image, within these times.
	shortestWindow = 200 * time.Millisecond
	longestWindow  = 2 * time.Second
	// A pool above fullLoad is what holds the run back, and one below idleLoad is too large.
	fullLoad = 0.8
	idleLoad = 0.3
	// leastGain is the rise in rate that doubling a pool must bring.
	leastGain = 1.1
	// fullGain is a rise that no flattery explains, so the pool doubles again without settling.
	fullGain = 1.8
	// leastKept is the share of its rate that a halved pool must keep.
	leastKept = 0.95
	// restTime is how long a pool stops growing after a step that did not pay, or a SlowDown.
	restTime = 3 * time.Second
	// longRestTime follows trials that failed both ways, since the size is then right and trials cost time.
	longRestTime = 10 * time.Second
)

// window is what a pool did at one size.
type window struct {
	length   time.Duration
	size     int
	load     float64
	rate     float64 // images a second
	slowDown bool
}

// climber picks a full pool's next size by trial. It doubles the pool while that raises the rate.
// Once that fails the store or the machine is saturated, so it halves the pool while that costs nothing.
type climber struct {
	before window // the window before the step on trial; zero if there is none
	// settling marks the first window of a trial, whose images began at the old size and say little of the new.
	settling bool
	rest     time.Duration
}

func (c *climber) next(w window) int {
	before, settling := c.before, c.settling
	c.before, c.settling = window{}, false
	c.rest -= w.length
	full := w.load > fullLoad
	doubled, halved := before.size > 0 && before.size < w.size, before.size > w.size
	switch {
	case w.slowDown:
		c.rest = restTime
		return w.size / 2
	case settling && (!full || w.rate < before.rate*fullGain):
		c.before = before
		return w.size
	case full && doubled && w.rate < before.rate*leastGain:
		c.rest = restTime
		return c.try(before, before.size/2)
	case full && halved && w.rate < before.rate*leastKept:
		c.rest = longRestTime
		return before.size
	case full && halved:
		return c.try(w, w.size/2)
	case full && c.rest <= 0 && w.rate > 0:
		return c.try(w, w.size*2)
	case w.load < idleLoad:
		return w.size * 3 / 4
	}
	return w.size
}

// try begins the trial of a size.
func (c *climber) try(against window, size int) int {
	c.before, c.settling = against, true
	return size
}

// tuner measures one pool's windows for its climber.
type tuner struct {
	pool    *pool
	climber climber
	start   time.Time
	images  int64
	busy    int64
	samples int
	working int
}

func (t *tuner) observe(now time.Time) {
	working, size := t.pool.sample()
	images, busy := t.pool.images.Load(), t.pool.busy.Load()
	if images == 0 && working == 0 { // The wait for its first image says nothing of a pool's size.
		t.start = now
		return
	}
	t.samples++
	t.working += working
	length := now.Sub(t.start)
	if length < shortestWindow || (length < longestWindow && images-t.images < int64(size)) {
		return
	}
	meanWorking := float64(t.working) / float64(t.samples)
	w := window{length: length, size: size, load: meanWorking / float64(size), slowDown: t.pool.slowDown.Swap(false)}
	if busy > t.busy {
		// Little's law: transfers end in bursts, so their mean time is steadier than their count.
		w.rate = meanWorking * float64(images-t.images) / time.Duration(busy-t.busy).Seconds()
	}
	t.pool.resize(t.climber.next(w))
	t.start, t.images, t.busy, t.samples, t.working = now, images, busy, 0, 0
}

// tune samples and resizes the pools until ctx ends.
func tune(ctx context.Context, pools ...*pool) {
	tuners := make([]tuner, len(pools))
	for i, p := range pools {
		tuners[i] = tuner{pool: p, start: time.Now()}
	}
	ticker := time.NewTicker(sampleEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case now := <-ticker.C:
			for i := range tuners {
				tuners[i].observe(now)
			}
		}
	}
}
