package layout

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"
	"go.yaml.in/yaml/v4"
)

// Files says how a column holds the names of a row's files.
type Files string

// The ways in which a column holds names. The zero Files is OneName.
const (
	OneName Files = "name"
	// FileList is a JSON, YAML or Postgres array, or else one name.
	FileList Files = "list"
	// WaffleName is a name that may be followed by a question mark and a time.
	WaffleName Files = "waffle"
	// ShrineData is a JSON object whose id is the name.
	ShrineData Files = "shrine"
)

// mostFiles bounds the work that one row can bring.
const mostFiles = 10_000

var waffleTime = regexp.MustCompile(`\?\d+$`)

// Names returns the different names in a column's value, without the blank ones.
func (f Files) Names(value string) (names []string, err error) {
	if strings.TrimSpace(value) == "" {
		return nil, nil
	}
	switch f {
	case FileList:
		names, err = listed(value)
	case WaffleName:
		names = []string{waffleTime.ReplaceAllString(value, "")}
	case ShrineData:
		names, err = shrineID(value)
	default:
		return []string{value}, nil
	}
	if err == nil && len(names) > mostFiles {
		err = fmt.Errorf("it names %d files, and a row may have %d", len(names), mostFiles)
	}
	if err != nil {
		return nil, fmt.Errorf("the file column cannot be read: %w", err)
	}
	seen := make(map[string]bool, len(names))
	return slices.DeleteFunc(names, func(name string) bool {
		unwanted := seen[name] || strings.TrimSpace(name) == ""
		seen[name] = true
		return unwanted
	}), nil
}

func listed(value string) (names []string, err error) {
	switch text := strings.TrimSpace(value); {
	case text == "null":
	case strings.HasPrefix(text, "["):
		err = json.Unmarshal([]byte(text), &names)
	case strings.HasPrefix(text, `"`):
		names = []string{""}
		err = json.Unmarshal([]byte(text), &names[0])
	case strings.HasPrefix(text, "---\n"), text == "--- []":
		err = yaml.Unmarshal([]byte(text), &names)
	case strings.HasPrefix(text, `{"`) && json.Valid([]byte(text)):
		err = errors.New("it is a JSON object")
	case strings.HasPrefix(text, "{"):
		var elements []pgtype.Text
		err = pgtype.NewMap().Scan(pgtype.TextArrayOID, pgtype.TextFormatCode, []byte(text), &elements)
		for _, element := range elements {
			names = append(names, element.String)
		}
	default:
		names = []string{value}
	}
	if err != nil {
		return nil, fmt.Errorf("it is not an array of names (%w); if it is a single name, set rows.file_type: name", err)
	}
	return names, nil
}

// shrineID passes over a cached file, which is in another storage until the application promotes it.
func shrineID(value string) ([]string, error) {
	var data struct {
		ID       string          `json:"id"`
		Storage  string          `json:"storage"`
		Original json.RawMessage `json:"original"`
	}
	switch err := json.Unmarshal([]byte(value), &data); {
	case err != nil:
		return nil, fmt.Errorf("it is not Shrine's JSON object: %w", err)
	case data.Original != nil:
		return nil, errors.New("it is in the form of Shrine's versions plugin; migrate it to derivatives first")
	case data.Storage == "cache":
		return nil, nil
	}
	return []string{data.ID}, nil
}
