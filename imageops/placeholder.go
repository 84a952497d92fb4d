package imageops

import (
	"context"
	"encoding/base64"
	"fmt"
	"image"
	"slices"

	"github.com/reprint/reprint/imageops/internal/raster"
	"github.com/reprint/reprint/imageops/internal/thumbhash"
)

// placeholderSide is ample for a hash of seven waves a side.
const placeholderSide = 48

// placeholder describes a finished picture for a page to show while it loads.
func (p *Processor) placeholder(ctx context.Context, picture *raster.Image, arena *raster.Arena) (hash, colour string, err error) {
	// Planes are measured in the version's own pixels here.
	src := source{Image: &raster.Image{Model: picture.Model, Planes: slices.Clone(picture.Planes)}, bounds: boxOf(picture.Bounds())}
	for c, plane := range picture.Planes {
		cell := picture.Cell(plane)
		src.Planes[c].Extent = boxOf(image.Rect(0, 0, plane.W*cell.X, plane.H*cell.Y))
	}
	small, err := p.preview(ctx, src, placeholderSide, arena)
	if err != nil {
		return "", "", err
	}
	pixels := small.Join(arena)
	return base64.StdEncoding.EncodeToString(thumbhash.Encode(pixels)), dominantColour(pixels), nil
}

// dominantColour is the mean of the fullest of 512 cells of colour. Pixels count by their opacity,
// and a wholly clear picture is white.
func dominantColour(img *image.NRGBA) string {
	var cells [512]struct{ weight, r, g, b int }
	fullest := &cells[len(cells)-1]
	for pixel := range slices.Chunk(img.Pix, 4) {
		r, g, b, a := int(pixel[0]), int(pixel[1]), int(pixel[2]), int(pixel[3])
		cell := &cells[r>>5<<6|g>>5<<3|b>>5]
		cell.weight, cell.r, cell.g, cell.b = cell.weight+a, cell.r+a*r, cell.g+a*g, cell.b+a*b
		if cell.weight > fullest.weight {
			fullest = cell
		}
	}
	if fullest.weight == 0 {
		return "#ffffff"
	}
	mean := func(sum int) int { return (sum + fullest.weight/2) / fullest.weight }
	return fmt.Sprintf("#%02x%02x%02x", mean(fullest.r), mean(fullest.g), mean(fullest.b))
}
