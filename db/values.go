package db

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// text stores any file name without loss, although Postgres and JSON take only UTF-8.
type text string

func (t text) MarshalText() ([]byte, error) {
	if s := string(t); !utf8.ValidString(s) || strings.ContainsRune(s, 0) || strings.HasPrefix(s, `"`) {
		return strconv.AppendQuote(nil, s), nil
	}
	return []byte(t), nil
}

func (t *text) UnmarshalText(stored []byte) (err error) {
	s := string(stored)
	if strings.HasPrefix(s, `"`) {
		s, err = strconv.Unquote(s)
	}
	*t = text(s)
	return err
}

func (t text) Value() (driver.Value, error) {
	stored, err := t.MarshalText()
	return string(stored), err
}

func (t *text) Scan(src any) error {
	var stored sql.NullString
	if err := stored.Scan(src); err != nil {
		return err
	}
	return t.UnmarshalText([]byte(stored.String))
}

// millis scans Unix milliseconds.
type millis time.Time

func (m *millis) Scan(src any) error {
	var stored sql.NullInt64
	err := stored.Scan(src)
	*m = millis(time.UnixMilli(stored.Int64))
	return err
}

// texts stores a list as JSON.
type texts []string

func (l texts) Value() (driver.Value, error) {
	quoted := make([]text, len(l))
	for i, s := range l {
		quoted[i] = text(s)
	}
	return asJSON[[]text]{&quoted}.Value()
}

func (l *texts) Scan(src any) error {
	var quoted []text
	err := asJSON[[]text]{&quoted}.Scan(src)
	*l = nil
	for _, s := range quoted {
		*l = append(*l, string(s))
	}
	return err
}

// asJSON stores a value as JSON text.
type asJSON[T any] struct{ value *T }

func (j asJSON[T]) Value() (driver.Value, error) {
	encoded, err := json.Marshal(j.value)
	return string(encoded), err
}

func (j asJSON[T]) Scan(src any) error {
	var stored sql.NullString
	if err := stored.Scan(src); err != nil {
		return err
	}
	return json.Unmarshal([]byte(stored.String), j.value)
}
