package suggest_test

import (
	"slices"
	"testing"

	"github.com/reprint/reprint/internal/suggest"
)

func TestNearest(t *testing.T) {
	for want, known := range map[string][]string{
		"known: id, caption":                             {"id", "caption"},
		"there are none":                                 nil,
		`did you mean "from"? Known: to, from`:           {"to", "from"},
		`did you mean "form_name"? Known: id, form_name`: {"id", "form_name"},
		`did you mean "from"?`:                           append(slices.Repeat([]string{"to"}, 40), "from"),
	} {
		if got := suggest.Nearest("FORM", known); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
