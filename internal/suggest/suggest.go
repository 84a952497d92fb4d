// Package suggest words the hint that follows a name nobody knows.
package suggest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest names the known word closest to a mistyped one, if any is close, and lists them all.
func Nearest(typed string, known []string) string {
	if len(known) == 0 {
		return "there are none"
	}
	distance := func(word string) int {
		typed, word := strings.ToLower(typed), strings.ToLower(word)
		edits := levenshtein.ComputeDistance(typed, word)
		if strings.Contains(word, typed) { // For file, file_name is likelier than id.
			return min(edits, 2)
		}
		return edits
	}
	nearest := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
	const mostListed = 30
	if isFar := distance(nearest) > max(2, len(typed)/2) && !strings.Contains(typed, nearest); isFar && len(known) <= mostListed {
		return "known: " + strings.Join(known, ", ")
	}
	if len(known) == 1 || len(known) > mostListed {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return fmt.Sprintf("did you mean %q? Known: %s", nearest, strings.Join(known, ", "))
}
