package pipeline_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/reprint/reprint/imageops"
	"github.com/reprint/reprint/pipeline"
)

func TestOriginalsAndPixelsStayWithinTheBudget(t *testing.T) {
	const original = 1 << 20
	info := header(t, 1000)
	pixels := info.Memory([]imageops.Version{thumb, thumb})
	synctest.Test(t, func(t *testing.T) {
		var held, decoding gauge
		r := rig{
			Memory: 5 * pixels, Process: 16,
			size:   func(int) int64 { return original },
			infoOf: func(int) imageops.Info { return info },
			get:    func(context.Context, int) error { held.add(original); return nil },
			process: decoding.counting(func(ctx context.Context, _ int) error {
				held.add(pixels)
				defer held.add(-pixels - original)
				return sleep(ctx, time.Second)
			}),
		}
		r.run(t, 100)
		if held.peak > r.Memory || decoding.peak < 2 {
			t.Errorf("held %d bytes of %d, decoding %d at once", held.peak, r.Memory, decoding.peak)
		}
	})
}

func TestAnImageAboveTheBudgetRunsAlone(t *testing.T) {
	small, large := header(t, 10), header(t, 5000)
	budget := large.Memory([]imageops.Version{thumb, thumb}) - 1
	synctest.Test(t, func(t *testing.T) {
		var decoding gauge
		isLarge := func(task int) bool { return task%20 == 10 }
		r := rig{
			Memory: budget, Process: 4,
			size:   func(task int) int64 { return map[bool]int64{true: budget + 1, false: 100}[task == 30] },
			infoOf: func(task int) imageops.Info { return map[bool]imageops.Info{true: large, false: small}[isLarge(task)] },
			process: decoding.counting(func(ctx context.Context, task int) error {
				before := decoding.add(0)
				err := sleep(ctx, time.Second)
				if after := decoding.add(0); isLarge(task) && before+after != 2 {
					t.Errorf("task %d began as one of %d and ended as one of %d", task, before, after)
				}
				return err
			}),
		}
		r.run(t, 60)
		if len(r.failures()) > 0 || decoding.peak < 2 {
			t.Errorf("decoded %d at once, with the failures %v", decoding.peak, r.failures())
		}
	})
}

func TestFailuresGiveTheirMemoryBack(t *testing.T) {
	info := header(t, 100)
	synctest.Test(t, func(t *testing.T) {
		r := rig{
			Memory:  400, // so each image takes all of it, and a leak would block the next
			infoOf:  func(int) imageops.Info { return info },
			get:     only(1, fails(errMissing)),
			process: only(2, func(context.Context, int) error { panic("boom") }),
			put:     only(3, fails(errMissing)),
		}
		r.run(t, 50)
		if len(r.failures()) != 3 {
			t.Errorf("the failures are %v", r.failures())
		}
	})
}

func TestAFullPipelineHoldsTheFeedBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var inFlight gauge
		r := rig{Download: fixed(4), Process: 2, Upload: fixed(4), put: takes(100 * time.Millisecond)}
		err := r.build().Run(t.Context(), func(ctx context.Context, submit func(pipeline.Task) error) error {
			return r.feed(t, 500)(ctx, func(task pipeline.Task) error {
				inFlight.add(1)
				task.Done = func(pipeline.Result) { inFlight.add(-1) }
				return submit(task)
			})
		})
		if err != nil || inFlight.peak > 50 {
			t.Errorf("got %v, with %d tasks in flight", err, inFlight.peak)
		}
	})
}
