package manifest

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/reprint/reprint/internal/suggest"
)

// The first is never typed, so a file of one column is not split at the commas in its names.
const separators = "\x1f,;\t|"

// header is the line of a head that names the columns.
type header struct {
	index     int
	separator rune
}

// findHeader returns the first line that names the file column.
func (r *reader) findHeader(head []line) (header, bool) {
	for i, l := range head {
		fields, separator := widest(l.text)
		if slices.ContainsFunc(fields, func(name string) bool { return sameName(name, r.FileColumn) }) {
			// In a list, a file may be named like the column.
			afterNames := len(fields) == 1 && slices.ContainsFunc(head[:i], func(l line) bool { return extensionPattern.MatchString(l.text) })
			return header{i, separator}, !afterNames
		}
		if i > 0 && slices.ContainsFunc(fields, extensionPattern.MatchString) {
			break // The entries have begun, and none may be taken for a title.
		}
	}
	return header{}, false
}

// widest splits a line by the separator that gives the most fields.
func widest(text string) (fields []string, separator rune) {
	for _, candidate := range separators {
		if split, _ := newCSV(strings.NewReader(text), candidate).Read(); len(split) > len(fields) { // A title need not parse.
			fields, separator = split, candidate
		}
	}
	return fields, separator
}

func newCSV(content io.Reader, separator rune) *csv.Reader {
	records := csv.NewReader(content)
	records.Comma, records.FieldsPerRecord, records.ReuseRecord = separator, -1, true
	records.TrimLeadingSpace = separator != '\t'
	return records
}

func (r *reader) explainNoHeader(head []line) error {
	var names []string
	number := head[0].number
	for _, l := range head {
		if fields, _ := widest(l.text); len(fields) > len(names) {
			names, number = fields, l.number
		}
	}
	return mistakeAt(number, "no header names the column %q; %s. Name the column of files with rows.file; "+
		"if there is no header, add one, or set rows.format to list or inventory", r.FileColumn, suggest.Nearest(r.FileColumn, names))
}

// sameName forgives letter case, and hyphens or spaces for underscores.
func sameName(a, b string) bool {
	plain := func(name string) string {
		return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune("_- \t\u00a0", r) }), "_")
	}
	return strings.EqualFold(plain(a), plain(b))
}

// findColumn prefers the exact spelling. It returns -1 if no name fits.
func findColumn(names []string, wanted string, number int) (int, error) {
	for _, fits := range []func(string) bool{
		func(name string) bool { return name == wanted },
		func(name string) bool { return sameName(name, wanted) },
	} {
		if i := slices.IndexFunc(names, fits); i >= 0 {
			if slices.ContainsFunc(names[i+1:], fits) {
				return 0, mistakeAt(number, "two columns are named %q; rename one", wanted)
			}
			return i, nil
		}
	}
	return -1, nil
}

func noColumn(number int, wanted string, names []string) error {
	return mistakeAt(number, "the job names the column %q, which the manifest does not have; %s", wanted, suggest.Nearest(wanted, names))
}

func (r *reader) wanted() []string { return append([]string{r.FileColumn}, r.Columns...) }

func (r *reader) readCSV(text *lines, separator rune) error {
	var names []string
	var places []int
	values := make([]string, 1+len(r.Columns))
	return eachRecord(text, separator, func(number int, record []string) (err error) {
		for i := range record {
			record[i] = strings.TrimSpace(record[i])
		}
		for len(record) > 0 && record[len(record)-1] == "" {
			record = record[:len(record)-1]
		}
		switch {
		case names == nil:
			names = slices.Clone(record)
			places, err = r.places(names, number)
			return err
		case slices.Equal(record, names): // Files that were joined each bring their header.
			return nil
		case len(record) > len(names):
			return mistakeAt(number, "this row has %d fields, and the header has %d; put quotes around a value that holds %q", len(record), len(names), separator)
		}
		for i, place := range places {
			values[i] = ""
			if place < len(record) && record[place] != "NULL" && record[place] != `\N` {
				values[i] = record[place]
			}
		}
		return r.add(values)
	})
}

func (r *reader) places(names []string, number int) (places []int, _ error) {
	for _, wanted := range r.wanted() {
		place, err := findColumn(names, wanted, number)
		if err != nil {
			return nil, err
		}
		if place < 0 {
			return nil, noColumn(number, wanted, names)
		}
		places = append(places, place)
	}
	return places, nil
}

// eachRecord visits CSV records with the number of the line that each starts on.
func eachRecord(text *lines, separator rune, visit func(number int, record []string) error) error {
	feed := &recordFeed{text: text}
	records := newCSV(feed, separator)
	for {
		feed.first, feed.taken = 0, 0
		record, err := records.Read()
		if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
			return mistakeAt(feed.first, "%w; put quotes around the whole value, and double those inside it", syntax.Err)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return &Error{Line: feed.first, Err: err}
		}
		if err := visit(feed.first, record); err != nil {
			return err
		}
	}
}

// recordFeed gives a CSV reader one line at a time, so that a record has a known place and a bounded size.
type recordFeed struct {
	text         *lines
	rest         []byte
	buffer       []byte
	first, taken int
}

func (f *recordFeed) Read(p []byte) (int, error) {
	for len(f.rest) == 0 {
		next, ok := f.text.next()
		if !ok {
			return 0, io.EOF
		}
		if f.first == 0 && isBlank(next) {
			continue
		}
		if f.first == 0 {
			f.first = f.text.number
		}
		if f.taken += len(next) + 1; f.taken > longestEntry {
			return 0, errTooLong
		}
		f.buffer = append(append(f.buffer[:0], strings.TrimRight(next, " ")...), '\n')
		f.rest = f.buffer
	}
	n := copy(p, f.rest)
	f.rest = f.rest[n:]
	return n, nil
}
