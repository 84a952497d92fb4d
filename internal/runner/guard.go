package runner

import (
	"context"
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"sync"
	"time"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/pipeline"
)

const (
	// strikeLimit is how many deaths convict an image. One or two may be a kill that had nothing to do with it.
	strikeLimit = 3
	// The image that killed a process was open at its last save or began soon after, so care lasts past both.
	carefulImages = 200
	carefulTime   = 3 * time.Second
)

// guard finds the images that kill the whole process. For a while after an
// unclean exit, it stores a strike before each decode and takes it back after.
// An image that has a strike is decoded alone, so no other shares its blame.
type guard struct {
	state *db.State
	alone sync.RWMutex

	mu      sync.Mutex
	strikes map[string]int
	images  int       // left to be careful with
	until   time.Time // zero until the first of them
}

// load reads the strikes. A retry gives each convicted image one more chance.
func (g *guard) load(ctx context.Context, retry bool) error {
	if retry {
		if err := g.state.CapStrikes(ctx, strikeLimit-1); err != nil {
			return err
		}
	}
	strikes, err := g.state.Strikes(ctx)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.strikes = strikes
	return err
}

// beware is for a range whose owner died with some rows open.
func (g *guard) beware(ctx context.Context, open int) error {
	g.mu.Lock()
	g.images, g.until = max(g.images, carefulImages)+open, time.Time{}
	g.mu.Unlock()
	return g.load(ctx, false)
}

// Enter implements pipeline.Guard.
func (g *guard) Enter(ctx context.Context, key string, data []byte) (leave func() error, err error) {
	name, strikes, careful := g.record(key, data)
	if strikes >= strikeLimit {
		return nil, &pipeline.Failure{Cause: pipeline.Crash, Err: fmt.Errorf(
			"the process died %d times while decoding it; if memory ran out, lower --memory or use a larger machine, and then run reprint retry", strikes)}
	}
	lock := g.alone.RLocker()
	if strikes > 0 {
		lock = &g.alone
	}
	lock.Lock()
	if !careful && strikes == 0 {
		return func() error { lock.Unlock(); return nil }, nil
	}
	if err := g.state.SetStrikes(ctx, name, strikes+1); err != nil {
		lock.Unlock()
		return nil, err
	}
	return func() error {
		defer lock.Unlock()
		return g.acquit(ctx, name)
	}, nil
}

func (g *guard) record(key string, data []byte) (name string, strikes int, careful bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.images > 0 && g.until.IsZero() {
		g.until = time.Now().Add(carefulTime)
	}
	careful = g.images > 0 || time.Now().Before(g.until)
	g.images = max(0, g.images-1)
	if !careful && len(g.strikes) == 0 {
		return "", 0, false
	}
	// The content is in the name so that a mended file starts afresh.
	name = fmt.Sprintf("%.12x-%08x", sha256.Sum256([]byte(key)), crc32.ChecksumIEEE(data))
	return name, g.strikes[name], careful
}

// acquit takes back an image's strikes, even while the run is being stopped.
func (g *guard) acquit(ctx context.Context, name string) error {
	g.mu.Lock()
	delete(g.strikes, name)
	g.mu.Unlock()
	if err := g.state.SetStrikes(ctx, name, 0); ctx.Err() == nil {
		return err
	}
	parting, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	return g.state.SetStrikes(parting, name, 0)
}
