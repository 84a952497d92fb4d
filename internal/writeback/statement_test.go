package writeback

import (
	"slices"
	"strings"
	"testing"

	"github.com/reprint/reprint/db"
)

func TestParametersAreNumberedOnceAndOutsideQuotes(t *testing.T) {
	s, err := Parse(`UPDATE t SET a = @Big_2x_width, b = '@id $1', c = @small_color /* @x */ WHERE tags @> '{}' AND id = @id AND @id > 0 AND k = @column_Key`,
		[]string{"big@2x", "small"})
	if err != nil {
		t.Fatal(err)
	}
	if want := `UPDATE t SET a = $1, b = '@id $1', c = $2 /* @x */ WHERE tags @> '{}' AND id = $3 AND $3 > 0 AND k = $4`; s.sql != want {
		t.Errorf("got %s", s.sql)
	}
	var got []string
	for _, value := range s.arguments(Made{Row: db.Row{ID: "7"}, Versions: map[string]Version{"big@2x": {Width: 30}}}) {
		if value == nil {
			value = new("NULL")
		}
		got = append(got, *value)
	}
	if !slices.Equal(got, []string{"30", "NULL", "7", "NULL"}) || !slices.Equal(s.Columns(), []string{"Key"}) {
		t.Errorf("the arguments are %q, and the columns %q", got, s.Columns())
	}
	if s.NeedsPlaceholder("big@2x") || !s.NeedsPlaceholder("small") {
		t.Error("the wrong version is asked for a placeholder")
	}
}

func TestVersionsWithOneParameterNameAreRefused(t *testing.T) {
	if _, err := Parse("SELECT @id, @a_b_key", []string{"a-b", "a.b"}); err == nil || !strings.Contains(err.Error(), "a-b or of a.b") {
		t.Errorf("got %v", err)
	}
}

func TestSomeVersionsAreAllowedOnlyIfNothingWouldBeBlanked(t *testing.T) {
	for text, allowed := range map[string]bool{"SELECT @id, @a_key": true, "SELECT @id, @b_key": false, "SELECT @id, @versions": false} {
		s, err := Parse(text, []string{"a", "b"})
		if err != nil {
			t.Fatal(err)
		}
		if err := s.Allows([]string{"a"}); (err == nil) != allowed {
			t.Errorf("%s: got %v", text, err)
		}
	}
}
