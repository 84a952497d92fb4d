// Package colour converts planes to sRGB, from an ICC profile or from colour tags.
package colour

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/reprint/reprint/imageops/internal/raster"
	"github.com/reprint/reprint/imageops/internal/scanline"
)

// MaxProfile is the size of the largest profile that is read. Those for printing reach about 3 MB.
const MaxProfile = 8 << 20

// mapping takes rows of a device's values (three, or four inks) to three rows of sRGB, which may be the same.
type mapping interface{ apply(dst, src [][]byte) }

// space is a mapping with what it does to greys. The nil space is sRGB.
type space struct {
	mapping
	greys [256]byte
}

// Cache builds one mapping for each distinct profile. The zero value is ready, and safe for concurrent use.
type Cache struct {
	mu     sync.Mutex
	spaces map[int]map[string]func() *space // By the number of channels, then by profile.
	bytes  int
}

// Memory bounds what building the mapping for a profile allocates.
func Memory(profile []byte) int64 { return int64(tableMemory + 32*len(profile)) }

const (
	tableMemory = 1 << 20
	cacheMemory = 32 << 20
)

func (c *Cache) find(channels int, key []byte, build func() mapping) *space {
	c.mu.Lock()
	get, ok := c.spaces[channels][string(key)]
	if !ok {
		if c.bytes += len(key) + tableMemory; c.spaces == nil || c.bytes > cacheMemory {
			c.spaces, c.bytes = map[int]map[string]func() *space{1: {}, 3: {}, 4: {}}, 0
		}
		get = sync.OnceValue(func() *space { return newSpace(build(), channels) })
		c.spaces[channels][string(key)] = get
	}
	c.mu.Unlock()
	return get()
}

// newSpace gives nil for a mapping that changes nothing that can be seen.
func newSpace(m mapping, channels int) *space {
	if m == nil || channels < 4 && isIdentity(m) {
		return nil
	}
	s, ramp := &space{mapping: m}, make([]byte, 256)
	for i := range ramp {
		ramp[i] = byte(i)
	}
	rgb := threeRows(make([]byte, 3*256))
	m.apply(rgb, [][]byte{ramp, ramp, ramp, ramp}[:max(channels, 3)])
	Luma(s.greys[:], rgb)
	return s
}

// isIdentity tolerates the ways in which the many sRGB profiles differ.
func isIdentity(m mapping) bool {
	const tolerance = 2
	levels := []byte{0, 8, 24, 64, 128, 192, 255}
	src := make([][]byte, 3)
	for _, r := range levels {
		for _, g := range levels {
			for _, b := range levels {
				src[0], src[1], src[2] = append(src[0], r), append(src[1], g), append(src[2], b)
			}
		}
	}
	dst := threeRows(make([]byte, 3*len(src[0])))
	m.apply(dst, src)
	for c := range dst {
		for x, got := range dst[c] {
			if max(got, src[c][x])-min(got, src[c][x]) > tolerance {
				return false
			}
		}
	}
	return true
}

func threeRows(memory []byte) [][]byte { return slices.Collect(slices.Chunk(memory, len(memory)/3)) }

// Transform converts pictures that were scaled from one original.
type Transform struct {
	space  *space
	coding raster.Coding
}

// Transform prepares to convert an original. As in browsers, a profile overrides the tags,
// and is ignored if it is damaged or is for another kind of picture.
func (c *Cache) Transform(original *raster.Image, profile []byte) Transform {
	t, channels := Transform{coding: original.Coding}, 3
	if model := original.Model; model == raster.CMYK || model == raster.YCCK || model == raster.CMYKA {
		channels = 4
	}
	switch described := channelsOf(profile); {
	case described == channels || described == 1 && isGrey(original):
		t.space = c.find(described, profile, func() mapping { return fromProfile(profile, described) })
	case channels == 3 && (t.coding.Primaries != 0 || t.coding.Transfer != 0):
		key := fmt.Append(nil, t.coding.Primaries, t.coding.Transfer)
		t.space = c.find(channels, key, func() mapping { return fromTags(t.coding) })
	}
	if t.space == nil && channels == 4 {
		t.space = c.find(channels, nil, defaultInks)
	}
	return t
}

// isGrey includes grey with alpha, which is RGBA whose colour planes are one and the same.
func isGrey(img *raster.Image) bool {
	return img.Model == raster.Gray || &img.Planes[0].Pix[0] == &img.Planes[1].Pix[0]
}

// ToRGB gives a picture whose planes have one size as sRGB: Gray, RGB or RGBA. It may return img.
func (t Transform) ToRGB(ctx context.Context, img *raster.Image, arena *raster.Arena) (*raster.Image, error) {
	model := raster.RGB
	switch {
	case img.Model == raster.Gray:
		return t.toGray(img, arena), nil
	case t.space == nil && (img.Model == raster.RGB || img.Model == raster.RGBA):
		return img, nil
	case img.Model.HasAlpha():
		model = raster.RGBA
	}
	bounds := img.Bounds()
	out, straight, matrix := arena.Image(model, bounds.Dx(), bounds.Dy()), img.StraightRows(arena), NewMatrix(t.coding)
	var dst [][]byte
	for y := range bounds.Dy() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		src := straight(y)
		dst = out.Rows(dst, y)
		if img.Model == raster.YCbCr || img.Model == raster.YCCK {
			matrix.Apply(dst, src)
			copy(src, dst[:3])
		}
		if img.Model == raster.YCCK {
			for _, ink := range src[:3] {
				raster.Invert(ink, ink)
			}
		}
		if t.space != nil {
			t.space.apply(dst, src)
		}
		if model == raster.RGBA {
			copy(dst[3], src[len(src)-1])
			out.Premultiply(y)
		}
	}
	return out, nil
}

// greys is what the transform does to the levels of a picture with no colour.
func (t Transform) greys() *[256]byte {
	var levels [256]byte
	for i := range levels {
		levels[i] = byte(i)
	}
	if t.coding.Limited {
		scanline.Mix(levels[:], levels[:], levels[:], levels[:], FullRange())
	}
	if t.space != nil {
		scanline.Lookup(levels[:], levels[:], &t.space.greys)
	}
	return &levels
}

func (t Transform) toGray(img *raster.Image, arena *raster.Arena) *raster.Image {
	if t.space == nil && !t.coding.Limited {
		return img
	}
	src, greys := img.Planes[0], t.greys()
	dst := arena.Like(src)
	for y := range src.H {
		scanline.Lookup(dst.Row(y), src.Row(y), greys)
	}
	return &raster.Image{Model: raster.Gray, Planes: []raster.Plane{dst}}
}
