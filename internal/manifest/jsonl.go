package manifest

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
)

var objectPattern = regexp.MustCompile(`^\s*\{\s*("|$)`)

func startsObject(l line) bool { return objectPattern.MatchString(l.text) }

func (r *reader) readJSONLines(text *lines) error {
	wanted := r.wanted()
	values, seen := make([]string, len(wanted)), make([]bool, len(wanted))
	object := map[string]json.RawMessage{}
	for entry, ok := text.next(); ok; entry, ok = text.next() {
		if isBlank(entry) {
			continue
		}
		clear(object)
		if err := json.Unmarshal([]byte(strings.TrimRight(entry, ", \t\x1a")), &object); err != nil {
			return mistakeAt(text.number, "this line is not one JSON object: %w; jq -c writes one a line", err)
		}
		for i, name := range wanted {
			raw, err := member(object, name, text.number)
			if err != nil {
				return err
			}
			values[i], seen[i] = jsonText(raw), seen[i] || raw != nil
		}
		if err := r.add(values); err != nil {
			return err
		}
	}
	// An object may leave out a NULL, but a name that none has is a mistake.
	if i := slices.Index(seen, false); i >= 0 {
		return noColumn(0, wanted[i], slices.Sorted(maps.Keys(object)))
	}
	return nil
}

func member(object map[string]json.RawMessage, name string, number int) (json.RawMessage, error) {
	if raw, ok := object[name]; ok {
		return raw, nil
	}
	names := slices.Collect(maps.Keys(object))
	i, err := findColumn(names, name, number)
	if err != nil || i < 0 {
		return nil, err
	}
	return object[names[i]], nil
}

// jsonText gives a string's content, nothing for null, and any other value as it is written.
func jsonText(raw json.RawMessage) string {
	var text string
	if json.Unmarshal(raw, &text) != nil {
		return string(raw)
	}
	return text
}
