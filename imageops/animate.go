package imageops

import (
	"context"
	"iter"

	"github.com/reprint/reprint/imageops/internal/gifcodec"
	"github.com/reprint/reprint/imageops/internal/raster"
	"github.com/reprint/reprint/imageops/internal/webpcodec"
)

// player is a decoder of a format that can have several frames.
type player interface {
	Play(ctx context.Context, data []byte, arena *raster.Arena) iter.Seq2[raster.Frame, error]
}

// recorder writes an animation.
type recorder interface {
	Add(ctx context.Context, frame raster.Frame, arena *raster.Arena) error
	Finish(ctx context.Context, arena *raster.Arena) ([]byte, error)
}

func (t target) newRecorder(s setting) recorder {
	if t.Format == GIF {
		return &gifcodec.Encoder{Options: t.gifOptions(s)}
	}
	return &webpcodec.Animation{Options: t.webpOptions(s)}
}

// animate fills in the files of the animated targets. The original is played once for all of them,
// and again for each further try at one that is too heavy.
func (p *Processor) animate(ctx context.Context, info Info, data []byte, all []target, outputs []Output) error {
	var targets []target
	var recorders []recorder
	var files []*[]byte
	for i, t := range all {
		if t.animated() {
			targets, recorders, files = append(targets, t), append(recorders, t.newRecorder(t.best())), append(files, &outputs[i].Data)
		}
	}
	if err := p.record(ctx, info, data, targets, recorders); err != nil {
		return err
	}
	for i, t := range targets {
		var err error
		*files[i], err = t.lighten(func(s setting) ([]byte, error) {
			if s != t.best() {
				recorders[i] = t.newRecorder(s)
				if err := p.record(ctx, info, data, targets[i:i+1], recorders[i:i+1]); err != nil {
					return nil, err
				}
			}
			arena := &raster.Arena{Pool: &p.buffers}
			defer arena.Release()
			return recorders[i].Finish(ctx, arena)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// record takes each frame through the steps of a still picture, so only one is held at a time.
func (p *Processor) record(ctx context.Context, info Info, data []byte, targets []target, recorders []recorder) error {
	animation, ok := info.decoder.(player)
	if !ok || len(targets) == 0 {
		return nil
	}
	arena := &raster.Arena{Pool: &p.buffers}
	defer arena.Release()
	for frame, err := range animation.Play(ctx, data, arena) {
		if err != nil {
			return info.explain(ctx, err)
		}
		if err := p.recordFrame(ctx, p.display(info, frame.Image), frame, targets, recorders); err != nil {
			return err
		}
	}
	return nil
}

func (p *Processor) recordFrame(ctx context.Context, original source, frame raster.Frame, targets []target, recorders []recorder) error {
	arena, scratch := &raster.Arena{Pool: &p.buffers}, &raster.Arena{Pool: &p.buffers}
	defer arena.Release()
	defer scratch.Release()
	pictures, err := p.scale(ctx, original.Image, original.orientation, targets, arena)
	if err != nil {
		return err
	}
	for i, t := range targets {
		if frame.Image, err = p.finish(ctx, pictures[i], original.colours, t, scratch); err != nil {
			return err
		}
		if err := recorders[i].Add(ctx, frame, scratch); err != nil {
			return err
		}
		scratch.Release()
	}
	return nil
}
