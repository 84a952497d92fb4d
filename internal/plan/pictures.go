package plan

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/reprint/reprint/internal/peek"
	"github.com/reprint/reprint/pipeline"
)

// A page shows up to mostPictured samples, and fewer where they would have over mostPicturedVersions in all.
const (
	mostPictured         = 12
	mostPicturedVersions = 48
)

// Pictured returns the samples that have their pictures, if any were asked for.
func (p *Plan) Pictured() []*Sample {
	return spread(p.Samples, max(1, min(mostPictured, mostPicturedVersions/max(1, len(p.Versions)))))
}

// illustrate reads the samples' files, and makes their new versions again, this time to keep.
func (p planner) illustrate(ctx context.Context, samples []*Sample) error {
	made := &shelf{files: map[string][]byte{}}
	config := p.Pipeline(made)
	if err := pipeline.New(config).Run(ctx, pipeline.Tasks(tasks(where(samples, (*Sample).hasWork)))); err != nil {
		return err
	}
	originals, current, fresh := files{}, files{}, files{}
	for _, sample := range samples {
		originals.add(sample.Key, sample.Original)
		for _, version := range sample.Versions {
			current.add(version.Key, version.Current)
			fresh.add(version.Key, version.New)
		}
	}
	// An original is always reduced, which leaves its location and other metadata out of the page.
	if err := originals.read(ctx, config, p.Catalog.From, peek.Reduced); err != nil {
		return err
	}
	if err := current.read(ctx, config, p.Catalog.To, peek.AsStored); err != nil {
		return err
	}
	return fresh.read(ctx, config, made, peek.AsStored)
}

// files are the files at each key. Rows may share one.
type files map[string][]*File

func (f files) add(key string, file *File) {
	if file != nil {
		f[key] = append(f[key], file)
	}
}

func (f files) read(ctx context.Context, config pipeline.Config, from pipeline.Getter, want peek.Want) error {
	config.From = from
	images, err := peek.Read(ctx, config, slices.Collect(maps.Keys(f)), want)
	for key, image := range images {
		for _, file := range f[key] {
			file.Image = &image
		}
	}
	return err
}

// shelf is a store in memory.
type shelf struct {
	mu    sync.Mutex
	files map[string][]byte
}

func (s *shelf) Put(_ context.Context, key string, data []byte, _ string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files[key] = slices.Clone(data)
	return nil
}

func (s *shelf) Get(_ context.Context, key string, reserve func(int64) ([]byte, error)) ([]byte, error) {
	s.mu.Lock()
	file := s.files[key]
	s.mu.Unlock()
	data, err := reserve(int64(len(file)))
	copy(data, file)
	return data, err
}
