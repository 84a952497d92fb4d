package db_test

import (
	"context"
	"errors"
	"os"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/reprint/reprint/db"
)

func acquire(t *testing.T, state *db.State, shard int, shared bool) *db.Lease {
	t.Helper()
	lease, err := state.Acquire(t.Context(), shard, shared)
	must(t, err)
	t.Cleanup(lease.MoveElsewhere)
	return lease
}

func isHeld(err error) bool {
	_, held := errors.AsType[*db.HeldError](err)
	return held
}

func TestWhoMayRunBesideWhom(t *testing.T) {
	type claim struct {
		job    string
		shard  int
		shared bool
	}
	cases := []struct {
		first, second claim
		refused       bool
	}{
		{claim{"a", 0, false}, claim{"a", 0, false}, true},
		{claim{"a", 0, false}, claim{"b", 0, false}, false},
		{claim{"a", 1, false}, claim{"a", 2, false}, false},
		{claim{"a", 1, false}, claim{"a", 1, false}, true},
		{claim{"a", 1, false}, claim{"a", 0, false}, true},
		{claim{"a", 0, false}, claim{"a", 2, false}, true},
		{claim{"a", 0, true}, claim{"a", 0, true}, false},
		{claim{"a", 0, true}, claim{"a", 0, false}, true},
		{claim{"a", 0, false}, claim{"a", 0, true}, true},
	}
	everywhere(t, func(t *testing.T, where place) {
		states := map[string]*db.State{"a": where.open(t, "a"), "b": where.open(t, "b")}
		for _, c := range cases {
			first := acquire(t, states[c.first.job], c.first.shard, c.first.shared)
			second, err := states[c.second.job].Acquire(t.Context(), c.second.shard, c.second.shared)
			if isHeld(err) != c.refused {
				t.Fatalf("%+v: got %v", c, err)
			}
			if c.refused {
				wantError(t, err, "process "+strconv.Itoa(os.Getpid()))
			} else {
				must(t, err)
				must(t, second.Release(t.Context()))
			}
			must(t, first.Release(t.Context()))
		}
	})
}

func TestOneOfManyStartingAtOnceWins(t *testing.T) {
	everywhere(t, func(t *testing.T, where place) {
		var winners atomic.Int64
		var group errgroup.Group
		for range 6 {
			group.Go(func() error {
				state, err := where("job", db.ReadWrite) // They race to migrate, too.
				if err != nil {
					return err
				}
				lease, err := state.Acquire(t.Context(), 0, false)
				if isHeld(err) {
					return nil
				}
				if err == nil {
					winners.Add(1)
					t.Cleanup(lease.MoveElsewhere)
				}
				return err
			})
		}
		if err := group.Wait(); err != nil || winners.Load() != 1 {
			t.Errorf("%d got the lease: %v", winners.Load(), err)
		}
	})
}

func TestADeadHolderIsReplacedAndFenced(t *testing.T) {
	everywhere(t, func(t *testing.T, where place) {
		state := where.open(t, "job")
		old := acquire(t, state, 0, false)
		store(t, old, mainRun(db.Range{Number: 1, Owner: old.Token, Cursor: "5"}))
		old.Die()
		next := acquire(t, where.open(t, "job"), 0, false)

		err := old.Save(t.Context(), db.Progress{Ranges: []db.RangeProgress{{Number: 1, Cursor: "9"}}})
		planErr := old.Plan(t.Context(), func([]db.Run) (db.Change, error) { return db.Change{Drop: []db.RunID{{}}}, nil })
		if !errors.Is(err, db.ErrLeaseLost) || !errors.Is(planErr, db.ErrLeaseLost) {
			t.Errorf("saving gave %v, and planning %v", err, planErr)
		}
		must(t, old.Release(t.Context()))
		holders, err := state.Holders(t.Context())
		if cursor := onlyRun(t, state).Ranges[0].Cursor; err != nil || cursor != "5" || len(holders) != 1 || holders[0].Token != next.Token {
			t.Errorf("the cursor is %q and the holders are %+v: %v", cursor, holders, err)
		}
	})
}

func TestAHolderElsewhereIsJudgedByItsHeartbeat(t *testing.T) {
	t.Parallel()
	where := inPostgres(t, database(t, "SELECT"))
	remote := acquire(t, where.open(t, "job"), 0, false)
	remote.MoveElsewhere()

	beating, stop := context.WithCancel(t.Context())
	var heart errgroup.Group
	heart.Go(func() error {
		for ; beating.Err() == nil; time.Sleep(20 * time.Millisecond) {
			if err := remote.Save(t.Context(), db.Progress{}); err != nil {
				return err
			}
		}
		return nil
	})
	state := where.open(t, "job")
	_, err := state.Acquire(t.Context(), 0, false)
	stop()
	if must(t, heart.Wait()); !isHeld(err) {
		t.Fatalf("beside a live holder: %v", err)
	}
	acquire(t, state, 0, false)
	if err := remote.Save(t.Context(), db.Progress{}); !errors.Is(err, db.ErrLeaseLost) {
		t.Errorf("the silent holder came back to %v", err)
	}
}

func TestOnlyItsOwnerMovesARange(t *testing.T) {
	everywhere(t, func(t *testing.T, where place) {
		state := where.open(t, "job")
		ours, theirs := acquire(t, state, 0, true), acquire(t, state, 0, true)
		store(t, ours, mainRun(db.Range{Number: 1, Owner: ours.Token}, db.Range{Number: 2, Owner: theirs.Token}))
		err := ours.Save(t.Context(), db.Progress{Ranges: []db.RangeProgress{
			{Number: 1, Cursor: "1", Outcomes: failed("1", "corrupt")},
			{Number: 2, Cursor: "2"},
		}})
		ranges := onlyRun(t, state).Ranges
		if !errors.Is(err, db.ErrLeaseLost) || ranges[0].Cursor+ranges[1].Cursor != "" || failedRows(t, state) != nil {
			t.Errorf("got %v, leaving %+v with the failures %q", err, ranges, failedRows(t, state))
		}
	})
}

func TestClaimingRanges(t *testing.T) {
	everywhere(t, func(t *testing.T, where place) {
		state := where.open(t, "job")
		ours, theirs := acquire(t, state, 0, true), acquire(t, state, 0, true)
		store(t, ours, mainRun(db.Range{Number: 1, Cursor: "5"}, db.Range{Number: 2, Owner: "a dead process"}))
		_, _, err := theirs.Claim(t.Context(), "", 1)
		must(t, err)
		if _, _, err := ours.Claim(t.Context(), "", 1); !errors.Is(err, db.ErrRangeTaken) {
			t.Errorf("claiming another's range gave %v", err)
		}
		must(t, theirs.Release(t.Context()))
		if got, abandoned, err := ours.Claim(t.Context(), "", 1); got.Cursor != "5" || got.Owner != ours.Token || abandoned || err != nil {
			t.Errorf("a range handed back is %+v, abandoned %v: %v", got, abandoned, err)
		}
		if got, abandoned, err := ours.Claim(t.Context(), "", 2); got.Owner != ours.Token || !abandoned || err != nil {
			t.Errorf("a dead process's range is %+v, abandoned %v: %v", got, abandoned, err)
		}
		if got, _, err := ours.Claim(t.Context(), "", 3); !got.Finished || err != nil {
			t.Errorf("a range that is gone is %+v: %v", got, err)
		}
	})
}
