// Package keys turns a row into the keys of its original and its versions.
// Values go in as they are stored: nothing is decoded, cleaned or normalised.
package keys

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Placeholders that are not columns.
const (
	fieldID          = "id"
	fieldIDPartition = "id_partition"
	fieldFile        = "file"
	fieldVersion     = "version"
	fieldDir         = "dir"
	fieldName        = "name"
	fieldStem        = "stem"
	fieldExt         = "ext"
)

// Default templates.
const (
	DefaultOriginal = "{file}"
	DefaultVersion  = "{dir}/{version}_{stem}{ext}"
)

// Template is a key with placeholders in braces.
type Template struct {
	text  string
	parts []part
	// forVersion is set where the placeholders drawn from the original's key exist.
	// In an original's template those names are ordinary columns.
	forVersion bool
}

// part is literal text followed by a placeholder, which the last part may lack.
type part struct{ literal, field string }

// ParseOriginal reads the template of an original's key.
func ParseOriginal(text string) (Template, error) { return parse(text, false) }

// ParseVersion reads the template of a version's key.
func ParseVersion(text string) (Template, error) { return parse(text, true) }

func parse(text string, forVersion bool) (Template, error) {
	if text == "" {
		return Template{}, errors.New("the template is empty")
	}
	if strings.HasPrefix(text, "/") || strings.Contains(text, "://") {
		return Template{}, fmt.Errorf("%q must be relative to the bucket or folder, such as uploads/{id}/{file}", text)
	}
	t := Template{text: text, forVersion: forVersion}
	for rest := text; rest != ""; {
		literal, after, opened := strings.Cut(rest, "{")
		field, after, closed := strings.Cut(after, "}")
		field = strings.TrimSpace(field)
		if strings.Contains(literal, "}") || (opened && (!closed || field == "" || strings.Contains(field, "{"))) {
			return Template{}, fmt.Errorf("the braces in %q do not pair up; write a placeholder as {name}", text)
		}
		if opened && strings.HasSuffix(literal, "#") {
			return Template{}, fmt.Errorf("%q has Ruby's #{%s}; write {%s}", text, field, field)
		}
		if lower := strings.ToLower(field); t.isBuiltIn(lower) {
			field = lower
		}
		if field == fieldExt && forVersion && strings.HasSuffix(literal, ".") {
			return Template{}, fmt.Errorf("{ext} includes its dot, so remove the one before it in %q", text)
		}
		t.parts = append(t.parts, part{literal, field})
		rest = after
	}
	return t, nil
}

func (t Template) String() string { return t.text }

// BuiltIn lists the placeholders that need no column.
func (t Template) BuiltIn() []string {
	names := []string{fieldID, fieldIDPartition, fieldFile}
	if t.forVersion {
		names = append(names, fieldVersion, fieldDir, fieldName, fieldStem, fieldExt)
	}
	return names
}

func (t Template) isBuiltIn(field string) bool { return slices.Contains(t.BuiltIn(), field) }

// Columns lists the placeholders that a row must supply.
func (t Template) Columns() []string {
	var columns []string
	for _, p := range t.parts {
		if p.field != "" && !t.isBuiltIn(p.field) {
			columns = append(columns, p.field)
		}
	}
	return columns
}
