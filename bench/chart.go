package main

import (
	"bytes"
	"fmt"
	"html"
)

// chart draws a group of bars for each case: images per CPU-second, scaled to the best of the group.
func chart(outcomes []outcome) []byte {
	const width, nameX, peerX, barX, longestBar, row, gap = 720, 16, 230, 240, 400, 20, 12
	var body bytes.Buffer
	y := 2*row + gap
	for _, o := range outcomes {
		programs, best := append([]peer{reprint}, o.peers...), 0.0
		rate := func(p peer) float64 { return 1000 / o.results[p].perImage() }
		for _, p := range programs {
			best = max(best, rate(p))
		}
		fmt.Fprintf(&body, `<text x="%d" y="%d" font-weight="bold">%s</text>`+"\n", nameX, y, html.EscapeString(o.name))
		for _, p := range programs {
			colour, length := "#a8b0ba", longestBar*rate(p)/best
			if p == reprint {
				colour = "#1f6feb"
			}
			fmt.Fprintf(&body, `<text x="%d" y="%d" text-anchor="end">%s</text>`, peerX, y, p)
			fmt.Fprintf(&body, `<rect x="%d" y="%d" width="%.0f" height="%d" fill="%s"/>`, barX, y-13, length, row-4, colour)
			fmt.Fprintf(&body, `<text x="%.0f" y="%d">%.1f</text>`+"\n", barX+length+6, y, rate(p))
			y += row
		}
		y += gap
	}
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13" fill="#1f2328">
<rect width="100%%" height="100%%" fill="#fff"/>
<text x="%d" y="%d" font-size="15">Originals per CPU-second, as whole processes (more is better; each group has its own scale)</text>
%s</svg>
`, width, y-gap, nameX, row+2, &body)
}
