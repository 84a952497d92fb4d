package verify

import (
	"context"
	"fmt"

	"github.com/reprint/reprint/imageops"
	"github.com/reprint/reprint/internal/catalog"
	"github.com/reprint/reprint/internal/runner"
	"github.com/reprint/reprint/pipeline"
	"github.com/reprint/reprint/storage"
)

// decode reads the originals' headers for the sizes to expect, and then decodes the versions.
// Both go through the pipeline, for its memory budget and its hold on bad files.
func (v *verifier) decode(ctx context.Context, entries []catalog.Entry) error {
	probe, err := imageops.ParseVersion("limit:16x16")
	if err != nil {
		return err
	}
	var originals, versions []pipeline.Task
	catalog.Each(entries, func(id string, original *catalog.Original) {
		if len(original.Targets) == 0 {
			return
		}
		task := runner.Task(*original, func(expected pipeline.Result) {
			if failure := expected.Failure; failure != nil {
				v.found(Problem{RowID: id, Key: original.Key, Cause: string(failure.Cause), Reason: "its versions cannot be judged: " + failure.Error()})
			}
			for i, want := range expected.Outputs {
				target := original.Targets[i]
				versions = append(versions, pipeline.Task{
					Original: target.Key, Targets: []pipeline.Target{{Version: probe}},
					Done: func(got pipeline.Result) { v.compare(id, target, want, got) },
				})
			}
		})
		originals = append(originals, task)
	})
	images := imageops.NewProcessor(v.catalog.Job.Limits.Image)
	if err := v.run(ctx, v.catalog.From, sizer{images}, originals); err != nil {
		return err
	}
	return v.run(ctx, v.catalog.To, decoder{images}, versions)
}

func (v *verifier) compare(id string, target catalog.Target, want imageops.Output, result pipeline.Result) {
	problem := Problem{RowID: id, Version: target.Name, Key: target.Key}
	if result.Failure != nil {
		problem.Cause, problem.Reason = string(result.Failure.Cause), result.Failure.Error()
	} else if got := result.Outputs[0]; got.Width != want.Width || got.Height != want.Height {
		problem.Cause, problem.Reason = WrongSize, fmt.Sprintf("it is %dx%d, and should be %dx%d", got.Width, got.Height, want.Width, want.Height)
	} else if want.Format != "" && got.Format != want.Format {
		problem.Cause, problem.Reason = WrongFormat, fmt.Sprintf("it is %s, and should be %s", got.Format, want.Format)
	}
	if problem.Cause != "" {
		v.found(problem)
	}
}

func (v *verifier) run(ctx context.Context, from storage.Store, processor pipeline.Processor, tasks []pipeline.Task) error {
	config := v.catalog.Job.Pipeline()
	config.From, config.To, config.Processor = from, pipeline.Discard{}, processor
	return pipeline.New(config).Run(ctx, pipeline.Tasks(tasks))
}

// sizer describes the versions of an original without making them.
type sizer struct{ *imageops.Processor }

func (s sizer) Process(_ context.Context, data []byte, versions []imageops.Version) ([]imageops.Output, error) {
	info, err := s.Inspect(data)
	if err != nil {
		return nil, err
	}
	outputs := make([]imageops.Output, len(versions))
	for i, version := range versions {
		outputs[i].Format = version.Format
		outputs[i].Width, outputs[i].Height = version.Size(info.Width, info.Height)
	}
	return outputs, nil
}

// decoder describes a file itself, if it decodes.
type decoder struct{ *imageops.Processor }

func (d decoder) Process(ctx context.Context, data []byte, probe []imageops.Version) ([]imageops.Output, error) {
	if _, err := d.Processor.Process(ctx, data, probe); err != nil {
		return nil, err
	}
	info, err := d.Inspect(data)
	return []imageops.Output{{Format: info.Format, Width: info.Width, Height: info.Height}}, err
}
