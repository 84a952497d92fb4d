// Package peek describes a few stored images, and makes them fit to show in a browser.
// They go through the pipeline, for its memory budget and its hold on bad files.
package peek

import (
	"bytes"
	"context"

	"github.com/reprint/reprint/imageops"
	"github.com/reprint/reprint/pipeline"
)

const (
	// largestAsIs is the size of the largest file that is shown byte for byte.
	largestAsIs = 400_000
	previewSize = "limit:900x900"
)

// Image is what a file holds.
type Image struct {
	Format imageops.Format `json:"format"`
	Width  int             `json:"width"`
	Height int             `json:"height"`
	// Shown is set only where a picture was asked for.
	Shown Picture `json:"-"`
}

// Picture is an image that a browser can show.
type Picture struct {
	Data   []byte
	Format imageops.Format
	// Reduced marks a small copy, which has none of the file's metadata.
	Reduced bool
}

// Want says which picture to make of each file.
type Want int

// The pictures. AsStored falls back to a reduced copy for a file that is large or in no web format.
const (
	NoPicture Want = iota
	Reduced
	AsStored
)

// Read describes the keys in config.From. Those that are no readable image are left out.
func Read(ctx context.Context, config pipeline.Config, keys []string, want Want) (map[string]Image, error) {
	preview, err := imageops.ParseVersion(previewSize)
	if err != nil {
		return nil, err
	}
	images := make(map[string]Image, len(keys))
	tasks := make([]pipeline.Task, len(keys))
	for i, key := range keys {
		tasks[i] = pipeline.Task{Original: key, Targets: []pipeline.Target{{Version: preview}, {Version: preview}}, Done: func(result pipeline.Result) {
			if result.Failure != nil {
				return
			}
			file, shown := result.Outputs[0], result.Outputs[1]
			image := Image{Format: file.Format, Width: file.Width, Height: file.Height, Shown: Picture{Data: file.Data, Format: file.Format}}
			if shown.Data != nil {
				image.Shown = Picture{Data: shown.Data, Format: shown.Format, Reduced: true}
			}
			images[key] = image
		}}
	}
	config.To, config.Processor = pipeline.Discard{}, looker{config.Processor, want}
	return images, pipeline.New(config).Run(ctx, pipeline.Tasks(tasks))
}

// looker gives two outputs: the file itself, and its reduced copy. At most one has data.
type looker struct {
	pipeline.Processor
	want Want
}

func (l looker) Process(ctx context.Context, data []byte, preview []imageops.Version) ([]imageops.Output, error) {
	info, err := l.Inspect(data)
	if err != nil {
		return nil, err
	}
	file := imageops.Output{Format: info.Format, Width: info.Width, Height: info.Height}
	_, isWeb := imageops.FormatOfExt(string(info.Format))
	switch {
	case l.want == NoPicture:
	case l.want == AsStored && isWeb && len(data) <= largestAsIs:
		file.Data = bytes.Clone(data)
	default:
		small := preview[0]
		if small.Still = true; info.Format != imageops.JPEG {
			small.Format = imageops.WebP // It keeps transparency, in far fewer bytes than PNG.
		}
		reduced, err := l.Processor.Process(ctx, data, []imageops.Version{small})
		return append([]imageops.Output{file}, reduced...), err
	}
	return []imageops.Output{file, {}}, nil
}
