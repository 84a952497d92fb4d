//go:build !amd64 || purego

package scanline

// Without assembly, the portable loops do the whole row.

func mixFast(_, _, _, _ []byte, _ *Weights) int          { return 0 }
func shiftFast(_, _, _ []byte) int                       { return 0 }
func premultiplyFast(_, _ []byte) int                    { return 0 }
func unpremultiplyFast(_, _, _ []byte) int               { return 0 }
func deinterleaveFast([][]byte, []byte) int              { return 0 }
func interleaveFast([]byte, [][]byte) int                { return 0 }
func halveFast(_, _, _ []byte) int                       { return 0 }
func doubleFast(_, _ []byte) int                         { return 0 }
func restoreFast(_, _, _ []byte, _ int, _ Predictor) int { return 0 }
func paethResidualsFast(_, _, _ []byte, _ int) int       { return 0 }
