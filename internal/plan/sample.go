package plan

import (
	"context"
	"slices"

	"github.com/reprint/reprint/internal/catalog"
	"github.com/reprint/reprint/internal/peek"
	"github.com/reprint/reprint/pipeline"
	"github.com/reprint/reprint/storage"
)

// Action is what a run would do at a version's key.
type Action string

// The actions. Keep is also that of every version of an original that fails.
const (
	Create  Action = "create"
	Replace Action = "replace"
	Keep    Action = "keep"
)

// Sample is one original, with what would become of its versions.
type Sample struct {
	RowID string `json:"id"`
	Key   string `json:"key"`
	// Original is nil if it does not exist.
	Original *File      `json:"original"`
	Versions []*Version `json:"versions"`
	Problem  *Problem   `json:"failure,omitempty"`

	// wanted has only the targets to make.
	wanted catalog.Original
	tried  bool
	// lookups is how many of its keys a run would ask about before it decides.
	lookups int
}

// Version is one version of a sample.
type Version struct {
	Name   string `json:"name"`
	Key    string `json:"key"`
	Action Action `json:"action"`
	// Current is nil if nothing is stored, and New unless the version was really made.
	Current *File `json:"current"`
	New     *File `json:"new,omitempty"`
}

// File is a stored or newly made file. Its Image is nil unless it was read.
type File struct {
	Bytes int64 `json:"bytes"`
	*peek.Image
}

// lookUp finds what is stored for the parts' rows, and what a run would make of them.
func (p planner) lookUp(ctx context.Context, parts []part) ([]*Sample, error) {
	var samples []*Sample
	for _, part := range parts {
		needs, err := p.Needs(ctx, part.rows, part.remake)
		if err != nil {
			return nil, err
		}
		for i, entry := range p.Catalog.Expand(part.rows, p.Versions) {
			for ordinal, original := range entry.Originals {
				sample := newSample(entry.ID, original, needs[i].Originals[ordinal])
				sample.lookups = p.lookups(original, part.remake)
				samples = append(samples, sample)
			}
		}
	}
	originalKeys, versionKeys := keysOf(samples)
	originals, err := storage.StatMany(ctx, p.Catalog.From, originalKeys)
	if err != nil {
		return nil, err
	}
	versions, err := storage.StatMany(ctx, p.Catalog.To, versionKeys)
	for _, sample := range samples {
		sample.Original = fileAt(originals, sample.Key)
		for _, version := range sample.Versions {
			if version.Current = fileAt(versions, version.Key); version.Current != nil && version.Action == Create {
				version.Action = Replace
			}
		}
	}
	return samples, err
}

// lookups counts the versions whose making depends on what is stored, and their original.
func (p planner) lookups(original catalog.Original, remake []string) int {
	asked := where(original.Targets, func(t catalog.Target) bool { return p.options.Missing || !slices.Contains(remake, t.Name) })
	return len(asked) + min(1, len(asked))
}

func newSample(id string, whole, wanted catalog.Original) *Sample {
	s := &Sample{RowID: id, Key: whole.Key, wanted: wanted, Versions: []*Version{}}
	for _, target := range whole.Targets {
		version := &Version{Name: target.Name, Key: target.Key, Action: Keep}
		if slices.ContainsFunc(wanted.Targets, func(t catalog.Target) bool { return t.Name == target.Name }) {
			version.Action = Create
		}
		s.Versions = append(s.Versions, version)
	}
	if wanted.Failure != nil {
		s.fail(wanted.Failure)
	}
	return s
}

func (s *Sample) fail(failure *pipeline.Failure) {
	s.Problem = &Problem{RowID: s.RowID, Original: s.Key, Cause: string(failure.Cause), Reason: failure.Error()}
	for _, version := range s.Versions {
		version.Action = Keep
	}
}

// toMake returns the versions that a run would write, in the order of the wanted targets.
func (s *Sample) toMake() []*Version {
	return where(s.Versions, func(v *Version) bool { return v.Action != Keep })
}

func (s *Sample) hasWork() bool { return len(s.toMake()) > 0 }

func keysOf(samples []*Sample) (originals, versions []string) {
	for _, sample := range samples {
		originals = append(originals, sample.Key)
		for _, version := range sample.Versions {
			versions = append(versions, version.Key)
		}
	}
	return originals, versions
}

func fileAt(objects map[string]storage.Object, key string) *File {
	if object, exists := objects[key]; exists {
		return &File{Bytes: object.Size}
	}
	return nil
}

// worthShowing returns up to n samples: those that were made, then those that stay as they are, then those that fail.
func worthShowing(samples []*Sample, n int) []*Sample {
	shown := where(samples, func(s *Sample) bool { return s.tried && s.Problem == nil })
	for _, group := range []func(*Sample) bool{
		func(s *Sample) bool { return s.Problem == nil && !s.hasWork() },
		func(s *Sample) bool { return s.Problem != nil },
	} {
		shown = append(shown, spread(where(samples, group), max(0, n-len(shown)))...)
	}
	return shown
}

func where[T any](items []T, keep func(T) bool) []T {
	kept := []T{}
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
