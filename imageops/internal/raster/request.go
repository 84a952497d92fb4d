package raster

// Request says how much of a picture the versions need. A decoder is free to give more,
// and the zero Request asks for everything.
type Request struct {
	// Shrink is the number of the original's pixels, along either axis, that one sample may cover.
	Shrink float64
	// ChromaShrink is the same for the Cb and Cr planes.
	ChromaShrink float64
	// Region is the part that is needed, as stored, with the filter's margin. It may overhang the picture.
	// The zero Region is the whole picture.
	Region Box
	// Quality is the highest JPEG quality at which a version is saved, which hides fainter errors.
	// It is 0 where none may be made.
	Quality int
}
