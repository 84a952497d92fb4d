package raster

// Orientation is an EXIF orientation. Values outside 1 to 8 mean upright.
type Orientation int

// Transposed reports whether stored rows are displayed as columns.
func (o Orientation) Transposed() bool { return o >= 5 && o <= 8 }

// Mirrored reports, for each displayed axis, whether it runs against the stored order.
func (o Orientation) Mirrored() (x, y bool) {
	return o == 2 || o == 3 || o == 6 || o == 7, o == 3 || o == 4 || o == 7 || o == 8
}

// Size is the displayed size of a picture stored as w by h.
func (o Orientation) Size(w, h int) (width, height int) {
	if o.Transposed() {
		return h, w
	}
	return w, h
}

// Display maps a stored box into a picture that is displayed at width by height.
func (o Orientation) Display(b Box, width, height int) Box {
	if o.Transposed() {
		b = Box{b.Y, b.X, b.H, b.W}
	}
	x, y := o.Mirrored()
	if x {
		b.X = float64(width) - b.X - b.W
	}
	if y {
		b.Y = float64(height) - b.Y - b.H
	}
	return b
}

// Store is the inverse of Display.
func (o Orientation) Store(b Box, width, height int) Box {
	switch o {
	case 6:
		return Orientation(8).Display(b, height, width)
	case 8:
		return Orientation(6).Display(b, height, width)
	}
	width, height = o.Size(width, height)
	return o.Display(b, width, height)
}

// TurnedLeft is the orientation that displays the picture a quarter turn further anticlockwise.
func (o Orientation) TurnedLeft() Orientation {
	x, y := o.Mirrored()
	return orientationOf(!o.Transposed(), y, !x)
}

// Flipped is the orientation that also reverses the displayed axes given.
func (o Orientation) Flipped(flipX, flipY bool) Orientation {
	x, y := o.Mirrored()
	return orientationOf(o.Transposed(), x != flipX, y != flipY)
}

func orientationOf(transposed, mirrorX, mirrorY bool) Orientation {
	for o := Orientation(1); ; o++ {
		if x, y := o.Mirrored(); o.Transposed() == transposed && x == mirrorX && y == mirrorY {
			return o
		}
	}
}
