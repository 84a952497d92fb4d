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
	fieldHash        = "hash"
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
	rules      Rules
}

// part is literal text followed by a placeholder, which the last part may lack.
type part struct {
	literal, field string
	filters        []filter
}

// plain returns the placeholder's name if its value goes in unchanged.
func (p part) plain() string {
	if len(p.filters) > 0 {
		return ""
	}
	return p.field
}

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
		field, filters, filtered := strings.Cut(field, "|")
		p := part{literal: literal, field: strings.TrimSpace(field)}
		if strings.Contains(literal, "}") || (opened && (!closed || p.field == "" || strings.Contains(field, "{"))) {
			return Template{}, fmt.Errorf("the braces in %q do not pair up; write a placeholder as {name}", text)
		}
		if opened && (strings.HasSuffix(literal, "#") || strings.HasSuffix(literal, "$")) {
			return Template{}, fmt.Errorf("%q has %s{%s}; write {%s}", text, literal[len(literal)-1:], p.field, strings.TrimPrefix(p.field, "model."))
		}
		if lower := strings.ToLower(p.field); t.isBuiltIn(lower) {
			p.field = lower
		}
		if filtered {
			var err error
			if p.filters, err = parseFilters(filters); err != nil {
				return Template{}, err
			}
		}
		if strings.HasSuffix(literal, ".") && t.hasOwnDot(p) {
			return Template{}, fmt.Errorf("an extension includes its dot, so remove the one before it in %q", text)
		}
		t.parts = append(t.parts, p)
		rest = after
	}
	return t, nil
}

func (t Template) hasOwnDot(p part) bool {
	if len(p.filters) > 0 {
		return p.filters[len(p.filters)-1].name == fieldExt
	}
	return t.forVersion && p.field == fieldExt
}

func (t Template) String() string { return t.text }

// BuiltIn lists the placeholders that need no column.
func (t Template) BuiltIn() []string {
	names := []string{fieldID, fieldIDPartition, fieldFile}
	if t.forVersion {
		names = append(names, fieldVersion, fieldDir, fieldName, fieldStem, fieldExt)
	}
	if t.rules.Hash != nil {
		names = append(names, fieldHash)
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
	if t.rules.Hash != nil && t.uses(fieldHash) {
		columns = append(columns, t.rules.Hash.Data.Columns()...)
	}
	return columns
}

// IsFile reports whether the template is {file} alone.
func (t Template) IsFile() bool {
	return len(t.parts) == 1 && t.parts[0].literal == "" && t.parts[0].plain() == fieldFile
}

// UsesID reports whether the template needs the row's id.
func (t Template) UsesID() bool {
	return t.uses(fieldID) || t.uses(fieldIDPartition) || (t.rules.Hash != nil && t.uses(fieldHash) && t.rules.Hash.Data.UsesID())
}

func (t Template) uses(field string) bool {
	return slices.ContainsFunc(t.parts, func(p part) bool { return p.field == field })
}
