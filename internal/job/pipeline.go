package job

import (
	"github.com/reprint/reprint/imageops"
	"github.com/reprint/reprint/pipeline"
)

// Pipeline returns the job's workers and limits, for the caller to add the stores.
func (j *Job) Pipeline() pipeline.Config {
	return pipeline.Config{
		Processor: imageops.NewProcessor(j.Limits.Image),
		Download:  j.Workers.Download, Process: j.Workers.Process, Upload: j.Workers.Upload,
		Memory: j.Limits.Memory, MaxOriginalSize: j.Limits.FileSize, ImageTimeout: j.Limits.ImageTime,
	}
}
