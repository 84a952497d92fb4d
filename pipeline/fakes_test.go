package pipeline_test

import (
	"bytes"
	"context"
	"image"
	"image/png"
	"strconv"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/reprint/reprint/imageops"
	"github.com/reprint/reprint/pipeline"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// rig is a pipeline whose stages call hooks. Most tests run it on synctest's simulated clock,
// which also fails them if a goroutine is left behind.
type rig struct {
	pipeline.Config
	// get, process and put take the task's number. They are optional.
	get, process, put hook
	// size is the length of an original, and defaults to 100.
	size func(task int) int64
	// infoOf is what a header says. By default a picture needs no memory.
	infoOf func(task int) imageops.Info

	mu      sync.Mutex
	stored  map[string]int
	results map[int]pipeline.Result
}

type hook func(ctx context.Context, task int) error

func (h hook) call(ctx context.Context, task int) error {
	if h == nil {
		return ctx.Err()
	}
	return h(ctx, task)
}

func number(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		panic(err)
	}
	return n
}

// Get returns an original that begins with its task's number.
func (r *rig) Get(ctx context.Context, key string, reserve func(int64) ([]byte, error)) ([]byte, error) {
	size := int64(100)
	if r.size != nil {
		size = r.size(number(key))
	}
	data, err := reserve(size)
	if err != nil {
		return nil, err
	}
	copy(data, key+" ")
	return data, r.get.call(ctx, number(key))
}

func taskOf(data []byte) int {
	key, _, _ := bytes.Cut(data, []byte(" "))
	return number(string(key))
}

// codec is the rig as a Processor.
type codec struct{ *rig }

func (r codec) Inspect(data []byte) (imageops.Info, error) {
	if r.infoOf == nil {
		return imageops.Info{}, nil
	}
	return r.infoOf(taskOf(data)), nil
}

func (r codec) Process(ctx context.Context, data []byte, versions []imageops.Version) ([]imageops.Output, error) {
	task := taskOf(data)
	if err := r.process.call(ctx, task); err != nil {
		return nil, err
	}
	outputs := make([]imageops.Output, len(versions))
	for i := range outputs {
		outputs[i] = imageops.Output{Data: []byte(strconv.Itoa(task) + " "), Format: imageops.JPEG}
	}
	return outputs, nil
}

func (r *rig) Put(ctx context.Context, key string, data []byte, _ string) error {
	if err := r.put.call(ctx, taskOf(data)); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stored[key] = taskOf(data)
	return nil
}

func (r *rig) build() *pipeline.Pipeline {
	r.From, r.To, r.Processor = r, r, codec{r}
	r.stored, r.results = map[string]int{}, map[int]pipeline.Result{}
	return pipeline.New(r.Config)
}

func (r *rig) run(t testing.TB, tasks int) {
	t.Helper()
	if err := r.build().Run(t.Context(), r.feed(t, tasks)); err != nil {
		t.Fatal(err)
	}
	if len(r.results) != tasks {
		t.Fatalf("%d of %d tasks have a result", len(r.results), tasks)
	}
}

var thumb = imageops.Version{Resize: imageops.Resize{Mode: imageops.Fill, Width: 20, Height: 20}, Format: imageops.JPEG}

// feed submits tasks of two versions, and checks each result against what is stored by then.
func (r *rig) feed(t testing.TB, tasks int) pipeline.Feed {
	return func(_ context.Context, submit func(pipeline.Task) error) error {
		for i := range tasks {
			key := strconv.Itoa(i)
			task := pipeline.Task{Original: key, Targets: []pipeline.Target{{Key: key + "a", Version: thumb}, {Key: key + "b", Version: thumb}}}
			task.Done = func(result pipeline.Result) {
				r.mu.Lock()
				defer r.mu.Unlock()
				if _, twice := r.results[i]; twice {
					t.Errorf("task %d ended twice", i)
				}
				r.results[i] = result
				for _, target := range task.Targets {
					if from, ok := r.stored[target.Key]; result.Failure == nil && (!ok || from != i) {
						t.Errorf("task %d is done, but %s is absent or made from %d", i, target.Key, from)
					}
				}
			}
			if err := submit(task); err != nil {
				return err
			}
		}
		return nil
	}
}

// failures returns the cause of each task that failed.
func (r *rig) failures() map[int]pipeline.Cause {
	causes := map[int]pipeline.Cause{}
	for task, result := range r.results {
		if result.Failure != nil {
			causes[task] = result.Failure.Cause
		}
	}
	return causes
}

func sleep(ctx context.Context, d time.Duration) error {
	if d == 0 {
		return ctx.Err() // Under synctest, timers that are due at once can crash Go's race detector.
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

func takes(d time.Duration) hook {
	return func(ctx context.Context, _ int) error { return sleep(ctx, d) }
}

func only(task int, h hook) hook {
	return func(ctx context.Context, n int) error {
		if n == task {
			return h(ctx, n)
		}
		return nil
	}
}

func fails(err error) hook { return func(context.Context, int) error { return err } }

// gauge is a level and the highest it has been.
type gauge struct {
	mu          sync.Mutex
	level, peak int64
}

func (g *gauge) add(n int64) int64 {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.level += n
	g.peak = max(g.peak, g.level)
	return g.level
}

// counting measures how many calls of a hook overlap.
func (g *gauge) counting(h hook) hook {
	return func(ctx context.Context, task int) error {
		g.add(1)
		defer g.add(-1)
		return h(ctx, task)
	}
}

// header returns the real description of a square picture.
func header(t testing.TB, side int) imageops.Info {
	t.Helper()
	var file bytes.Buffer
	if err := png.Encode(&file, image.NewGray(image.Rect(0, 0, side, side))); err != nil {
		t.Fatal(err)
	}
	info, err := imageops.NewProcessor(imageops.Limits{}).Inspect(file.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	return info
}
