package db

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	// SilenceLimit is how long a holder on another machine may go without
	// saving before it counts as dead. Holders save every second.
	SilenceLimit = 5 * time.Second
	watchEvery   = 250 * time.Millisecond
	forgetAfter  = time.Hour
)

// ErrLeaseLost means that this process was taken for dead, and must stop.
var ErrLeaseLost = errors.New("another process took over this run while this one was cut off; nothing is lost")

// HeldError refuses a second process on a job.
type HeldError struct{ Holder Holder }

func (e *HeldError) Error() string {
	return fmt.Sprintf("this job is already being run by process %d on %s, since %s; wait for it or stop it",
		e.Holder.PID, e.Holder.Host, e.Holder.Started.Format(time.DateTime))
}

// Holder is a process that has taken a lease on the job.
type Holder struct {
	Token string
	Shard int
	// Shared is set for cluster workers, which admit each other.
	Shared  bool
	Host    string
	PID     int
	Started time.Time
	Seen    time.Time
	// Silent is the time since Seen, by the database's clock.
	Silent time.Duration
	Counts
}

// Alive reports whether the process is still there. On its own machine that
// is known at once, and elsewhere once it has been silent for the given time.
func (h Holder) Alive(silenceLimit time.Duration) bool {
	if alive, known := presence(h.Token); known {
		return alive
	}
	return h.Silent < silenceLimit
}

// Dead reports whether the process ran on this machine and has ended.
func (h Holder) Dead() bool {
	alive, known := presence(h.Token)
	return known && !alive
}

// presence looks at the file that a holder keeps locked, which the kernel unlocks when it dies.
func presence(token string) (alive, known bool) {
	lock := flock.New(presencePath(token), flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	return !free, errors.Join(err, lock.Close()) == nil
}

func presencePath(token string) string {
	return filepath.Join(os.TempDir(), "reprint-"+filepath.Base(token)+".lock")
}

// Lease is the right to work on a job or one of its shards.
type Lease struct {
	// Token names the lease as the owner of ranges.
	Token    string
	state    *State
	shard    int
	presence *flock.Flock
}

// Holders returns the processes that hold a lease, including dead ones that nobody has replaced.
func (s *State) Holders(ctx context.Context) (holders []Holder, err error) {
	err = s.read(ctx, func(t tx) error {
		holders, err = t.holders()
		return err
	})
	return holders, err
}

func (t tx) holders() ([]Holder, error) {
	return collect(t, func(h *Holder) []any {
		return []any{&h.Token, &h.Shard, &h.Shared, &h.Host, &h.PID, (*millis)(&h.Started), (*millis)(&h.Seen), &h.Silent, &h.Done, &h.Failed, &h.Skipped}
	}, `SELECT token, shard, shared, host, pid, started_at, seen_at, (:now - seen_at) * 1000000, done, failed, skipped
		FROM reprint.holders WHERE job = $1 ORDER BY started_at`)
}

// Acquire takes a lease, or returns a *HeldError. A holder on another machine
// is watched until it either saves again or has been silent for SilenceLimit.
func (s *State) Acquire(ctx context.Context, shard int, shared bool) (*Lease, error) {
	l := &Lease{Token: rand.Text(), state: s, shard: shard}
	l.presence = flock.New(presencePath(l.Token))
	_, _ = l.presence.TryLock() // Without the file, others go by the heartbeat.
	var watched Holder
	for {
		err := s.plan(ctx, func(t tx) error { return l.enter(t, shared) })
		if err == nil {
			return l, nil
		}
		held, ok := errors.AsType[*HeldError](err)
		if ok {
			_, isLocal := presence(held.Holder.Token)
			ok = !isLocal && (watched.Token != held.Holder.Token || watched.Seen.Equal(held.Holder.Seen))
		}
		if !ok {
			l.leave()
			return nil, err
		}
		watched = held.Holder
		time.Sleep(watchEvery)
	}
}

func (l *Lease) enter(t tx, shared bool) error {
	holders, err := t.holders()
	if err != nil {
		return err
	}
	for _, h := range holders {
		if h.Token == l.Token {
			return nil
		}
		clashes := (h.Shard == l.shard || h.Shard == 0 || l.shard == 0) && (!h.Shared || !shared)
		if clashes && h.Alive(SilenceLimit) {
			return &HeldError{Holder: h}
		}
		if clashes || h.Silent > forgetAfter {
			if err := t.evict(h); err != nil {
				return err
			}
		}
	}
	host, _ := os.Hostname() // The name is only shown.
	return t.exec(`INSERT INTO reprint.holders (job, token, shard, shared, host, pid, started_at, seen_at, done, failed, skipped)
		VALUES ($1, $2, $3, $4, $5, $6, :now, :now, 0, 0, 0)`, l.Token, l.shard, shared, host, os.Getpid())
}

// beat shows that the holder is alive, and fails if it has been replaced.
func (l *Lease) beat(t tx) error {
	held, err := t.changes("UPDATE reprint.holders SET seen_at = :now WHERE job = $1 AND token = $2", l.Token)
	if err == nil && !held {
		return ErrLeaseLost
	}
	return err
}

// Evict ends another holder's lease. Its ranges can then be claimed, and it can save no more.
func (s *State) Evict(ctx context.Context, holder Holder) error {
	return s.write(ctx, func(t tx) error { return t.evict(holder) })
}

func (t tx) evict(h Holder) error {
	if h.Dead() {
		_ = os.Remove(presencePath(h.Token)) // A stray file does no harm.
	}
	return t.exec("DELETE FROM reprint.holders WHERE job = $1 AND token = $2", h.Token)
}

// Release gives up the lease and its ranges.
func (l *Lease) Release(ctx context.Context) error {
	err := l.state.write(ctx, func(t tx) error {
		if err := t.exec("UPDATE reprint.ranges SET owner = '' WHERE job = $1 AND owner = $2", l.Token); err != nil {
			return err
		}
		return t.exec("DELETE FROM reprint.holders WHERE job = $1 AND token = $2", l.Token)
	})
	if err != nil {
		_ = l.presence.Close() // The file stays, to tell the next process that this one is gone.
		return err
	}
	l.leave()
	return nil
}

func (l *Lease) leave() {
	_ = l.presence.Close()
	_ = os.Remove(l.presence.Path())
}
