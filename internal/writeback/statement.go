// Package writeback tells an application's database about the versions that were made.
package writeback

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/reprint/reprint/db"
	"github.com/reprint/reprint/internal/suggest"
)

// A column is never known by its bare name, or SET width = @width would quietly change nothing.
const columnPrefix = "column_"

var (
	parameterPattern = regexp.MustCompile(`@(\w+)`)
	numberedPattern  = regexp.MustCompile(`\B\$\d+`)
	quotedPattern    = regexp.MustCompile(`'[^']*'|--.*`)
	notInParameter   = regexp.MustCompile(`\W`)
)

// Made is an original whose versions are all stored.
type Made struct {
	// Row is as it was when the work began.
	Row            db.Row
	File, Original string
	Versions       map[string]Version
}

// Statement is SQL with @parameters.
type Statement struct {
	Text string
	// Merges is set where the statement keeps what it knows of the versions that @versions leaves out.
	Merges bool

	sql        string
	parameters []parameter
}

// parameter is one @name. Its value is nil for NULL.
type parameter struct {
	name  string
	kind  db.ParameterType
	value func(Made) *string
	// version or column is what it is about, if either.
	version, column string
	// fact is what it tells of its version.
	fact string
}

// Parse finds a statement's parameters, given the names of the job's versions.
func Parse(text string, versions []string) (*Statement, error) {
	// pgx knows the quotes and comments of SQL, so it numbers the parameters, each standing for its own name.
	names := pgx.NamedArgs{}
	for _, match := range parameterPattern.FindAllStringSubmatch(text, -1) {
		names[match[1]] = match[1]
	}
	sql, used, err := names.RewriteQuery(context.Background(), nil, text, nil)
	if err != nil {
		return nil, err
	}
	if numbered := numberedPattern.FindString(quotedPattern.ReplaceAllString(text, "")); numbered != "" {
		return nil, fmt.Errorf("parameters have names, such as @id, so replace %s", numbered)
	}
	s := &Statement{Text: text, sql: sql}
	known := parameters(versions)
	for _, written := range used {
		name, _ := written.(string) // Anything else is unknown below.
		p, err := find(name, known)
		if err != nil {
			return nil, err
		}
		s.parameters = append(s.parameters, p)
	}
	if !slices.ContainsFunc(s.parameters, func(p parameter) bool { return p.name == "id" || p.column != "" }) {
		return nil, errors.New("the statement must say which row it is about, as in WHERE id = @id")
	}
	return s, nil
}

func find(name string, known map[string][]parameter) (parameter, error) {
	switch found := known[strings.ToLower(name)]; {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return parameter{}, fmt.Errorf("@%s could be of version %s or of %s; read it from @versions", name, found[0].version, found[1].version)
	}
	if column, ok := strings.CutPrefix(name, columnPrefix); ok && column != "" {
		return parameter{name: name, column: column, value: func(m Made) *string {
			if value, ok := m.Row.Columns[column]; ok {
				return &value
			}
			return nil
		}}, nil
	}
	return parameter{}, fmt.Errorf("there is no parameter @%s; %s. A column of the row is @%sNAME",
		name, suggest.Nearest(name, slices.Sorted(maps.Keys(known))), columnPrefix)
}

// parameters lists what a statement may name, beside columns.
func parameters(versions []string) map[string][]parameter {
	all := []parameter{
		{name: "id", kind: db.RowID, value: func(m Made) *string { return &m.Row.ID }},
		{name: "file", kind: db.Text, value: func(m Made) *string { return &m.File }},
		{name: "original", kind: db.Text, value: func(m Made) *string { return &m.Original }},
		{name: "versions", kind: db.JSON, value: func(m Made) *string {
			encoded, _ := json.Marshal(m.Versions) // Strings and integers always encode.
			return new(string(encoded))
		}},
	}
	for _, version := range versions {
		for _, fact := range facts() {
			name := strings.ToLower(notInParameter.ReplaceAllString(version, "_")) + "_" + fact.name
			all = append(all, parameter{name: name, kind: fact.kind, version: version, fact: fact.name, value: func(m Made) *string {
				if v, made := m.Versions[version]; made {
					return new(fact.of(v))
				}
				return nil
			}})
		}
	}
	byName := map[string][]parameter{}
	for _, p := range all {
		byName[p.name] = append(byName[p.name], p)
	}
	return byName
}

// Columns lists the columns that the statement takes from a row.
func (s *Statement) Columns() (columns []string) {
	for _, p := range s.parameters {
		if p.column != "" {
			columns = append(columns, p.column)
		}
	}
	return columns
}

// NeedsPlaceholder reports whether the statement asks for a version's ThumbHash or colour.
func (s *Statement) NeedsPlaceholder(version string) bool {
	return s.asks(version, factThumbHash) || s.asks(version, factColor)
}

func (s *Statement) asks(version, fact string) bool {
	return slices.ContainsFunc(s.parameters, func(p parameter) bool { return p.version == version && p.fact == fact })
}

// Allows refuses a run of some versions that would have the statement blank the others.
func (s *Statement) Allows(versions []string) error {
	for _, p := range s.parameters {
		if (p.version != "" && !slices.Contains(versions, p.version)) || (p.name == "versions" && !s.Merges) {
			return fmt.Errorf("write_back uses @%s, which would lack the versions left out; make them too, or use a job file with only these", p.name)
		}
	}
	return nil
}

func (s *Statement) arguments(made Made) []*string {
	values := make([]*string, len(s.parameters))
	for i, p := range s.parameters {
		values[i] = p.value(made)
	}
	return values
}
