package imageops

import (
	"context"
	"math"

	"github.com/reprint/reprint/imageops/internal/raster"
	"github.com/reprint/reprint/imageops/internal/saliency"
)

// isSmart reports whether the target's crop depends on what the picture shows.
func (t target) isSmart() bool {
	for v := t.recipe; v != nil; v = v.From {
		if v.Gravity == Smart && v.Resize.Mode == Fill && !v.Focus.Valid {
			return true
		}
	}
	return false
}

// aim moves the crops of the targets with smart gravity to the subject.
func (p *Processor) aim(ctx context.Context, original source, targets []target, arena *raster.Arena) error {
	var find subjectFinder
	for i, t := range targets {
		if !t.isSmart() {
			continue
		}
		if find == nil {
			// A panorama needs more than the usual side for its short one to show anything.
			elongation := max(original.bounds.W/original.bounds.H, original.bounds.H/original.bounds.W)
			small, err := p.preview(ctx, original, round(saliency.Side*min(math.Sqrt(elongation), maxPreviewStretch)), arena)
			if err != nil {
				return err
			}
			interest, bounds := saliency.New(small.Join(arena)), boxOf(small.Bounds())
			find = func(window, room raster.Box) raster.Box {
				dx, dy := interest.Slide(project(window, original.bounds, bounds), project(room, original.bounds, bounds))
				window.X, window.Y = window.X+dx*original.bounds.W/bounds.W, window.Y+dy*original.bounds.H/bounds.H
				return window
			}
		}
		targets[i] = t.original.target(t.recipe, find)
	}
	return nil
}

const maxPreviewStretch = 4
