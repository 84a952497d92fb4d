package discover

import (
	"context"
	"slices"

	"github.com/reprint/reprint/imageops"
	"github.com/reprint/reprint/internal/layout"
	"github.com/reprint/reprint/internal/peek"
	"github.com/reprint/reprint/pipeline"
)

// measure reads an attachment's files, and works out each version's resize and format from them.
func (e *explorer) measure(ctx context.Context, a *Attachment) error {
	var all []string
	for _, o := range a.originals {
		all = append(all, o.Key)
	}
	for _, v := range a.versions {
		all = append(all, v.storedKeys()...)
	}
	images, err := peek.Read(ctx, pipeline.Config{From: e.store, Processor: imageops.NewProcessor(imageops.Limits{})}, all, peek.NoPicture)
	if err != nil {
		return err
	}
	swapsExt := slices.ContainsFunc(a.versions, func(v *version) bool { return v.format != "" })
	for _, v := range a.versions {
		var pairs []pair
		var formats []imageops.Format
		converted := false
		for _, o := range a.originals {
			from, hasOriginal := images[o.Key]
			to, hasVersion := images[v.files[o.Key]]
			if hasOriginal && hasVersion {
				_, expected := a.guess.versionKey(o, v.name, v.format)
				pairs, formats = append(pairs, pair{from, to}), append(formats, to.Format)
				converted = converted || (to.Format != expected && to.Format != from.Format)
			}
		}
		if len(pairs) == 0 {
			e.doubt("Version %s exists, and none of its files could be read beside its original. Give it a resize.", v.name)
			continue
		}
		if v.sizing = infer(pairs); v.rare {
			e.doubt("Version %s is left out, since only %d of %d originals have it. Put it in if it is new, with a when if only some rows should have it.",
				v.name, len(v.files), len(a.originals))
		} else if v.doubt != "" {
			e.doubt("Version %s: %s.", v.name, v.doubt)
		}
		if converted {
			e.convert(a.guess, v, slices.Compact(formats), swapsExt)
		}
	}
	return nil
}

// convert accounts for a version whose content is in another format than its key would have it.
func (e *explorer) convert(g *guess, v *version, formats []imageops.Format, swapsExt bool) {
	_, writable := imageops.FormatOfExt(string(formats[0]))
	isShrine := g.layout.Files == layout.ShrineData
	if len(formats) > 1 || !writable || (swapsExt && !isShrine) {
		e.doubt("Version %s has files whose content is not what their extension says. New ones will match their extension.", v.name)
		return
	}
	v.format, g.options.OldExtension = formats[0].Ext()[1:], !isShrine
}
